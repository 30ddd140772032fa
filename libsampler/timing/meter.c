/* Signal-safe. */
#include "libsampler/timing/meter.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/setup/settings.h"
#include "libsampler/timing/precise.h"
#include "libsampler/timing/timers.h"

/* Ticks find a thread that runs in bursts at random, so gaps of a few periods
 * are its due. A longer one is time that the tick never saw. */
#define LONGEST_FAIR_GAP 4
#define LONGEST_PREEMPTED_GAP 32
#define FEW_SLEEPS 8
/* The CPU clock costs a system call. While a thread runs without a break,
 * elapsed time stands in for this many samples, and the next makes up for it. */
#define UNREAD_SAMPLES 11

/* A thread that is briefer than this has one sample or none. */
#define BRIEF_PERIODS 2
#define MOST_OWED_PERIODS 16

/* By start routine: what brief threads have used beyond what they were charged.
 * Chance, or a scheduler that starts them just after a tick, makes their
 * estimates miss; the next such thread's sample makes up the difference. */
static _Atomic int64_t owed_to_brief_threads[64];

static _Atomic int64_t *owed_to_kind_of(const struct thread *thread)
{
	return &owed_to_brief_threads[checksum_mix(0, (uintptr_t)thread
							      ->start_routine) %
				      ARRAY_SIZE(owed_to_brief_threads)];
}

static int64_t read_own_clock(enum cpu_clock which)
{
	return clock_read(clock_of_thread(0, which));
}

static int64_t read_used(const struct thread_meter *meter)
{
	return read_own_clock(settings.clock == SAMPLE_CLOCK_USER &&
					      !meter->is_precise ?
				      CPU_USER_TICKS :
				      CPU_EXACT);
}

static int64_t read_system_ticks(void)
{
	int64_t user = read_own_clock(CPU_USER_TICKS);

	return read_own_clock(CPU_TICKS) - user;
}

void meter_start(struct thread *thread)
{
	struct thread_meter *meter = &thread->meter;

	meter->generation = usage_generation;
	meter->unread_allowance = 0;
	meter->is_steady = false;
	meter->accounted = read_used(meter);
	if (meter->is_precise)
		meter->system_ticks = read_system_ticks();
	else
		meter->ticks_expected = read_own_clock(CPU_TICKS);
}

void meter_end(struct thread *thread)
{
	int64_t period = timers_tick_period();
	int64_t used = read_own_clock(CPU_EXACT);
	_Atomic int64_t *owed = owed_to_kind_of(thread);

	if (used >= 0 && used < BRIEF_PERIODS * period && usage_is_unbroken() &&
	    settings.clock != SAMPLE_CLOCK_USER &&
	    *owed < MOST_OWED_PERIODS * period)
		*owed += used - thread->meter.charged;
}

static int64_t estimate_first_sample(const struct thread *thread)
{
	int64_t period = timers_tick_period();
	_Atomic int64_t *owed = owed_to_kind_of(thread);
	int64_t correction = 0;

	if (thread->start_routine && thread->samples == 0)
		correction = MAX(MIN(*owed / 2, LONGEST_FAIR_GAP * period),
				 -period / 2);
	*owed -= correction;
	return period + correction;
}

static void switch_timer(struct thread *thread, bool is_precise)
{
	thread->meter.is_precise = is_precise;
	meter_start(thread);
	timers_retune(thread);
}

static bool has_slept_since_last_gap(struct thread_meter *meter)
{
	struct rusage usage = { .ru_nvcsw = -1 };
	int64_t before = meter->sleeps_at_last_gap;

	SYS(getrusage, RUSAGE_THREAD, &usage);
	meter->sleeps_at_last_gap = usage.ru_nvcsw;
	return usage.ru_nvcsw < 0 || usage.ru_nvcsw - before > FEW_SLEEPS;
}

