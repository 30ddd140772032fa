#ifndef LIBSAMPLER_WRAP_SLEEPS_H
#define LIBSAMPLER_WRAP_SLEEPS_H

/* The calling thread is about to make a call that may block. */
void sleeps_announce(void);

#endif
