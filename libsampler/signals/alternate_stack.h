/* Gives every thread an alternate signal stack, because the kernel's signal frame
 * alone would overflow a small coroutine's. The program sees only its own.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_SIGNALS_ALTERNATE_STACK_H
#define LIBSAMPLER_SIGNALS_ALTERNATE_STACK_H

#include "libsampler/record/thread.h"

/* Call these on the thread itself, with signals blocked. */
void alternate_stack_begin(struct thread *thread);

/* Returns false if the thread's memory is still in use as a signal stack. */
bool alternate_stack_end(struct thread *thread);

/* sigaltstack as the program sees it, by way of libc's `change`. */
int alternate_stack_change(int (*change)(const stack_t *, stack_t *),
			   const stack_t *stack, stack_t *previous);

/* Whether a stack has too little room for a second handler. */
bool alternate_stack_is_small(const stack_t *stack);

#endif
