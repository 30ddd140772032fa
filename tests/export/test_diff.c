#include "tests/export/documents.h"
#include "tests/support/command.h"
#include "tests/support/folded.h"
#include "tests/support/samples_file.h"
#include "tests/support/suite.h"

#define GATE_TRIPPED 3
#define assert_seconds(actual, expected) \
	ck_assert_double_eq_tol(actual, expected, 1e-9)

static void record_pair(const char *before, const char *after)
{
	samples_from_folded("old.samples", before);
	samples_from_folded("new.samples", after);
}

static json_t *diff_of(const char *before, const char *after)
{
	record_pair(before, after);
	return command_json(
		"sampler-report --format=json --diff=old.samples new.samples");
}

static double value(const json_t *report, const char *name, const char *key)
{
	ck_assert_msg(report_row(report, "functions", name), "no row %s", name);
	return report_value(report, "functions", name, key);
}

static json_t *cell(const json_t *report, const char *name, const char *key)
{
	return member(report_row(report, "functions", name), key);
}

static int status_of(const char *arguments)
{
	g_autoptr(Outcome) outcome =
		command_run("sampler-report %s", arguments);

	return outcome->status;
}

START_TEST(functions_are_compared_across_a_rebuild)
{
	g_autoptr(json_t) report = diff_of(
		"main@a.c:1;slow@a.c:5 500\nmain@a.c:2;same@a.c:9 500\nmain@a.c:3;gone 100\n",
		"main@a.c:7;fresh 50\nmain@a.c:8;same@moved.c:1 505\nmain@a.c:9;slow@a.c:30 900\n");

	ck_assert_uint_eq(json_array_size(member(report, "functions")), 5);
	ck_assert_str_eq(json_string_value(member(report, "functions/0/name")),
			 "slow");
	assert_seconds(value(report, "slow", "self_change_seconds"), 0.4);
	assert_seconds(value(report, "gone", "self_change_seconds"), -0.1);
	assert_seconds(value(report, "fresh", "base_self_seconds"), 0);
	assert_seconds(value(report, "main", "total_change_seconds"), 0.355);
	assert_seconds(report_number(member(report, "diff"), "change_seconds"),
		       0.355);
	ck_assert(json_is_true(cell(report, "slow", "self_significant")));
	ck_assert(json_is_true(cell(report, "gone", "self_significant")));
	ck_assert(json_is_false(cell(report, "same", "self_significant")));
}
END_TEST

START_TEST(renamed_programs_and_new_library_versions_match)
{
	g_autoptr(json_t) report = diff_of("app-old!main;libz.so.1.2!crc 10\n",
					   "app-new!main;libz.so.1.3!crc 30\n");

	ck_assert_uint_eq(json_array_size(member(report, "functions")), 2);
	assert_seconds(value(report, "crc", "self_change_seconds"), 0.02);
}
END_TEST

START_TEST(different_libraries_are_not_matched)
{
	g_autoptr(json_t) report =
		diff_of("liba.so!init 10\n", "libb.so!init 10\n");

	ck_assert_uint_eq(json_array_size(member(report, "functions")), 2);
}
END_TEST

static const char *const namesakes[][2] = {
	{ "liba.so!init 10\nlibb.so!init 40\n",
	  "libb.so!init 10\nliba.so!init 30\n" },
	{ "init@old/a.c:1 10\ninit@old/b.c:1 40\n",
	  "init@new/b.c:5 10\ninit@new/a.c:5 30\n" },
};

START_TEST(namesakes_in_other_modules_or_files_stay_apart)
{
	g_autoptr(json_t) report = diff_of(namesakes[_i][0], namesakes[_i][1]);

	assert_seconds(report_number(member(report, "functions/0"),
				     "self_change_seconds"),
		       -0.03);
	assert_seconds(report_number(member(report, "functions/1"),
				     "self_change_seconds"),
		       0.02);
}
END_TEST

/* A missing binary, whose functions are known only by their addresses. */
static void record_unnamed(const char *path, const char *build_id, uint64_t run)
{
	g_autoptr(SamplesFile) file = samples_file_create();

	samples_file_process(file, run, (ProcessRecord){ .run = run });
	samples_file_module(file, 1, MODULE_PROGRAM, build_id, "/absent/app");
	for (uint64_t address = 0x1000; address <= 0x3000; address += 0x1000)
		samples_file_sample(
			file,
			(SampleRecord){ .weight = MS,
					.frames = &(SampleFrame){ 1, address },
					.depth = 1 });
	samples_file_save(file, path);
}

