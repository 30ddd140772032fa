#ifndef LIBSAMPLER_WRAP_EXEC_H
#define LIBSAMPLER_WRAP_EXEC_H

#include "libsampler/signals/actions.h"

struct exec {
	/* The program's, or a copy that says what this process accounted for. */
	char *const *environment;
	size_t copy_size;
	bool is_ours;
	struct revelation revelation;
};

/* Writes out the profile and leaves nothing of ours for the new program to
 * trip over. Use the environment that it returns. Signal-safe: yes. */
struct exec exec_prepare(char *const *environment);

/* The exec has failed. Keeps errno, and returns -1. Signal-safe: yes. */
int exec_recover(struct exec *exec);

#endif
