/* Signal-safe. */
#include "libsampler/control/control.h"

#include "libsampler/base/clock.h"
#include "libsampler/record/stream.h"
#include "libsampler/setup/settings.h"
#include "libsampler/timing/observer.h"
#include "libsampler/timing/pace.h"
#include "libsampler/timing/precise.h"
#include "libsampler/timing/timers.h"

enum request { START, STOP, TOGGLE, RESET, FLUSH, FLUSH_AS_ENDED, FINISH };

static void carry_out(enum request request)
{
	switch (request) {
	case START:
	case STOP:
		usage_set_stopped(request == STOP);
		break;
	case TOGGLE:
		usage_set_stopped(!usage_is_stopped());
		/* Whoever sent the signal will want to read the file. */
		stream_flush(PROCESS_RUNNING);
		break;
	case RESET:
		stream_reset();
		break;
	case FLUSH:
		stream_flush(PROCESS_RUNNING);
		break;
	default:
		stream_flush(PROCESS_EXITED);
		if (request == FINISH)
			stream_close();
	}
}

static void serve(void *argument)
{
	enum request request = *(enum request *)argument;
	struct thread *thread = thread_current;

	if (!stream_is_open() || !stream_is_ours())
		return;
	observer_settle();
	if (thread && request >= FLUSH)
		stream_add_thread(thread, false);
	if (!stream_lock())
		return;
	carry_out(request);
	stream_unlock();
	if (thread && request == START && precise_is_wanted())
		pace_review(thread, clock_now());
}

static void submit(enum request request)
{
	thread_work_undisturbed(serve, &request);
}

void control_start(void)
{
	if (usage_is_stopped())
		submit(START);
}

void control_stop(void)
{
	if (!usage_is_stopped())
		submit(STOP);
}

void control_reset(void)
{
	submit(RESET);
}

void control_flush(void)
{
	submit(FLUSH);
}

void control_flush_as_ended(void)
{
	submit(FLUSH_AS_ENDED);
}

bool control_is_running(void)
{
	return stream_is_open() && !usage_is_stopped();
}

int64_t control_period(void)
{
	if (!stream_is_open())
		return 0;
	return precise_is_wanted() && thread_current &&
			       precise_is_possible(thread_current) ?
		       settings.period :
		       timers_tick_period();
}

void control_toggle(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	submit(TOGGLE);
}

void control_finish(const char *note)
{
	if (!stream_is_open())
		return;
	if (note)
		stream_add_note(note);
	submit(FINISH);
}
