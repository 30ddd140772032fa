/* Callbacks that libc runs on threads of its own, past pthread_create. */
#include <mqueue.h>
#include <signal.h>
#include <time.h>

#include "libsampler/base/wrapper.h"
#include "libsampler/control/threads.h"

typedef void callback(union sigval value);

/* The value belongs to the program, so each callback needs a relay of its own. */
#define EACH_RELAY(apply) \
	apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7)
#define DEFINE_RELAY(number)                           \
	static void relay_##number(union sigval value) \
	{                                              \
		threads_adopt_current();               \
		callbacks[number](value);              \
	}
#define NAME_RELAY(number) relay_##number,

static callback *_Atomic callbacks[8];

EACH_RELAY(DEFINE_RELAY)

static struct sigevent *relayed(struct sigevent *event, struct sigevent *copy)
{
	static callback *const relays[] = { EACH_RELAY(NAME_RELAY) };

	if (!event || event->sigev_notify != SIGEV_THREAD)
		return event;
	threads_expect_another();
	for (size_t i = 0; i < ARRAY_SIZE(relays); i++) {
		callback *found = NULL;

		if (atomic_compare_exchange_strong(
			    &callbacks[i], &found,
			    event->sigev_notify_function) ||
		    found == event->sigev_notify_function) {
			*copy = *event;
			copy->sigev_notify_function = relays[i];
			return copy;
		}
	}
	return event;
}

WRAPPER(int, timer_create,
	(clockid_t clock, struct sigevent *event, timer_t *timer))
{
	struct sigevent copy;

	return REAL(timer_create)(clock, relayed(event, &copy), timer);
}

WRAPPER(int, mq_notify, (mqd_t queue, struct sigevent *event))
{
	struct sigevent copy;

	return REAL(mq_notify)(queue, relayed(event, &copy));
}
