/* Signal-safe. */
#include "libsampler/timing/waits.h"

#include <fcntl.h>

#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/record/sampling.h"
#include "libsampler/setup/settings.h"

/* Brief waits slip between visits, and are charged to the next wait that is
 * seen, but only this many periods' worth. */
#define MOST_UNPLACED 16
#define LONGEST_UNRECORDED (2 * SECOND)
#define PROC_TEXT_SIZE 256

int waits_open_memory(void)
{
	return (int)SYS(openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY);
}

static bool read_proc(const struct thread *thread, const char *name,
		      char contents[PROC_TEXT_SIZE])
{
	char buffer[64];
	struct text path = TEXT_IN(buffer);

	text_add(&path, "/proc/self/task/");
	text_add_number(&path, thread->tid, 10, 0);
	text_add(&path, "/", name);

	long descriptor = SYS(openat, AT_FDCWD, path.data, O_RDONLY);
	long size = descriptor < 0 ?
			    descriptor :
			    SYS(read, descriptor, contents, PROC_TEXT_SIZE - 1);

	if (descriptor >= 0)
		SYS(close, descriptor);
	contents[MAX(size, 0)] = '\0';
	return size > 0;
}

/* How much longer the thread has been kept waiting for a core. */
static int64_t read_queued(struct thread *thread)
{
	char contents[PROC_TEXT_SIZE];
	const char *at = contents;
	uint64_t total;

	if (!read_proc(thread, "schedstat", contents) ||
	    !text_read_number(&at, 10, &total) || *at++ != ' ' ||
	    !text_read_number(&at, 10, &total))
		return 0;

	int64_t queued = (int64_t)total - thread->waits.visit_queued;

	thread->waits.visit_queued = (int64_t)total;
	return queued;
}

/* The file says "running", or ends in the stack pointer and program counter. */
static bool read_blocked_registers(const struct thread *thread,
				   struct registers *registers)
{
	static atomic_flag told = ATOMIC_FLAG_INIT;
	char contents[PROC_TEXT_SIZE];

	if (!read_proc(thread, "syscall", contents) &&
	    !atomic_flag_test_and_set(&told))
		stream_add_note(
			"/proc would not say where a thread was blocked, as happens once a program changes its user; that waiting is unsampled.");

	*registers = (struct registers){ .known = REGISTER_BIT(REGISTER_SP) |
						  REGISTER_BIT(REGISTER_PC) };
	for (const char *at = contents; *at;) {
		if (*at++ != 'x')
			continue;
		registers->value[REGISTER_SP] = registers->value[REGISTER_PC];
		text_read_number(&at, 16, &registers->value[REGISTER_PC]);
	}
	return registers->value[REGISTER_PC] != 0;
}

static void describe(struct thread *thread)
{
	char name[PROC_TEXT_SIZE];

	if (!read_proc(thread, "comm", name))
		name[0] = '\n';
	for (int i = 0; i < THREAD_NAME_SIZE; i++)
		if (name[i] == '\n')
			memset(name + i, 0, THREAD_NAME_SIZE - i);
	stream_add_thread_named(thread, name, false);
}

static void record(struct thread *thread, enum sample_kind kind, int64_t weight)
{
	struct sample sample = { .thread = thread,
				 .stack = &thread->blocked_stack,
				 .labels = &thread->blocked_labels,
				 .kind = kind,
				 .time = thread->waits.visit_time,
				 .weight = weight };

	if (weight > 0 && thread->waits.generation == usage_generation &&
	    !usage_is_stopped())
		stream_add_sample(&sample);
}

/* Charges some of the unplaced time to the stack last seen. */
static void place(struct thread *thread, int64_t amount, bool at_once)
{
	struct thread_waits *waits = &thread->waits;

	amount = MAX(amount, 0);
	waits->unplaced -= amount;
	waits->unrecorded += amount;
	if (at_once) {
		record(thread, SAMPLE_BLOCKED, waits->unrecorded);
		waits->unrecorded = 0;
	}
}

/* Returns how long the thread has run since the last visit, or -1. */
static int64_t advance_clocks(struct thread *thread, int64_t now)
{
	struct thread_waits *waits = &thread->waits;
	int64_t used = clock_read(clock_of_thread(thread->tid, CPU_EXACT));
	int64_t ran = used - waits->visit_used;

	if (used < 0 || waits->has_ended)
		return -1;
	waits->unplaced += now - waits->visit_time - ran;
	waits->visit_time = now;
	waits->visit_used = used;
	if (waits->generation != usage_generation) {
		waits->generation = usage_generation;
		waits->unplaced = waits->unrecorded = 0;
		waits->queued = 0;
	}
	return ran;
}

/* The thread has run since it was last seen. */
static void follow(struct thread *thread, int64_t ran, int memory)
{
	struct thread_waits *waits = &thread->waits;
	int64_t queued = MIN(read_queued(thread), MAX(waits->unplaced, 0));
	struct registers registers;
	bool is_blocked =
		memory >= 0 && read_blocked_registers(thread, &registers);

	waits->unplaced -= queued;
	/* Between two waits, the change came halfway on average. */
	if (waits->is_blocked)
		place(thread, waits->unplaced / (is_blocked ? 2 : 1), true);
	/* A thread that has barely run was waiting for a core as it woke. */
	if (waits->is_blocked && ran < settings.period)
		record(thread, SAMPLE_QUEUED, queued);
	else
		waits->queued += queued;
	waits->is_blocked = false;
	if (is_blocked) {
		walk_other_stack(&registers, memory, &thread->blocked_stack);
		sampling_read_labels(thread, &thread->blocked_stack,
				     registers.value[REGISTER_SP],
				     &thread->blocked_labels);
		/* If it woke during the walk, the stack may be anything. */
		waits->is_blocked =
			clock_read(clock_of_thread(thread->tid, CPU_EXACT)) ==
			waits->visit_used;
	}
	if (!waits->is_blocked) {
		waits->unplaced =
			MIN(waits->unplaced, MOST_UNPLACED * settings.period);
		return;
	}
	waits->blocked_since = waits->visit_time;
	if (++waits->blocks % 64 == 1)
		describe(thread);
	place(thread, waits->unplaced, true);
}

void waits_visit(struct thread *thread, int memory, bool in_crowd)
{
	struct thread_waits *waits = &thread->waits;

	if (atomic_flag_test_and_set(&waits->lock))
		return;

	int64_t ran = advance_clocks(thread, clock_now());

	if (ran == 0 && waits->is_blocked)
		place(thread, waits->unplaced,
		      !in_crowd || waits->unrecorded >= LONGEST_UNRECORDED);
	else if (ran >= 0 &&
		 (waits->is_blocked || waits->unplaced > settings.period / 16))
		follow(thread, ran, memory);
	atomic_flag_clear(&waits->lock);
}

void waits_begin(struct thread *thread)
{
	thread->waits = (struct thread_waits){
		.visit_time = thread->start_time,
		.visit_used = thread->used_before_start,
		.generation = usage_generation,
	};
}

void waits_settle(struct thread *thread, int64_t now, bool is_last)
{
	struct thread_waits *waits = &thread->waits;

	for (int round = 0; atomic_flag_test_and_set(&waits->lock);)
		if (!sys_wait_a_little(&round))
			return;
	if (waits->is_blocked) {
		int64_t ran = advance_clocks(thread, now);

		place(thread, ran >= 0 ? waits->unplaced : 0, true);
		waits->is_blocked = ran == 0;
	}
	waits->has_ended = is_last;
	atomic_flag_clear(&waits->lock);
}
