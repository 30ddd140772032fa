/* Decides how much time a sample stands for, from the thread's measured CPU
 * clock. Time that a sample cannot fairly speak for is left out, and so shows
 * as unsampled.
 * Signal-safe: everything here. Only the thread itself may call them. */
#ifndef LIBSAMPLER_TIMING_METER_H
#define LIBSAMPLER_TIMING_METER_H

#include "libsampler/record/stream.h"

/* Measures from now, not from the thread's first sample. */
void meter_start(struct thread *thread);

/* The thread is ending. */
void meter_end(struct thread *thread);

/* These set the sample's weight and flags; its time is set already. A weight
 * of 0 means no sample. */
void meter_weigh_tick(struct thread *thread, const siginfo_t *info,
		      const ucontext_t *context, struct sample *sample);
void meter_weigh_precise(struct thread *thread, struct sample *sample);

#endif
