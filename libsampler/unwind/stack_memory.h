/* Reads a stack that cannot be trusted. No read ever faults.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_UNWIND_STACK_MEMORY_H
#define LIBSAMPLER_UNWIND_STACK_MEMORY_H

#include <string.h>

#include "libsampler/arch/arch.h"
#include "libsampler/unwind/modules.h"

#define STACK_WINDOW_SIZE 2048

/* A thread's own stack; empty if it is not known. */
struct stack_bounds {
	uintptr_t start, end;
	/* The program has made no page above this unreadable. */
	uintptr_t guards_end;
};

struct stack_memory {
	/* Words that start in this span are read directly. */
	uintptr_t direct_start, direct_size;
	/* The live part of the thread's own stack, if it is running on it. */
	struct address_range own;
	/* An open /proc/self/mem, for another thread's stack; or -1. */
	int descriptor;
	/* Other memory may be unmapped at any moment, so the kernel copies it. */
	uintptr_t window_start, window_size;
	uint8_t window[STACK_WINDOW_SIZE];
};

void stack_memory_init(struct stack_memory *memory, int descriptor);

/* Says where the frames to come begin. */
void stack_memory_start_at(struct stack_memory *memory,
			   const struct stack_bounds *stack, uintptr_t sp);

/* Says that addresses now come from a register that may hold anything. */
static inline void stack_memory_distrust(struct stack_memory *memory)
{
	/* A span within one page has been probed, or holds the stack pointer. */
	if (memory->direct_size > ARCH_PAGE_SIZE)
		memory->direct_size = 0;
}

bool stack_memory_read_checked(struct stack_memory *memory, uintptr_t address,
			       uint64_t *value);

static inline bool stack_memory_read(struct stack_memory *memory,
				     uintptr_t address, uint64_t *value)
{
	if (unlikely(address - memory->direct_start >= memory->direct_size))
		return stack_memory_read_checked(memory, address, value);
	/* NOLINTNEXTLINE(clang-analyzer-core.*): the span never holds 0. */
	memcpy(value, (const void *)address, sizeof(*value));
	return true;
}

#endif
