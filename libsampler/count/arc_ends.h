/* Works out who called whom from what a hook is given.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_COUNT_ARC_ENDS_H
#define LIBSAMPLER_COUNT_ARC_ENDS_H

#include "libsampler/base/base.h"

/* See arcs_count_new(). */
struct hooked_call {
	uintptr_t from, hook, function;
};

/* Places, as RECORD_CALLS has them. */
struct arc_ends {
	uint64_t caller, callee;
};

struct arc_ends arc_ends_of(const struct hooked_call *call);

#endif
