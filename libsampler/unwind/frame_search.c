/* Signal-safe. */
#include "libsampler/unwind/frame_search.h"

#include "libsampler/unwind/cfi.h"

#define WORD sizeof(uint64_t)
/* How far into a function without tables an instruction may plausibly be. */
#define MAX_FUNCTION_SIZE 4096
#define MAX_SEARCH_DISTANCE (64 << 10)

static const uint8_t *code_at(const struct mapping *mapping, uintptr_t address,
			      size_t size)
{
	return mapping_readable_end(mapping, address) >= address + size ?
		       (const uint8_t *)address :
		       NULL;
}

bool frame_search_is_return_address(uintptr_t address, uintptr_t *called)
{
	struct mapping mapping;

	return modules_find(address, &mapping) &&
	       code_at(&mapping, address - CODE_CALL_WINDOW,
		       CODE_CALL_WINDOW + 1) &&
	       code_follows_call((const uint8_t *)address, called);
}

bool frame_search_is_frameless(const struct mapping *mapping, uintptr_t address,
			       uintptr_t top_of_stack)
{
	const uint8_t *code = code_at(mapping, address, CODE_CALL_WINDOW);
	uintptr_t called;

	return frame_search_is_return_address(top_of_stack, &called) &&
	       (address - called < MAX_FUNCTION_SIZE ||
		(code && code_is_frameless(code)));
}

bool frame_search_for_fp(struct stack_memory *memory,
			 const struct mapping *mapping, uintptr_t address,
			 uintptr_t sp, uintptr_t *fp)
{
	struct cfi_row row;

	if (cfi_find_row(mapping, address, &row) != CFI_FOUND ||
	    !code_at(mapping, row.function, CODE_WINDOW))
		return false;

	uintptr_t first =
		sp + code_least_frame_size((const void *)row.function);

	/* Where the prologue puts it, any call will do. Further up, among stale
	 * values, only a call of this very function is evidence. */
	for (uintptr_t at = first; at < first + MAX_SEARCH_DISTANCE;
	     at += WORD) {
		uint64_t return_address;
		uintptr_t called;

		if (!stack_memory_read(memory, at + WORD, &return_address))
			return false;
		if (frame_search_is_return_address(return_address, &called) &&
		    (at == first || called == row.function)) {
			*fp = at;
			return true;
		}
	}
	return false;
}
