/* Lets the program believe that it has blocked SIGPROF while samples still come.
 *
 * SIGSTKFLT, which Linux never raises, is blocked in its place. Because the
 * belief lives in the real mask, it is inherited, saved and restored by
 * pthread_create, siglongjmp and signal returns just as the real bit would be.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_SIGNALS_MASK_H
#define LIBSAMPLER_SIGNALS_MASK_H

#include "libsampler/base/sys.h"

#define MASK_SIGPROF SIGNAL_BIT(SIGPROF)
#define MASK_STAND_IN SIGNAL_BIT(SIGSTKFLT)
#define MASK_PAIR (MASK_SIGPROF | MASK_STAND_IN)

/* Which of the pair the stand-in does not stand for on this thread. */
extern THREAD_LOCAL uint64_t mask_omitted;

static inline uint64_t *mask_bits(sigset_t *set)
{
	return (uint64_t *)set;
}

static inline uint64_t mask_bits_of(const sigset_t *set)
{
	return *(const uint64_t *)set;
}

static inline uint64_t mask_disguise(uint64_t believed)
{
	return believed & MASK_PAIR ? (believed & ~MASK_PAIR) | MASK_STAND_IN :
				      believed;
}

uint64_t mask_believed(uint64_t real);

/* Takes over a mask that really blocks SIGPROF, on a thread that is starting.
 * Returns the mask to set. */
uint64_t mask_adopt(uint64_t real);

/* sigprocmask as the program sees it, by way of libc's `change`. */
int mask_change(int (*change)(int, const sigset_t *, sigset_t *), int how,
		const sigset_t *set, sigset_t *previous);

#endif
