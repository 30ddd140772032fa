/* Runs the program as a child, and stands in for it towards whoever sends us
 * signals or waits for us. */
#ifndef RUN_LAUNCH_CHILD_H
#define RUN_LAUNCH_CHILD_H

#include <glib.h>
#include <signal.h>
#include <sys/resource.h>

typedef struct {
	pid_t pid, witness;
	int socket, witness_socket;
	sigset_t awaited, original_mask;
	int status;
	struct rusage usage;
} Child;

/* Forks, so that the pid is known, but holds the program back. It will get
 * `environment`. */
gboolean child_fork(Child *child, char **command, char **environment,
		    int also_forwarded, GError **error);

/* Lets it go, with one more "NAME=value". With NULL it gets our own environment
 * instead. Returns false if the exec failed, which the child has explained. */
gboolean child_release(Child *child, const char *variable);

/* Forwards signals until the program ends, or returns false after `timeout` ns
 * (negative: never). */
gboolean child_wait(Child *child, gint64 timeout);

/* Ends so that our parent sees this wait status. */
G_NORETURN void child_imitate_end(int status);

#endif
