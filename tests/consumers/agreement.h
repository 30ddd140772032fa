/* Holds another tool's reading of an export against sampler-report's own. */
#ifndef TESTS_CONSUMERS_AGREEMENT_H
#define TESTS_CONSUMERS_AGREEMENT_H

/* `reading` has a line "SELF TOTAL NAME" for each function, in ns or bytes.
 * `arguments` are those that the export was made from. Self weights may be out
 * by `unit`, for a format that rounds to it, and totals, which sum those
 * errors, by that times the root of the number of functions. */
void assert_agreement(const char *reading, const char *arguments, double unit);

/* Writes real.samples: two threads of a C++ program, with inlined frames. */
void real_record(void);

#endif
