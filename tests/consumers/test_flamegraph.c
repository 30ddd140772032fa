#include "tests/consumers/agreement.h"
#include "tests/export/cases.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"

/* The title of each box, a line each, with no commas in the numbers.
 * Debian keeps flamegraph.pl in libdevel-nytprof-perl, outside PATH. */
static char *draw(const char *folded_command)
{
	g_autoptr(Outcome) outcome = command_run(
		"%s 2>/dev/null | PATH=$PATH:/usr/share/perl5/Devel/NYTProf flamegraph.pl --minwidth=0 | "
		"grep -o '<title>.*</title>' | tr -d ,",
		folded_command);

	ck_assert_msg(outcome->status == 0, "%s", outcome->err);
	ck_assert_str_eq(outcome->err, "");
	return g_steal_pointer(&outcome->out);
}

static double box_weight(const char *titles, const char *name)
{
	g_autofree char *start = g_strdup_printf("<title>%s (", name);

	assert_contains(titles, start);
	return g_ascii_strtod(strstr(titles, start) + strlen(start), NULL);
}

START_TEST(flamegraph_pl_has_our_total)
{
	g_autofree char *command =
		g_strconcat("sampler-report --format=folded case.samples ",
			    cases[_i].options, NULL);

	case_record(&cases[_i]);

	g_autofree char *titles = draw(command);

	ck_assert_double_eq(box_weight(titles, "all"),
			    cases[_i].total / (cases[_i].is_bytes ? 1 : 1000));
}
END_TEST

START_TEST(flamegraph_pl_agrees_on_a_real_program)
{
	real_record();

	g_autoptr(json_t) ours =
		command_json("sampler-report --format=json real.samples");
	g_autofree char *titles =
		draw("sampler-report --format=folded real.samples");

	ck_assert_double_eq_tol(box_weight(titles, "all"),
				1e6 * report_number(ours, "total_seconds"), 1);
	ck_assert_double_eq_tol(
		box_weight(titles, "main"),
		1e6 * report_value(ours, "functions", "main", "total_seconds"),
		1.5);
}
END_TEST

START_TEST(a_rust_name_with_a_semicolon_is_one_box)
{
	/* The demangler gives "<[u8; 32] as core::fmt::Debug>::fmt". */
	command_require(
		"echo 'volatile long n; void spin(void) __asm__(\""
		"_ZN55_$LT$$u5b$u8$u3b$$u20$32$u5d$$u20$as$u20$fmt..Debug$GT$3fmt17h0123456789abcdefE\");"
		"void spin(void) { while (++n < 100000000); } int main(void) { spin(); }' | "
		"cc -x c -o arrays - && sampler-run -q ./arrays");

	g_autofree char *flat = command_output("sampler-report arrays.samples");
	g_autofree char *titles =
		draw("sampler-report --format=folded arrays.samples");

	assert_contains(flat, "[u8; 32]");
	ck_assert_msg(
		g_regex_match_simple("<title>[^\n]*u8[^\n]*32\\] as fmt::Debug",
				     titles, 0, 0),
		"%s", titles);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, flamegraph_pl_has_our_total, 0, case_count);
	tcase_add_test(tests, flamegraph_pl_agrees_on_a_real_program);
	tcase_add_test(tests, a_rust_name_with_a_semicolon_is_one_box);
}
