/* Counts the calls along each arc of the call graph. A thread has a table to
 * itself, and the hooks add to it with one instruction, which no signal can
 * split. An arc never moves, so a hook may be interrupted by another.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_COUNT_ARCS_H
#define LIBSAMPLER_COUNT_ARCS_H

#include "libsampler/base/base.h"

/* The thread's, as the hooks see it; see arc_layout.h. */
extern THREAD_LOCAL struct arc_lookup *arcs_table;

/* Counts a call that the hooks found no arc for. The called function will return
 * to `from`, and the hook to `hook`. `function` is what -finstrument-functions
 * passes, or 0. It needs little stack. */
void arcs_count_new(uintptr_t from, uintptr_t hook, uintptr_t function);

#endif
