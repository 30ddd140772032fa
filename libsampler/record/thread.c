/* Signal-safe. */
#include "libsampler/record/thread.h"

#include <sys/mman.h>

#include "libsampler/base/sys.h"

/* Generous, because a handler of the program's that asks for an alternate
 * stack, where the program has set up none, runs here too. */
#define SIGNAL_STACK_SIZE (256 << 10)
#define WORK_STACK_SIZE (32 << 10)
#define ASIDE_STACK_SIZE (8 << 10)

/* Only what is touched takes memory. */
struct thread_block {
	char guard[ARCH_PAGE_SIZE];
	char signal_stack[SIGNAL_STACK_SIZE];
	char aside_stack[ASIDE_STACK_SIZE];
	char work_stack[WORK_STACK_SIZE];
	struct thread thread;
};

enum slot_state { SLOT_UNUSED, SLOT_FREE, SLOT_TAKEN, SLOT_LIVE };

THREAD_LOCAL struct thread *thread_current;

/* Apart from the blocks, so that a search touches few pages. */
LARGE _Atomic uint8_t thread_states[THREAD_LIMIT];
LARGE struct thread_block *thread_blocks[THREAD_LIMIT];
static _Atomic uint32_t slots_used;
static _Atomic uint32_t last_id;

uint32_t thread_slot_count(void)
{
	return MIN(load_relaxed(&slots_used), THREAD_LIMIT);
}

static struct thread *prepare(uint32_t slot)
{
	struct thread *thread = &thread_blocks[slot]->thread;

	memset(thread, 0, offsetof(struct thread, stack));
	thread->slot = slot;
	thread->id = ++last_id;
	return thread;
}

struct thread *thread_acquire(void)
{
	for (uint32_t slot = 0; slot < thread_slot_count(); slot++) {
		uint8_t state = load_relaxed(&thread_states[slot]);

		if (state == SLOT_FREE &&
		    atomic_compare_exchange_strong(&thread_states[slot], &state,
						   SLOT_TAKEN))
			return prepare(slot);
	}
	if (thread_slot_count() == THREAD_LIMIT)
		return NULL;

	struct thread_block *block = sys_map(sizeof(*block));
	uint32_t slot = block ? slots_used++ : THREAD_LIMIT;

	if (slot >= THREAD_LIMIT)
		return NULL;
	SYS(mprotect, block->guard, sizeof(block->guard), PROT_NONE);
	thread_blocks[slot] = block;
	thread_states[slot] = SLOT_TAKEN;
	return prepare(slot);
}

void thread_publish(struct thread *thread)
{
	thread_states[thread->slot] = SLOT_LIVE;
}

void thread_withdraw(struct thread *thread)
{
	thread_states[thread->slot] = SLOT_TAKEN;
}

void thread_release(struct thread *thread)
{
	thread_states[thread->slot] = SLOT_FREE;
}

struct thread *thread_in_slot(uint32_t slot)
{
	return thread_states[slot] == SLOT_LIVE ? &thread_blocks[slot]->thread :
						  NULL;
}

void thread_release_others(void)
{
	for (uint32_t slot = 0; slot < thread_slot_count(); slot++)
		if (thread_states[slot] != SLOT_UNUSED &&
		    &thread_blocks[slot]->thread != thread_current)
			thread_states[slot] = SLOT_FREE;
}

stack_t thread_signal_stack(const struct thread *thread)
{
	return (stack_t){ .ss_sp = thread_blocks[thread->slot]->signal_stack,
			  .ss_size = SIGNAL_STACK_SIZE };
}

void *thread_aside_stack_top(struct thread *thread)
{
	return thread_blocks[thread->slot]->aside_stack + ASIDE_STACK_SIZE;
}

HOT bool thread_work(struct thread *thread, void (*work)(void *),
		     void *argument)
{
	if (atomic_exchange(&thread->is_busy, true))
		return false;
	/* The work stack ends where the thread begins. */
	arch_call_on_stack(argument, work, thread);
	store_release(&thread->is_busy, false);
	return true;
}

void thread_work_undisturbed(void (*work)(void *), void *argument)
{
	BLOCK_SIGNALS_IN_SCOPE();
	if (!thread_current || !thread_work(thread_current, work, argument))
		work(argument);
}
