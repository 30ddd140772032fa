/* Signal-safe. */
#include "libsampler/timing/precise.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "libsampler/base/seccomp.h"
#include "libsampler/base/sys.h"
#include "libsampler/record/stream.h"
#include "libsampler/setup/settings.h"

/* Periods in ten-thousandths of the one asked for. Neither is a simple fraction
 * of a round number, so neither locks on to a periodic program. The first keeps
 * to the rate; the golden ratio covers a short cycle most evenly. */
#define NEARLY_AS_ASKED 9817
#define GOLDEN_RATIO 6180

static atomic_bool is_refused;

HOT bool precise_is_wanted(void)
{
	return settings.timer == SAMPLE_TIMER_PRECISE ||
	       (settings.timer == SAMPLE_TIMER_AUTO &&
		settings.period < settings.tick);
}

bool precise_is_possible(const struct thread *thread)
{
	return settings.timer != SAMPLE_TIMER_ITIMER && !is_refused &&
	       !thread->timers.precise_failed && !thread->timers.is_suspended;
}

static void give_up(struct thread *thread, const char *what, const char *why)
{
	static atomic_flag told = ATOMIC_FLAG_INIT;
	char buffer[200];
	struct text note = TEXT_IN(buffer);

	thread->timers.precise_failed = true;
	if (!precise_is_wanted() || atomic_flag_test_and_set(&told))
		return;
	text_add(&note, "The precise timer is unavailable (", what, why,
		 "), so the kernel's tick was used.");
	stream_add_note(note.data);
}

static long signal_thread(long event, struct thread *thread)
{
	struct f_owner_ex owner = { F_OWNER_TID, thread->tid };
	long result = SYS(fcntl, event, F_SETOWN_EX, &owner);

	if (result == 0)
		result = SYS(fcntl, event, F_SETSIG, SIGPROF);
	return result == 0 ? SYS(fcntl, event, F_SETFL, O_ASYNC) : result;
}

/* Runs aside, and the descriptor goes when that thread does. */
static void create_event(void *argument)
{
	struct thread *thread = argument;
	struct perf_event_attr description = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(description),
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = thread->timers.precise_period,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	long event = SYS(perf_event_open, &description, thread->tid, -1, -1);

	if (event < 0) {
		is_refused = true;
		give_up(thread, "perf_event_open: ", text_of_error(event));
		return;
	}

	long result = signal_thread(event, thread);

	if (result == 0)
		result = SYS(mmap, NULL, ARCH_PAGE_SIZE, PROT_READ, MAP_SHARED,
			     event);
	/* Closed at once, so that unmapping is what ends the event. */
	SYS(close, event);
	if (result < 0)
		give_up(thread, "mmap: ", text_of_error(result));
	else
		thread->timers.precise_page = (void *)result;
}

void precise_start(struct thread *thread)
{
	if (!precise_is_possible(thread) || thread->aside.running ||
	    precise_is_running(thread))
		return;
	if (seccomp_is_opaque() ||
	    !seccomp_allows(SYS_perf_event_open, (const long[6]){ 0 })) {
		is_refused = true;
		give_up(thread, "a seccomp filter is in force", "");
		return;
	}
	thread->timers.precise_period =
		settings.period / 10000 *
		(precise_is_wanted() ? NEARLY_AS_ASKED : GOLDEN_RATIO);
	thread->aside.function = create_event;
	thread->aside.argument = thread;
	thread->aside.kept_descriptor = -1;

	long result =
		aside_start(&thread->aside, thread_aside_stack_top(thread));

	if (result < 0)
		give_up(thread, "clone: ", text_of_error(result));
}

void precise_stop(struct thread *thread)
{
	aside_join(&thread->aside);

	void *page = atomic_exchange(&thread->timers.precise_page, NULL);

	if (page)
		SYS(munmap, page, ARCH_PAGE_SIZE);
}
