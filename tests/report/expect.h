/* Shorthand for checking what sampler-report says of the file "p". */
#ifndef TESTS_REPORT_EXPECT_H
#define TESTS_REPORT_EXPECT_H

#include "tests/support/command.h"
#include "tests/support/folded.h"
#include "tests/support/suite.h"

#define report_json(options) \
	command_json("sampler-report --format=json %s p", options)
#define report_text(options) command_output("sampler-report %s p", options)

/* Built profiles have exact answers, to the nanosecond that scaling rounds. */
#define assert_ms(seconds, ms) \
	ck_assert_double_eq_tol(1000 * (seconds), ms, 1e-4)
#define assert_total_ms(report, ms) \
	assert_ms(report_number(report, "total_seconds"), ms)
#define assert_row_ms(report, table, name, self, total)                       \
	do {                                                                  \
		assert_ms(report_value(report, table, name, "self_seconds"),  \
			  self);                                              \
		assert_ms(report_value(report, table, name, "total_seconds"), \
			  total);                                             \
	} while (0)

/* The command's whole output, with each run of spaces read as one. */
void assert_prints(const char *command, const char *expected);

/* It prints nothing but one line on stderr, which has `part` in it. */
void assert_refuses(const char *command, int status, const char *part);

#endif
