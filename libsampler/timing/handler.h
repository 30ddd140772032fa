/* Turns one of our signals into a sample.
 * Signal-safe: yes; it is the handler. It never waits, and leaves errno alone. */
#ifndef LIBSAMPLER_TIMING_HANDLER_H
#define LIBSAMPLER_TIMING_HANDLER_H

#include "libsampler/timing/timers.h"

void handler_take_sample(enum signal_source source, const siginfo_t *info,
			 const ucontext_t *context);

#endif
