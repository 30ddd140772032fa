/* Every later release must read data/version-1.samples, so never record it
 * again. It is a packed run of a program, built with -pg and line counts, that
 * calls spin() from a thread, from a forked child, and seven times from main().
 * When the layout of a report changes on purpose, run with UPDATE_GOLDEN=1. */
#include "tests/report/expect.h"

#define RECORDING "\"$SOURCE/tests/report/data/version-1.samples\""
#define EXPECTED "\"$SOURCE/tests/report/data/version-1.txt\""
#define ALL_VIEWS                                                            \
	"for view in flat graph tree lines threads processes modules zones " \
	"buckets counters metric=bytes; do echo \"== $view\"; "              \
	"sampler-report --$view " RECORDING " || exit; done"

START_TEST(version_1_gives_its_expected_report)
{
	if (g_getenv("UPDATE_GOLDEN"))
		command_require("(" ALL_VIEWS ") > " EXPECTED);
	command_require("(" ALL_VIEWS ") | diff " EXPECTED " - >&2");
}
END_TEST

START_TEST(version_1_gives_the_counts_of_its_program)
{
	command_require("cp " RECORDING " p");

	g_autoptr(json_t) flat = report_json("");
	g_autoptr(json_t) zones = report_json("--zones");
	g_autoptr(json_t) counters = report_json("--counters");

	ck_assert_double_eq(report_number(flat, "skipped_bytes"), 0);
	ck_assert_double_eq(report_value(flat, "functions", "spin", "calls"),
			    9);
	ck_assert_double_eq(report_value(zones, "zones", "spin", "calls"), 9);
	ck_assert_double_eq(
		report_value(counters, "counters", "rounds", "value"), 7);
	/* Two calls of 12 million steps, and seven of 4 million. */
	assert_prints(
		"sampler-report --lines p | awk '$6 == \"demo.c:11\" { print $5 }'",
		"52000000\n");
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, version_1_gives_its_expected_report);
	tcase_add_test(tests, version_1_gives_the_counts_of_its_program);
}
