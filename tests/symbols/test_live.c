/* From a real run to its names. */
#include "tests/symbols/program.h"

static void record_plugins(void)
{
	g_autofree char *places = command_output(
		"cp \"$SOURCE\"/tests/fixtures/symbols/{host,plugin}.c . && "
		"gcc -g -O2 host.c -o host && "
		"gcc -g -O2 -shared -fPIC -DNAME=first -DFRAME=200 plugin.c -o a.so && "
		"gcc -g -O2 -shared -fPIC -DNAME=second -DFRAME=400 plugin.c -o b.so && "
		"sampler-run -q ./host ./a.so ./b.so | uniq | wc -l && rm host a.so b.so");

	ck_assert_msg(strcmp(places, "1\n") == 0,
		      "the plugins had different addresses");
}

START_TEST(a_replaced_plugin_has_its_own_names_and_callers)
{
	record_plugins();

	g_autoptr(json_t) report =
		command_json("sampler-report --format=json host.samples");
	g_autofree char *folded =
		command_output("sampler-report --format=folded host.samples");
	g_autofree char *real = command_output(
		"sampler-report --format=folded --no-inline host.samples");

	/* Each runs for 0.2 s of CPU time; this allows for a dozen ticks. */
	ck_assert_double_eq_tol(
		report_value(report, "functions", "first", "self_seconds"), 0.2,
		0.05);
	ck_assert_double_eq_tol(
		report_value(report, "functions", "second", "self_seconds"),
		0.2, 0.05);
	assert_contains(folded, ";main;run;repeat;first ");
	assert_contains(folded, ";main;run;repeat;second ");
	assert_contains(real, ";main;run;second ");
	assert_lacks(real, "repeat");
}
END_TEST

/* The instruction after the call belongs to the next line. */
START_TEST(a_caller_is_charged_on_the_line_of_its_call)
{
	record_plugins();

	g_autofree char *line = command_output(
		"sampler-report --annotate=plugin.c host.samples | grep 'the call' | cut -c16-24");

	ck_assert_double_eq_tol(g_ascii_strtod(line, NULL), 0.4, 0.05);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_replaced_plugin_has_its_own_names_and_callers);
	tcase_add_test(tests, a_caller_is_charged_on_the_line_of_its_call);
}
