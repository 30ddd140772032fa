/* Options, output files and terminals. */
#include "report/text/escape.h"
#include "tests/report/expect.h"

static const char simple[] = "main;f 100\n";

START_TEST(bad_options_get_one_clear_message)
{
	assert_refuses("sampler-report", 2, "no samples file");
	assert_refuses("sampler-report --nonsense p", 2,
		       "unknown option '--nonsense'");
	assert_refuses("sampler-report -Z p", 2, "unknown option '-Z'");
	assert_refuses("sampler-report p --focus", 2, "--focus needs a value");
	assert_refuses("sampler-report --graph=1 p", 2, "takes no value");
	assert_refuses("sampler-report --limit=-1 p", 2,
		       "not a number of rows");
	assert_refuses("sampler-report --format=xml p", 2, "text|json|csv");
	assert_refuses("sampler-report --metric=watts p", 2, "time|bytes");
	assert_refuses("sampler-report --tree --lines p", 2, "different views");
	assert_refuses("sampler-report --inverted --lines p", 2,
		       "does not apply");
	assert_refuses("sampler-report --lines --format=folded p", 2,
		       "cannot show --lines");
	assert_refuses("sampler-report --fail-above=5 p", 2, "needs --diff");
	assert_refuses("sampler-report --fail-above=x p", 2,
		       "not a percentage");
	assert_refuses("sampler-report --pack -o q p", 2, "--pack");
	assert_refuses("sampler-report --annotate app.c p", 1,
		       "write --annotate=app.c");
}
END_TEST

START_TEST(output_name_implies_the_format)
{
	samples_from_folded("p", simple);
	command_require(
		"for format in json csv folded; do "
		"sampler-report p -o \"é x.$format\" && "
		"sampler-report p --format=$format | cmp - \"é x.$format\" || exit; done");
	command_require(
		"sampler-report p -o other && sampler-report p -o - | cmp - other");
	assert_prints(
		"sampler-report p --format=folded -o x.json && cat x.json",
		"main;f 100000\n");
}
END_TEST

START_TEST(output_never_destroys_an_input_or_a_recording)
{
	g_autofree char *folder = g_get_current_dir();
	g_autofree char *folded =
		g_strdup_printf("main@%s/a.c:1 100\n", folder);

	samples_from_folded("p", folded);
	command_require(
		"cp p copy && ln p hard && ln -s p soft && echo 'int x;' > a.c && "
		"printf firmprof > unit");
	assert_refuses("sampler-report p -o ./p", 1, "will not overwrite");
	assert_refuses("sampler-report p -o hard", 1, "made from it");
	assert_refuses("sampler-report p -o soft", 1, "made from it");
	assert_refuses("sampler-report p -o a.c", 1, "made from it");
	assert_refuses("sampler-report unit -o unit", 1, "made from it");
	assert_refuses("sampler-report p -o copy", 1, "it is a samples file");
	assert_prints("cmp p copy && cat a.c", "int x;\n");
}
END_TEST

START_TEST(failed_write_is_an_error_and_keeps_the_old_report)
{
	samples_from_folded("p", simple);
	command_require("echo old > out");
	assert_refuses("sampler-report p > /dev/full", 1, "No space left");
	assert_refuses("sampler-report --help > /dev/full", 1, "No space left");
	assert_refuses("sampler-report p -o no/such", 1,
		       "cannot write no/such");
	assert_refuses("ulimit -f 0; sampler-report p -o out", 1,
		       "File too large");
	assert_refuses("sampler-report p --sort=x -o out", 1, "cannot sort");
	assert_prints("(cat out; ls -A)", "old\nout\np\n");
}
END_TEST

START_TEST(replaced_report_keeps_its_permissions_and_links)
{
	samples_from_folded("p", simple);
	assert_prints(
		"touch out && chmod 600 out && sampler-report p -o out && stat -c %a out",
		"600\n");
	assert_prints(
		"ln -s out x.folded && sampler-report p -o x.folded && cat out",
		"main;f 100000\n");
}
END_TEST

START_TEST(names_stay_text)
{
	samples_from_folded("p",
			    "=cmd|a 300\nb,\"c\" 200\nd\033[2J\377é 100\n");

	g_autoptr(json_t) report = report_json("");
	g_autofree char *text = report_text("");
	g_autofree char *csv = report_text("--format=csv");

	assert_row_ms(report, "functions", "b,\"c\"", 200, 200);
	assert_row_ms(report, "functions", "d\033[2J\uFFFDé", 100, 100);
	assert_contains(text, "d\\u001b[2J\uFFFDé");
	assert_contains(csv, ",'=cmd|a,");
	assert_contains(csv, ",\"b,\"\"c\"\"\",");
}
END_TEST

static char *on_terminal(const char *variables, const char *options)
{
	return command_output(
		"TERM=xterm NO_COLOR= %s script -qec 'stty cols 90; sampler-report %s p' /dev/null </dev/null",
		variables, options);
}

START_TEST(colour_and_width_are_for_terminals_only)
{
	g_autofree char *name = g_strnfill(300, 'n');
	g_autofree char *folded = g_strdup_printf("main;%s日本語 100\n", name);

	samples_from_folded("p", folded);

	g_autofree char *piped = report_text("");
	g_autofree char *coloured = on_terminal("", "");

	assert_contains(piped, name);
	assert_lacks(piped, "\033");
	assert_contains(coloured, "\033[1m");
	for (const char *const *view =
		     (const char *[]){ "", "--graph", "--tree", NULL };
	     *view; view++) {
		g_autofree char *plain = on_terminal("NO_COLOR=1", *view);
		g_auto(GStrv) lines = g_strsplit(plain, "\r\n", 0);

		assert_lacks(plain, "\033");
		assert_contains(plain, "nnn日本語");
		for (char **line = lines; *line; line++)
			ck_assert_uint_le(text_width(*line), 90);
	}
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, bad_options_get_one_clear_message);
	tcase_add_test(tests, output_name_implies_the_format);
	tcase_add_test(tests, output_never_destroys_an_input_or_a_recording);
	tcase_add_test(tests,
		       failed_write_is_an_error_and_keeps_the_old_report);
	tcase_add_test(tests, replaced_report_keeps_its_permissions_and_links);
	tcase_add_test(tests, names_stay_text);
	tcase_add_test(tests, colour_and_width_are_for_terminals_only);
}
