/* Threads of the library's own, for work that needs descriptors. Each has a
 * descriptor table to itself, so the program's numbers never shift. libc does
 * not know of them, so malloc keeps its single-threaded speed and they never
 * keep the process alive. They must not call into libc.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_BASE_ASIDE_H
#define LIBSAMPLER_BASE_ASIDE_H

#include <sys/types.h>

#include "libsampler/base/base.h"

struct aside {
	/* The kernel clears it when the thread ends. */
	_Atomic pid_t running;
	pid_t tid;
	void (*function)(void *argument);
	void *argument;
	/* A descriptor of the program's table to keep, or -1. */
	int kept_descriptor;
	/* Stands in for thread-local storage, where a stack guard is read. */
	void *tls[8];
};

/* Set `function`, `argument` and `kept_descriptor` first. Returns 0 or -errno. */
long aside_start(struct aside *aside, void *stack_top);

/* Waits for the function to return. */
void aside_join(struct aside *aside);

/* Also waits until the kernel no longer counts the thread. */
void aside_join_fully(struct aside *aside);

#endif
