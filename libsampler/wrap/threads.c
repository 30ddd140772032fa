/* Thread creation. */
#include "libsampler/control/threads.h"

#include <threads.h>

#include "libsampler/base/wrapper.h"
#include "libsampler/control/library.h"

WRAPPER(int, pthread_create,
	(pthread_t * handle, const pthread_attr_t *attributes,
	 void *(*routine)(void *), void *argument))
{
	library_start();

	struct thread *thread = threads_prepare(attributes, routine, argument);

	if (!thread)
		return REAL(pthread_create)(handle, attributes, routine,
					    argument);

	int result =
		REAL(pthread_create)(handle, attributes, threads_main, thread);

	if (result != 0)
		thread_release(thread);
	return result;
}

/* The two kinds of start routine return their results in the same register. */
#define RETYPED(type, function) ((type)(void (*)(void))(function))

WRAPPER(int, thrd_create,
	(thrd_t * handle, thrd_start_t routine, void *argument))
{
	library_start();

	struct thread *thread = threads_prepare(
		NULL, RETYPED(void *(*)(void *), routine), argument);

	if (!thread)
		return REAL(thrd_create)(handle, routine, argument);

	int result = REAL(thrd_create)(
		handle, RETYPED(thrd_start_t, threads_main), thread);

	if (result != thrd_success)
		thread_release(thread);
	return result;
}
