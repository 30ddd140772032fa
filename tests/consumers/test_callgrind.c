#include "tests/consumers/agreement.h"
#include "tests/export/cases.h"
#include "tests/support/command.h"
#include "tests/support/folded.h"
#include "tests/support/suite.h"

static char *annotate(const char *arguments, const char *options)
{
	g_autoptr(Outcome) outcome = command_run(
		"sampler-report %s -o callgrind.out 2>/dev/null && "
		"callgrind_annotate --threshold=100 --show-percs=no %s callgrind.out",
		arguments, options);

	ck_assert_int_eq(outcome->status, 0);
	ck_assert_str_eq(outcome->err, "");
	return g_steal_pointer(&outcome->out);
}

/* Its rows are "1,234  FILE:FUNCTION [OBJECT]". */
static void read_rows(GString *reading, const char *arguments, bool inclusive)
{
	g_autofree char *text =
		annotate(arguments,
			 inclusive ? "--auto=no --inclusive=yes" : "--auto=no");
	g_autoptr(GRegex) row =
		g_regex_new("^ *([0-9,]+)  [^:\n]*:(.*) \\[[^][]*\\]$",
			    G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(row, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *grouped = g_match_info_fetch(match, 1);
		g_autofree char *name = g_match_info_fetch(match, 2);
		g_autoptr(GString) number = g_string_new(grouped);

		g_string_replace(number, ",", "", 0);
		g_string_append_printf(reading, "%s %s %s\n",
				       inclusive ? "0" : number->str,
				       inclusive ? number->str : "0", name);
	}
}

static void assert_callgrind_agrees(const char *arguments)
{
	g_autoptr(GString) reading = g_string_new(NULL);

	read_rows(reading, arguments, false);
	read_rows(reading, arguments, true);
	assert_agreement(reading->str, arguments, 0);
}

START_TEST(callgrind_annotate_agrees_on_every_function)
{
	g_autofree char *arguments =
		g_strconcat(cases[_i].options, " case.samples", NULL);

	case_record(&cases[_i]);
	assert_callgrind_agrees(arguments);
}
END_TEST

START_TEST(callgrind_annotate_agrees_on_a_real_program)
{
	real_record();
	assert_callgrind_agrees("real.samples");
}
END_TEST

START_TEST(callgrind_annotate_shows_lines_and_counted_calls)
{
	command_require(
		"printf 'int main() {\\n  parse();\\n}\\nvoid parse() { spin(); }\\n' >app.c");
	samples_from_folded("a.samples",
			    "main@app.c:2;parse@app.c:4 7\n"
			    "{calls} main@app.c:2;parse@app.c:4 1234\n");

	g_autofree char *text = annotate("a.samples", "--auto=yes");

	assert_contains(text,
			"parse();\n  7,000,000  => app.c:parse (1,234x)\n");
	assert_contains(text, "7,000,000  void parse() { spin(); }\n");
}
END_TEST

START_TEST(callgrind_annotate_reads_awkward_names)
{
	awkward_record();

	g_autofree char *text = annotate("awkward.samples", "--auto=no");

	for (const char *const *name = awkward_names; *name; name++)
		assert_contains(text, *name);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, callgrind_annotate_agrees_on_every_function,
			    0, case_count);
	tcase_add_test(tests, callgrind_annotate_agrees_on_a_real_program);
	tcase_add_test(tests, callgrind_annotate_shows_lines_and_counted_calls);
	tcase_add_test(tests, callgrind_annotate_reads_awkward_names);
}
