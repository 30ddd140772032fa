/* The precise timer: a perf event on one thread's task clock, which fires
 * between ticks. It sees user mode only, even for root, because a signal
 * raised inside a system call would interrupt it. A mapping keeps the event
 * alive, so it holds no descriptor, and neither fork nor exec passes it on.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_TIMING_PRECISE_H
#define LIBSAMPLER_TIMING_PRECISE_H

#include "libsampler/record/thread.h"

/* Whether the settings ask for it on every thread. */
bool precise_is_wanted(void);

/* Whether it has not been ruled out for this thread. */
bool precise_is_possible(const struct thread *thread);

/* Sets the timer up in the background: the system's first perf event takes
 * milliseconds to create. Only the thread itself may call it. */
void precise_start(struct thread *thread);

static inline bool precise_is_running(const struct thread *thread)
{
	return thread->timers.precise_page != NULL;
}

/* Waits for a start that is under way. */
void precise_stop(struct thread *thread);

#endif
