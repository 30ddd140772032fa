/* The HTML report in Chromium. The checks are in browser/scenarios.js. */
#include "tests/consumers/agreement.h"
#include "tests/export/cases.h"
#include "tests/support/command.h"
#include "tests/support/folded.h"
#include "tests/support/suite.h"

static void run_scenario(const char *scenario, const char *arguments)
{
	command_require(
		"sampler-report %s -o out.html && "
		"node \"$SOURCE\"/tests/consumers/browser/run.js %s out.html",
		arguments, scenario);
}

static const char *const scenarios[] = {
	"summary",  "zoom",	  "invert",	   "search",
	"sort",	    "neighbours", "timeRange",	   "threads",
	"keyboard", "themes",	  "moduleColours",
};

START_TEST(the_page_answers_its_reader)
{
	case_record(&cases[0]);
	run_scenario(scenarios[_i], "case.samples");
}
END_TEST

START_TEST(the_page_shows_source)
{
	case_record(&cases[0]);
	command_require("seq -f '\t<b>line %%g</b>' 80 >app.c");
	run_scenario("source", "--source-path=/src=. case.samples");
}
END_TEST

START_TEST(the_page_counts_bytes)
{
	case_record(&cases[0]);
	run_scenario("bytes", "--metric=bytes case.samples");
}
END_TEST

START_TEST(the_page_splits_running_from_waiting)
{
	case_record(&(Case){ .labels = "{clock=wall kind=blocked} " });
	run_scenario("waiting", "case.samples");
}
END_TEST

START_TEST(the_page_of_an_empty_profile_works)
{
	case_record(&cases[0]);
	run_scenario("empty", "--focus=absent case.samples");
}
END_TEST

START_TEST(the_page_copes_with_deep_and_wide_stacks)
{
	g_autoptr(GString) folded = g_string_new(NULL);

	for (int leaf = 0; leaf < 100; leaf++) {
		for (int depth = 0; depth < 40; depth++)
			g_string_append_printf(folded, "start%d;", depth);
		g_string_append_printf(folded, "main;f%d 1\n", leaf);
	}
	samples_from_folded("a.samples", folded->str);
	run_scenario("crowded", "a.samples");
}
END_TEST

START_TEST(names_stay_text_in_the_page)
{
	awkward_record();
	run_scenario("awkward", "awkward.samples");
}
END_TEST

START_TEST(a_comparison_is_red_and_blue)
{
	samples_from_folded(
		"old.samples",
		"main;grew 200\nmain;libm.so!shrank 500\nmain;same 300\nmain;gone 100\n"
		"{calls} main;grew 10\n");
	samples_from_folded(
		"new.samples",
		"main;same 300\nmain;libm.so!shrank 200\nmain;grew 700\n"
		"{calls} main;grew 35\n");
	run_scenario("comparison", "--diff=old.samples new.samples");
}
END_TEST

START_TEST(the_page_agrees_on_a_real_program)
{
	real_record();
	command_require("sampler-report real.samples -o ours.json");
	run_scenario("agreement", "real.samples");
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, the_page_answers_its_reader, 0,
			    G_N_ELEMENTS(scenarios));
	tcase_add_test(tests, the_page_shows_source);
	tcase_add_test(tests, the_page_counts_bytes);
	tcase_add_test(tests, the_page_splits_running_from_waiting);
	tcase_add_test(tests, the_page_of_an_empty_profile_works);
	tcase_add_test(tests, the_page_copes_with_deep_and_wide_stacks);
	tcase_add_test(tests, names_stay_text_in_the_page);
	tcase_add_test(tests, a_comparison_is_red_and_blue);
	tcase_add_test(tests, the_page_agrees_on_a_real_program);
}
