/* Finds the same function in different builds, where addresses, lines and
 * even the program's name may all have changed. */
#ifndef REPORT_DIFF_MATCH_H
#define REPORT_DIFF_MATCH_H

#include "report/model/profile.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

/* A function of either side or of both. Its strings are the profiles'. */
typedef struct {
	const Function *function;
	const char *module;
} Match;

typedef struct {
	GArray *matches; /* Match */
	/* For each function of a side, the index of its match. */
	uint32_t *of_function[SIDE_COUNT];
} Matching;

Matching matching_create(const Profile *const sides[SIDE_COUNT]);
void matching_deinit(Matching *matching);

#endif
