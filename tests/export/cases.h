/* One profile with a little of everything, and the ways to report on it that
 * every format must follow. The suites of tests/consumers share it. */
#ifndef TESTS_EXPORT_CASES_H
#define TESTS_EXPORT_CASES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
	/* The first line's braces, which choose the clock. */
	const char *labels;
	const char *options;
	/* Worked out by hand, in ns or bytes. */
	double total;
	bool is_bytes;
} Case;

extern const Case cases[];
extern const int case_count;

/* Writes case.samples. */
void case_record(const Case *chosen);

/* Writes awkward.samples, in which every name tries to break out of a format.
 * Each of `awkward_names`, which ends with NULL, is a function of 1 ms. */
void awkward_record(void);
extern const char *const awkward_names[];

#endif