START_TEST(addresses_are_not_matched_between_builds)
{
	record_unnamed("old.samples", "one", 1);
	record_unnamed("same.samples", "one", 2);
	record_unnamed("new.samples", "two", 3);

	g_autoptr(json_t) same = command_json(
		"sampler-report --format=json --diff=old.samples same.samples");
	g_autoptr(json_t) rebuilt = command_json(
		"sampler-report --format=json --diff=old.samples new.samples");

	ck_assert_ptr_null(report_row(same, "functions", "[unnamed code]"));
	ck_assert_uint_eq(json_array_size(member(rebuilt, "functions")), 1);
	assert_seconds(value(rebuilt, "[unnamed code]", "base_self_seconds"),
		       0.003);
}
END_TEST

START_TEST(calls_are_compared_only_where_both_sides_counted)
{
	g_autoptr(json_t) report = diff_of(
		"main;f 5\nmain;g 5\n{calls} main;f 100\n{calls} main;g 7\n",
		"main;f 5\nmain;g 5\n{calls} main;f 250\n{calls} main;h 3\n");

	ck_assert_double_eq(value(report, "f", "calls_change"), 150);
	ck_assert_double_eq(value(report, "h", "calls_change"), 3);
	ck_assert(json_is_null(cell(report, "g", "calls_change")));
	ck_assert(json_is_null(cell(report, "main", "calls")));
}
END_TEST

/* Files NAME0.samples and so on; `lengths` are in ms, and end with 0. */
static void record_runs(const char *name, const int *lengths, bool as_ranks)
{
	for (int i = 0; lengths[i]; i++) {
		g_autofree char *path =
			g_strdup_printf("%s%d.samples", name, i);
		g_autofree char *folded = g_strdup_printf(
			"{%s=%d} main;work %d\n", as_ranks ? "rank" : "host", i,
			lengths[i]);

		samples_from_folded(path, folded);
	}
}

#define SEVERAL_BASES \
	"--diff=old0.samples --diff=old1.samples --diff=old2.samples "

START_TEST(several_runs_are_averaged_and_show_small_changes)
{
	record_runs("old", (int[]){ 1000, 1002, 998, 0 }, false);
	record_runs("new", (int[]){ 1060, 1058, 1062, 1060, 0 }, false);

	g_autoptr(json_t) report = command_json(
		"sampler-report --format=json " SEVERAL_BASES "new?.samples");

	ck_assert_double_eq(report_number(member(report, "diff"), "base_runs"),
			    3);
	assert_seconds(value(report, "work", "self_change_seconds"), 0.06);
	ck_assert_int_eq(
		status_of("--fail-above=5 " SEVERAL_BASES "new?.samples"),
		GATE_TRIPPED);
	ck_assert_int_eq(
		status_of("--fail-above=5 --diff=old0.samples new0.samples"),
		0);
}
END_TEST

START_TEST(the_spread_between_runs_is_noise)
{
	record_runs("old", (int[]){ 800, 1000, 1200, 0 }, false);
	record_runs("new", (int[]){ 1000, 1200, 1400, 0 }, false);

	g_autoptr(json_t) report = command_json(
		"sampler-report --format=json --fail-above=0 " SEVERAL_BASES
		"new?.samples");

	/* From a table: t is 2.776 for 4 degrees, times 0.2 s * sqrt(2/3). */
	ck_assert_double_eq_tol(
		report_number(member(report, "diff"), "noise_seconds"), 0.453,
		0.01);
	ck_assert_double_eq_tol(value(report, "work", "self_noise_seconds"),
				0.453, 0.01);
	ck_assert(json_is_false(member(report, "diff/failed")));
}
END_TEST

START_TEST(the_ranks_of_a_job_are_one_run)
{
	record_runs("old", (int[]){ 100, 200, 300, 0 }, true);
	record_runs("new", (int[]){ 300, 300, 0 }, true);

	g_autoptr(json_t) report = command_json(
		"sampler-report --format=json " SEVERAL_BASES "new?.samples");

	assert_seconds(value(report, "work", "base_self_seconds"), 0.6);
	assert_seconds(value(report, "work", "self_change_seconds"), 0);
}
END_TEST

