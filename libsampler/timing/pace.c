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
#define LEAST_TICKS_TO_MISS 4
#define MOST_USE (200 * MILLISECOND)
/* Over a burst longer than this, the tick's phase hardly matters. */
#define LONGEST_BURST (25 * MILLISECOND)
#define SHORTEST_CYCLE (400 * MICROSECOND)

#define REVIEW_SOON (8 * MILLISECOND)
#define REVIEW_LATER (50 * MILLISECOND)

void pace_begin(struct thread *thread, bool is_root)
{
	thread->timers.review_time = thread->start_time;
	thread->timers.review_used = thread->used_before_start;
	thread->timers.review_ticks = thread->used_before_start;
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

/* What a thread has done since its last verdict. */
struct conduct {
	int64_t elapsed, used, sleeps;
	/* Its use as the tick saw it. */
	int64_t ticks;
};

static bool has_enough_evidence(const struct conduct *conduct, bool is_precise)
{
	if (is_precise)
		return conduct->used >= MOST_USE;
	return conduct->used >= MOST_USE ||
	       (conduct->used >= LEAST_TICKS_TO_MISS * settings.tick &&
		conduct->ticks < conduct->used / 2) ||
	       (conduct->used >= LEAST_USE && conduct->sleeps >= LEAST_SLEEPS &&
		conduct->elapsed >= LEAST_TIME);
}

static bool needs_precise_timer(const struct conduct *conduct, bool is_precise)
{
	/* Wider limits for staying than for moving keep it from flapping. */
	int64_t slack = is_precise ? 2 : 1;

	if (conduct->elapsed * slack < conduct->sleeps * SHORTEST_CYCLE)
		return false;
	return conduct->used < conduct->sleeps * LONGEST_BURST * slack ||
	       conduct->ticks < conduct->used - conduct->used / (3 * slack);
}

static void judge(struct thread *thread, int64_t now)
{
	struct thread_timers *timers = &thread->timers;
	bool is_precise = precise_is_running(thread);
	struct rusage usage = { 0 };

	if (SYS(getrusage, RUSAGE_THREAD, &usage) != 0)
		return;

	struct conduct conduct = {
		.elapsed = now - timers->review_time,
		.used = timeval_to_ns(usage.ru_utime) +
			timeval_to_ns(usage.ru_stime) - timers->review_used,
		.sleeps = usage.ru_nvcsw - timers->review_sleeps,
		.ticks = clock_read(clock_of_thread(0, CPU_TICKS)) -
			 timers->review_ticks,
	};

	if (!has_enough_evidence(&conduct, is_precise)) {
		if (!is_precise &&
		    (conduct.sleeps > 0 ||
		     conduct.ticks <= conduct.used - settings.tick ||
		     conduct.used < LEAST_TIME))
			timers->next_review = now + REVIEW_SOON;
		return;
	}
	timers->review_time = now;
	timers->review_used += conduct.used;
	timers->review_sleeps += conduct.sleeps;
	timers->review_ticks += conduct.ticks;
	if (needs_precise_timer(&conduct, is_precise))
		precise_start(thread);
	else if (is_precise)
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
