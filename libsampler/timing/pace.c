/* Signal-safe. */
#include "libsampler/timing/pace.h"

#include <sys/resource.h>

#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/record/stream.h"
#include "libsampler/setup/settings.h"
#include "libsampler/timing/precise.h"
#include "libsampler/timing/timers.h"

/* The least that a verdict rests on, and the most that it looks back over. */
#define LEAST_SLEEPS 4
#define LEAST_USE (2 * MILLISECOND)
#define LEAST_TIME (16 * MILLISECOND)
#define MOST_USE (200 * MILLISECOND)
/* Over a burst longer than this, the tick's phase hardly matters. */
#define LONGEST_BURST (25 * MILLISECOND)
#define SHORTEST_CYCLE (400 * MICROSECOND)

#define REVIEW_SOON (8 * MILLISECOND)
#define REVIEW_LATER (100 * MILLISECOND)

void pace_begin(struct thread *thread, bool is_root)
{
	thread->timers.review_time = thread->start_time;
	thread->timers.review_used = thread->used_before_start;
	thread->timers.next_review = thread->start_time + LEAST_TIME;
	if (!precise_is_wanted() || usage_is_stopped())
		return;

	/* The precise timer's first signal comes a whole period in. Unless that
	 * is short, it would miss brief threads, so they begin on the tick. */
	thread->timers.next_review = 0;
	if (is_root || settings.period <= settings.tick / 4) {
		precise_start(thread);
		aside_join(&thread->aside);
	}
}

static void judge(struct thread *thread, int64_t now)
{
	struct thread_timers *timers = &thread->timers;
	struct rusage usage = { 0 };

	if (SYS(getrusage, RUSAGE_THREAD, &usage) != 0)
		return;

	int64_t total =
		timeval_to_ns(usage.ru_utime) + timeval_to_ns(usage.ru_stime);
	int64_t used = total - timers->review_used;
	int64_t sleeps = usage.ru_nvcsw - timers->review_switches;
	int64_t elapsed = now - timers->review_time;
	/* Wider limits for staying than for moving keep it from flapping. */
	int64_t slack = precise_is_running(thread) ? 2 : 1;
	bool is_cyclic = used < sleeps * LONGEST_BURST * slack &&
			 elapsed * slack > sleeps * SHORTEST_CYCLE;

	if (used < MOST_USE &&
	    (precise_is_running(thread) || used < LEAST_USE ||
	     sleeps < LEAST_SLEEPS || elapsed < LEAST_TIME)) {
		if (!precise_is_running(thread) &&
		    (sleeps > 0 || used < LEAST_TIME))
			timers->next_review = now + REVIEW_SOON;
		return;
	}
	timers->review_time = now;
	timers->review_used = total;
	timers->review_switches = usage.ru_nvcsw;
	if (is_cyclic)
		precise_start(thread);
	else if (precise_is_running(thread))
		precise_stop(thread);
}

void pace_review(struct thread *thread, int64_t now)
{
	thread->timers.next_review = now + REVIEW_LATER;
	if (!precise_is_possible(thread) || !stream_is_open() ||
	    usage_is_stopped())
		return;
	if (precise_is_wanted())
		precise_start(thread);
	else
		judge(thread, now);
}
