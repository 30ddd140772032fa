/* Chooses each thread's timer by how it behaves. A thread that keeps sleeping
 * can fall in step with the tick, or dodge it altogether, so it moves to the
 * precise timer, as does any that the tick is seen to miss. One that hardly
 * sleeps, or that switches so often that the precise timer would slow it, stays
 * on the tick or goes back to it.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_TIMING_PACE_H
#define LIBSAMPLER_TIMING_PACE_H

#include "libsampler/record/thread.h"

/* For a thread that is starting. */
void pace_begin(struct thread *thread, bool is_root);

/* Call it on the work stack, once `thread->timers.next_review` has come. */
void pace_review(struct thread *thread, int64_t now);

#endif
