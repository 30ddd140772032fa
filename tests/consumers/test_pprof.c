#include "tests/consumers/agreement.h"
#include "tests/export/cases.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"

static char *pprof(const char *arguments, const char *options)
{
	return command_output(
		"sampler-report %s -o out.pprof && go tool pprof %s out.pprof",
		arguments, options);
}

static void assert_pprof_agrees(const char *arguments, bool is_bytes)
{
	g_autofree char *reading = command_output(
		"sampler-report %s -o out.pprof && "
		"go tool pprof -top -nodefraction=0 -unit=%s out.pprof | "
		"perl -ne 'print \"$1 $2 $3\\n\" if "
		"/^ *(\\d+)\\w* +\\S+%% +\\S+%% +(\\d+)\\w* +\\S+%% +(.*?)( \\((partial-)?inline\\))?$/'",
		arguments, is_bytes ? "B" : "ns");

	assert_agreement(reading, arguments, 0);
}

START_TEST(pprof_agrees_on_every_function)
{
	g_autofree char *arguments =
		g_strconcat(cases[_i].options, " case.samples", NULL);

	case_record(&cases[_i]);
	assert_pprof_agrees(arguments, cases[_i].is_bytes);
}
END_TEST

START_TEST(pprof_agrees_on_a_real_program_and_knows_its_build)
{
	real_record();
	assert_pprof_agrees("real.samples", false);

	g_autofree char *top = pprof("real.samples", "-top");
	g_autofree char *build_id = command_output(
		"readelf -n \"$FIXTURES\"/export/word_index | grep -o 'Build ID.*'");

	assert_contains(top, "File: word_index\n");
	assert_contains(top, build_id);
	assert_contains(top, " (inline)\n");
}
END_TEST

START_TEST(pprof_selects_by_label)
{
	static const char *const labels[][2] = {
		{ "thread=worker", "29ms" },	{ "zone=draw", "15ms" },
		{ "zone_path=^frame", "40ms" }, { "bucket=GC", "15ms" },
		{ "pid=^200$", "13ms" },
	};

	case_record(&cases[0]);
	for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
		g_autofree char *options =
			g_strdup_printf("-top '-tagfocus=%s'", labels[i][0]);
		g_autofree char *top = pprof("case.samples", options);
		g_autofree char *expected =
			g_strdup_printf("accounting for %s,", labels[i][1]);

		assert_contains(top, expected);
	}
}
END_TEST

START_TEST(pprof_has_lines_and_inlined_frames)
{
	case_record(&cases[0]);

	g_autofree char *top = pprof("case.samples", "-top -lines");

	assert_contains(top, "blend /src/app.h:3 (inline)\n");
	assert_contains(top, "draw /src/app.c:50\n");
}
END_TEST

START_TEST(pprof_reads_awkward_names)
{
	awkward_record();

	g_autofree char *top = pprof("awkward.samples", "-top");

	for (const char *const *name = awkward_names; *name; name++)
		assert_contains(top, *name);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, pprof_agrees_on_every_function, 0,
			    case_count);
	tcase_add_test(tests,
		       pprof_agrees_on_a_real_program_and_knows_its_build);
	tcase_add_test(tests, pprof_selects_by_label);
	tcase_add_test(tests, pprof_has_lines_and_inlined_frames);
	tcase_add_test(tests, pprof_reads_awkward_names);
}
