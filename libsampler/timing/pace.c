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
#define LEAST_TICKS_TO_MISS 6
#define MOST_USE (200 * MILLISECOND)
/* Over a burst longer than this, the tick's phase hardly matters. */
#define LONGEST_BURST (25 * MILLISECOND)
#define SHORTEST_CYCLE (400 * MICROSECOND)

#define REVIEW_SOON (8 * MILLISECOND)
#define REVIEW_LATER (50 * MILLISECOND)

static bool read_conduct(int64_t now, struct conduct *conduct)
{
	struct rusage usage = { 0 };

	if (SYS(getrusage, RUSAGE_THREAD, &usage) != 0)
		return false;
	*conduct = (struct conduct){
		.elapsed = now,
		.used = timeval_to_ns(usage.ru_utime) +
			timeval_to_ns(usage.ru_stime),
		/* Loading code from disk says nothing of how it will run. */
		.sleeps = usage.ru_nvcsw - usage.ru_majflt,
		.ticks = clock_read(clock_of_thread(0, CPU_TICKS)),
	};
	return true;
}

void pace_begin(struct thread *thread, bool is_root)
{
	thread->timers.reviewed =
		(struct conduct){ .elapsed = thread->start_time };
	/* A process's first thread has a past, from before its exec. */
	if (thread->used_before_start > 0)
		read_conduct(thread->start_time, &thread->timers.reviewed);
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

static bool has_enough_evidence(const struct conduct *conduct, bool is_precise)
{
	if (is_precise)
		return conduct->used >= MOST_USE;
	return conduct->used >= MOST_USE ||
	       (conduct->used >= LEAST_TICKS_TO_MISS * settings.tick &&
		conduct->ticks < conduct->used / 4) ||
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
	struct conduct total;

	if (!read_conduct(now, &total))
		return;

	struct conduct conduct = {
		.elapsed = total.elapsed - timers->reviewed.elapsed,
		.used = total.used - timers->reviewed.used,
		.sleeps = MAX(total.sleeps - timers->reviewed.sleeps, 0),
		.ticks = total.ticks - timers->reviewed.ticks,
	};

	if (!has_enough_evidence(&conduct, is_precise)) {
		if (!is_precise &&
		    (conduct.sleeps > 0 ||
		     conduct.ticks <= conduct.used - settings.tick ||
		     conduct.used < LEAST_TIME))
			timers->next_review = now + REVIEW_SOON;
		return;
	}
	timers->reviewed = total;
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
