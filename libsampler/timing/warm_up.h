/* Between two samples the program pushes the library's pages out of the TLB, and
 * finding each again takes as long as hundreds of instructions. Asking for all
 * of them at the start lets those waits overlap.
 * Signal-safe: yes. */
#ifndef LIBSAMPLER_TIMING_WARM_UP_H
#define LIBSAMPLER_TIMING_WARM_UP_H

#include "libsampler/record/stream.h"

/* From the linker: the HOT functions, and the start of the small variables. */
#pragma GCC visibility push(hidden)
extern const char __start_hot_code[], __stop_hot_code[], __bss_start[];
#pragma GCC visibility pop

/* Fetches `count` lines, or a line of each of `count` pages. */
#define fetch_lines(start, count) \
	fetch((uintptr_t)(start), count, ARCH_CACHE_LINE)
#define fetch_pages(start, count) \
	fetch((uintptr_t)(start), count, ARCH_PAGE_SIZE)

static inline void fetch(uintptr_t start, size_t count, size_t step)
{
	for (size_t i = 0; i < count; i++)
		arch_prefetch(start + i * step);
}

static inline void warm_up(const ucontext_t *context)
{
	fetch_pages(__start_hot_code,
		    (__stop_hot_code - __start_hot_code) / ARCH_PAGE_SIZE + 2);
	fetch_pages(__bss_start, 3);
	fetch_pages(&stream_ring, 2);
	fetch_pages(first_modules, 1);
	fetch_lines(arch_context_sp(context), 16);

	/* The work stack ends where the thread begins. */
	uintptr_t thread = (uintptr_t)thread_current;

	fetch_lines(thread - (uintptr_t)4 * ARCH_CACHE_LINE, 16);
	fetch_lines(thread + offsetof(struct thread, stack.frames), 2);
}

#endif
