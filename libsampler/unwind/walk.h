/* Walks a stack, innermost frame first. */
#ifndef LIBSAMPLER_UNWIND_WALK_H
#define LIBSAMPLER_UNWIND_WALK_H

#include "libsampler/arch/arch.h"
#include "libsampler/unwind/stack_memory.h"
#include "libsampler/unwind/trail.h"
#include "sampler_format.h"

struct call_stack {
	uint32_t depth;
	enum stack_end end;
	struct trail trail;
	/* Each is a place (see modules.h). */
	uint64_t frames[FORMAT_MAX_DEPTH];
};

/* Signal-safe: no. */
void walk_init(void);

/* Walks the calling thread from `registers`, of which the program counter and
 * stack pointer must be known.
 * Signal-safe: yes; never waits or faults. It needs about 12 KiB of stack. */
void walk_own_stack(const struct registers *registers,
		    const struct stack_bounds *bounds,
		    struct call_stack *stack);

/* The same for a thread that is blocked, through an open /proc/self/mem. */
void walk_other_stack(const struct registers *registers, int memory,
		      struct call_stack *stack);

#endif
