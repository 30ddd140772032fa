/* Signal-safe. */
#include "libsampler/unwind/stack_memory.h"

#include <sys/uio.h>

#include "libsampler/arch/arch.h"
#include "libsampler/base/seccomp.h"
#include "libsampler/base/sys.h"

#define WORD sizeof(uint64_t)

static void read_directly(struct stack_memory *memory, uintptr_t start,
			  uintptr_t end)
{
	memory->direct_start = start;
	memory->direct_size = end - start >= WORD ? end - start - WORD + 1 : 0;
}

HOT void stack_memory_init(struct stack_memory *memory, int descriptor)
{
	memory->own = (struct address_range){ 0 };
	memory->direct_start = memory->direct_size = 0;
	memory->window_start = memory->window_size = 0;
	memory->descriptor = descriptor;
}

HOT void stack_memory_start_at(struct stack_memory *memory,
			       const struct stack_bounds *stack, uintptr_t sp)
{
	/* Pages under the stack pointer's may be a guard, or not there yet. */
	uintptr_t start = MAX(sp - ARCH_RED_ZONE, sp & ~(ARCH_PAGE_SIZE - 1));

	if (sp < stack->start || sp >= stack->end)
		return;
	memory->own = (struct address_range){ start, stack->end };
	if (start >= stack->guards_end)
		read_directly(memory, start, stack->end);
}

static long copy_window(struct stack_memory *memory, uintptr_t start,
			size_t size)
{
	struct iovec to = { memory->window, size };
	struct iovec from = { (void *)start, size };

	if (memory->descriptor >= 0)
		return SYS(pread64, memory->descriptor, memory->window, size,
			   start);
	if (seccomp_is_opaque())
		return -EPERM;
	return SYS(process_vm_readv, SYS(gettid), &to, 1, &from, 1);
}

static bool probe_page(struct stack_memory *memory, uintptr_t address,
		       uint64_t *value)
{
	uintptr_t page = address & ~(ARCH_PAGE_SIZE - 1);

	if (!sys_is_readable(page))
		return false;
	read_directly(memory, page, page + ARCH_PAGE_SIZE);
	memcpy(value, (const void *)address, WORD);
	return true;
}

bool stack_memory_read_checked(struct stack_memory *memory, uintptr_t address,
			       uint64_t *value)
{
	if (address % WORD != 0)
		return false;
	/* The thread's own stack stays mapped, but may have guard pages. */
	if (address >= memory->own.start && address < memory->own.end)
		return probe_page(memory, address, value);

	if (address - memory->window_start >= memory->window_size) {
		uintptr_t start = address & ~(uintptr_t)(STACK_WINDOW_SIZE - 1);
		long copied = copy_window(memory, start, STACK_WINDOW_SIZE);

		if (memory->descriptor < 0 &&
		    (copied == -EPERM || copied == -ENOSYS))
			return probe_page(memory, address, value);
		if (copied != STACK_WINDOW_SIZE)
			return false;
		memory->window_start = start;
		memory->window_size = STACK_WINDOW_SIZE;
	}
	memcpy(value, memory->window + (address - memory->window_start), WORD);
	return true;
}