static const struct {
	const char *after;
	const char *options;
	int status;
} gates[] = {
	{ "main;a 700\nmain;b 500\n", "--fail-above=5", GATE_TRIPPED },
	{ "main;a 700\nmain;b 500\n", "--fail-above=5 -o out.html",
	  GATE_TRIPPED },
	{ "main;a 700\nmain;b 500\n", "--fail-above=25", 0 },
	{ "main;a 700\nmain;b 500\n", "--fail-above=5 --focus=^b", 0 },
	{ "main;a 700\nmain;b 500\n", "", 0 },
	{ "main;a 530\nmain;b 500\n", "--fail-above=0", 0 },
	{ "main;a 100\nmain;b 500\n", "--fail-above=0", 0 },
	{ "main;a 500\nmain;b 500\n[unsampled] 200\n", "--fail-above=5",
	  GATE_TRIPPED },
	{ "main;a 500\n", "--fail-above=5 --focus=misspelt", 1 },
	{ "{clock=wall} main;a 500\n", "", 1 },
};

START_TEST(the_gate_trips_above_both_limit_and_noise)
{
	g_autofree char *arguments = g_strconcat(
		"--diff=old.samples new.samples ", gates[_i].options, NULL);

	record_pair("main;a 500\nmain;b 500\n", gates[_i].after);
	ck_assert_int_eq(status_of(arguments), gates[_i].status);
}
END_TEST

START_TEST(bytes_are_compared_too)
{
	record_pair("{kind=bytes} main;a 400\n", "{kind=bytes} main;a 800\n");

	g_autoptr(json_t) report = command_json(
		"sampler-report --format=json --metric=bytes --diff=old.samples new.samples");

	ck_assert_double_eq(value(report, "a", "self_change_bytes"), 400000);
	ck_assert(json_is_true(member(report, "diff/significant")));
}
END_TEST

START_TEST(every_format_shows_the_change)
{
	record_pair("main;grew 500\nmain;shrank 500\n",
		    "main;grew 1100\nmain;shrank 200\n");

	g_autofree char *text = command_output(
		"sampler-report --diff=old.samples new.samples | tr -s ' '");
	g_autofree char *csv = command_output(
		"sampler-report --diff=old.samples new.samples --format=csv");
	g_autofree char *svg = command_output(
		"sampler-report --diff=old.samples new.samples --format=svg");
	g_autoptr(json_t) page = page_data("--diff=old.samples new.samples");

	assert_contains(text, "0.500 1.100 +0.600 * 1.100 +0.600 * grew app\n");
	assert_contains(
		text,
		"from 1.00 s to 1.30 s: +30.0%, beyond the noise of 10.0%.");
	assert_contains(csv, "\n0.5,0.2,-0.3,");
	ck_assert(g_regex_match_simple(
		"<title>grew \\(500.0 ms before, 1.10 s after\\).*fill=\"#f.[56].[56].",
		svg, 0, 0));
	ck_assert(g_regex_match_simple("<title>shrank .*fill=\"#[56]...f.", svg,
				       0, 0));
	ck_assert_double_eq(sum_of(member(page, "samples/baseWeight")),
			    1000 * MS);
	ck_assert_double_eq(sum_of(member(page, "samples/weight")), 1300 * MS);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, functions_are_compared_across_a_rebuild);
	tcase_add_test(tests, renamed_programs_and_new_library_versions_match);
	tcase_add_loop_test(tests,
			    namesakes_in_other_modules_or_files_stay_apart, 0,
			    G_N_ELEMENTS(namesakes));
	tcase_add_test(tests, different_libraries_are_not_matched);
	tcase_add_test(tests, addresses_are_not_matched_between_builds);
	tcase_add_test(tests, calls_are_compared_only_where_both_sides_counted);
	tcase_add_test(tests, several_runs_are_averaged_and_show_small_changes);
	tcase_add_test(tests, the_spread_between_runs_is_noise);
	tcase_add_test(tests, the_ranks_of_a_job_are_one_run);
	tcase_add_loop_test(tests, the_gate_trips_above_both_limit_and_noise, 0,
			    G_N_ELEMENTS(gates));
	tcase_add_test(tests, bytes_are_compared_too);
	tcase_add_test(tests, every_format_shows_the_change);
}
