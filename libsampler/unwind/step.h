/* Applies a row of unwind rules, however unusual, to a set of registers.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_UNWIND_STEP_H
#define LIBSAMPLER_UNWIND_STEP_H

#include "libsampler/unwind/cfi.h"
#include "libsampler/unwind/stack_memory.h"

enum step_result {
	STEP_DONE,
	STEP_OUTERMOST,
	STEP_NEEDS_REGISTER,
	STEP_UNREADABLE,
	STEP_MALFORMED,
};

/* Turns `registers` into the caller's. Unchanged unless the step is done. */
enum step_result step_by_row(const struct cfi_row *row,
			     struct stack_memory *memory,
			     struct registers *registers);

#endif
