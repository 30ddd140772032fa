/* Signal-safe. */
#include "libsampler/signals/alternate_stack.h"

#include <sys/auxv.h>

#include "libsampler/base/sys.h"
#include "libsampler/record/stream.h"
#include "libsampler/signals/actions.h"

/* What our handler needs before it has moved to its work stack. */
#define HANDLER_ENTRY_ROOM 1024
#define COMFORTABLE_ROOM (24 << 10)
/* With AVX-512, for kernels that do not say. */
#define TYPICAL_FRAME_SIZE 3632

static const stack_t disabled = { .ss_flags = SS_DISABLE };

static size_t frame_size(void)
{
	int saved_errno = errno;
	size_t size = getauxval(AT_MINSIGSTKSZ);

	errno = saved_errno;
	return size ? size : TYPICAL_FRAME_SIZE;
}

bool alternate_stack_is_small(const stack_t *stack)
{
	return !(stack->ss_flags & SS_DISABLE) &&
	       stack->ss_size < 2 * frame_size() + COMFORTABLE_ROOM;
}

static bool is_ours(const struct thread *thread, const stack_t *stack)
{
	return !(stack->ss_flags & SS_DISABLE) &&
	       stack->ss_sp == thread_signal_stack(thread).ss_sp;
}

/* Ours takes the place of none, or of one that a signal would overflow. */
static void accommodate(struct thread *thread, const stack_t *programs)
{
	stack_t ours = thread_signal_stack(thread);

	thread->signals.hidden_stack = disabled;
	if (programs->ss_flags & SS_DISABLE) {
		SYS(sigaltstack, &ours);
	} else if (programs->ss_size < frame_size() + HANDLER_ENTRY_ROOM) {
		thread->signals.hidden_stack = *programs;
		SYS(sigaltstack, &ours);
	} else if (alternate_stack_is_small(programs)) {
		actions_protect_small_stacks();
	}
}

void alternate_stack_begin(struct thread *thread)
{
	stack_t found = disabled;

	SYS(sigaltstack, NULL, &found);
	accommodate(thread, &found);
}

bool alternate_stack_end(struct thread *thread)
{
	stack_t found = disabled;

	SYS(sigaltstack, NULL, &found);
	return !is_ours(thread, &found) || SYS(sigaltstack, &disabled) == 0;
}

int alternate_stack_change(int (*change)(const stack_t *, stack_t *),
			   const stack_t *stack, stack_t *previous)
{
	struct thread *thread = thread_current;
	stack_t before;

	if (!thread)
		return change(stack, previous);

	BLOCK_SIGNALS_IN_SCOPE();
	if (change(stack, &before) != 0)
		return -1;
	if (is_ours(thread, &before))
		before = thread->signals.hidden_stack;
	if (stack && stream_is_ours())
		accommodate(thread, stack);
	if (previous)
		*previous = before;
	return 0;
}