COLD static int64_t fair_share_of_gap(struct thread_meter *meter, int64_t gap,
				      const ucontext_t *context)
{
	int64_t ticks = read_own_clock(CPU_TICKS);
	int64_t merged = MAX(ticks - meter->ticks_expected, 0);
	int64_t period = timers_tick_period();

	meter->ticks_expected = ticks;
	/* The signal was blocked, and the ticks fell somewhere else; unless they
	 * all fell in one long system call, which has just ended here. */
	if (merged >= gap / 2)
		return arch_context_follows_work_in_kernel(context) &&
				       settings.clock != SAMPLE_CLOCK_USER ?
			       gap :
			       period;
	/* On a busy core the scheduler may keep a thread from the tick. Unlike
	 * its own sleeps, that has nothing to do with what it is running. */
	return MIN(gap, period * (has_slept_since_last_gap(meter) ?
					  LONGEST_FAIR_GAP :
					  LONGEST_PREEMPTED_GAP));
}

static int64_t measure_tick(struct thread_meter *meter, int64_t elapsed,
			    const siginfo_t *info, const ucontext_t *context)
{
	int64_t period = timers_tick_period();
	bool is_on_time = llabs(elapsed - period) < period / 8;

	meter->ticks_expected += period;
	if (is_on_time && meter->unread_allowance > 0) {
		meter->unread_allowance--;
		meter->accounted += elapsed;
		return elapsed;
	}

	int64_t used = read_used(meter);
	int64_t gap = used - meter->accounted;

	/* Where the clock may not be read, the kernel's count of ticks serves. */
	if (used < 0)
		return period *
		       (info->si_code == SI_TIMER ? info->si_overrun + 1 : 1);
	meter->is_steady = is_on_time && gap > period * 3 / 4;
	meter->unread_allowance =
		meter->is_steady && settings.clock != SAMPLE_CLOCK_USER ?
			UNREAD_SAMPLES :
			0;
	if (gap <= 0)
		return 0;
	meter->accounted = used;
	return gap <= LONGEST_FAIR_GAP * period ?
		       gap :
		       fair_share_of_gap(meter, gap, context);
}

/* Each period of the precise timer that ends in the kernel passes in silence,
 * and is left over for a tick that lands in the kernel to claim. */
static int64_t measure_system_time(struct thread *thread)
{
	struct thread_meter *meter = &thread->meter;
	int64_t system_ticks = read_system_ticks();
	int64_t seen = system_ticks - meter->system_ticks;
	int64_t period = thread->timers.precise_period;

	meter->system_ticks = system_ticks;
	if (seen < settings.tick / 2 || settings.clock == SAMPLE_CLOCK_USER)
		return 0;

	int64_t owed =
		MAX(read_used(meter) - meter->accounted, 0) / period * period;

	meter->accounted += owed;
	/* Ticks in the kernel are few in a thread that is seldom there. */
	return MIN(owed, seen + 2 * LONGEST_FAIR_GAP * timers_tick_period());
}

HOT void meter_weigh_tick(struct thread *thread, const siginfo_t *info,
			  const ucontext_t *context, struct sample *sample)
{
	struct thread_meter *meter = &thread->meter;
	int64_t elapsed = sample->time - meter->last_sample_time;

	meter->last_sample_time = sample->time;
	if (unlikely(meter->is_precise)) {
		if (!precise_is_running(thread))
			switch_timer(thread, false);
		else if (meter->generation != usage_generation)
			meter_start(thread);
		else
			sample->weight = measure_system_time(thread);
	} else if (unlikely(meter->generation != usage_generation)) {
		meter_start(thread);
		sample->flags = SAMPLE_ESTIMATED;
		sample->weight = estimate_first_sample(thread);
	} else {
		sample->weight = measure_tick(meter, elapsed, info, context);
	}
}

HOT void meter_weigh_precise(struct thread *thread, struct sample *sample)
{
	struct thread_meter *meter = &thread->meter;
	int64_t period = thread->timers.precise_period;

	if (!precise_is_running(thread))
		return;
	sample->flags = SAMPLE_PRECISE;
	sample->weight = period;
	if (!meter->is_precise || meter->generation != usage_generation) {
		/* Ticks may have covered some of this first period. */
		if (meter->generation == usage_generation &&
		    settings.clock != SAMPLE_CLOCK_USER)
			sample->weight = MIN(period, read_used(meter) -
							     meter->accounted);
		switch_timer(thread, true);
		return;
	}

	int64_t used = read_used(meter);

	/* The task clock also counts time that a hypervisor takes away. */
	if (used >= 0)
		sample->weight = MAX(MIN(period, used - meter->accounted), 0);
	meter->accounted += sample->weight;
}
