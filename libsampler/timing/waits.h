/* Accounts for one thread's time off the CPU: elapsed time less CPU time, charged
 * to the stacks that it was seen blocked in.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_TIMING_WAITS_H
#define LIBSAMPLER_TIMING_WAITS_H

#include "libsampler/record/thread.h"

void waits_begin(struct thread *thread);

/* These two open descriptors, so only the observer calls them. With -1 for
 * `memory`, a new wait goes unsampled. In a crowd, an unchanged wait is recorded
 * in fewer, heavier samples. */
int waits_open_memory(void);
void waits_visit(struct thread *thread, int memory, bool in_crowd);

/* Records what is owed up to `now`. After the last call, visits do nothing. */
void waits_settle(struct thread *thread, int64_t now, bool is_last);

#endif
