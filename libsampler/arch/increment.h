/* Signal-safe: everything here. */
#ifndef LIBSAMPLER_ARCH_INCREMENT_H
#define LIBSAMPLER_ARCH_INCREMENT_H

#include <stdatomic.h>
#include <stdint.h>

/* For a counter that only one thread changes. No signal can split it. */
static inline void arch_increment(_Atomic uint64_t *counter)
{
#if defined(__x86_64__)
	__asm__ volatile("incq %0" : "+m"(*(uint64_t *)counter));
#else
	atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
#endif
}

#endif
