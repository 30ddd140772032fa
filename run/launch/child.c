#include "run/launch/child.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libsampler/base/clock.h"
#include "libsampler/setup/run.h"
#include "run/common/status.h"

/* Returns as fork does, with each side's end of a socket between them. */
static pid_t fork_connected(int *socket)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return -1;

	pid_t pid = fork();

	close(ends[pid != 0]);
	*socket = ends[pid == 0];
	return pid;
}

G_NORETURN static void become_program(const Child *child, char **command,
				      char **environment)
{
	char variable[RUN_VARIABLE_SIZE] = "";

	if (recv(child->socket, variable, sizeof(variable) - 1, 0) <= 0)
		_exit(EXIT_OWN_FAILURE);
	if (*variable)
		environ = g_environ_setenv(g_strdupv(environment), RUN_VARIABLE,
					   strchr(variable, '=') + 1, TRUE);
	sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
	execvp(command[0], command);

	int status = status_of_failed_exec("sampler-run", command[0]);

	send(child->socket, "", 1, MSG_NOSIGNAL);
	_exit(status);
}

/* A signal sent to our process group has reached the program already, and looks
 * no different from one sent to us alone. The witness is in the group too, and
 * says whether it got the same signal. */
G_NORETURN static void become_witness(int socket)
{
	const struct timespec at_once = { 0 };
	sigset_t asked;
	int number;

	/* So that killing sampler-run by name passes it by. */
	prctl(PR_SET_NAME, "signal-witness");
	while (recv(socket, &number, sizeof(number), 0) > 0) {
		sigemptyset(&asked);
		sigaddset(&asked, number);
		number = sigtimedwait(&asked, NULL, &at_once);
		send(socket, &number, sizeof(number), MSG_NOSIGNAL);
	}
	_exit(0);
}

static gboolean reached_program_too(const Child *child, int number)
{
	int seen = 0;

	send(child->witness_socket, &number, sizeof(number), MSG_NOSIGNAL);
	recv(child->witness_socket, &seen, sizeof(seen), 0);
	return seen == number && getpgid(child->pid) == getpgrp();
}

gboolean child_fork(Child *child, char **command, char **environment,
		    int also_forwarded, GError **error)
{
	const int awaited[] = { SIGCHLD, SIGTERM, SIGHUP,  SIGINT,
				SIGQUIT, SIGUSR1, SIGUSR2, also_forwarded };

	sigemptyset(&child->awaited);
	for (size_t i = 0; i < G_N_ELEMENTS(awaited) && awaited[i]; i++)
		sigaddset(&child->awaited, awaited[i]);
	sigprocmask(SIG_BLOCK, &child->awaited, &child->original_mask);

	child->witness = fork_connected(&child->witness_socket);
	if (child->witness == 0)
		become_witness(child->witness_socket);
	child->pid = child->witness < 0 ? -1 : fork_connected(&child->socket);
	if (child->pid == 0)
		become_program(child, command, environment);
	if (child->pid < 0)
		g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FORK,
			    "cannot fork: %s", g_strerror(errno));
	/* After the fork, so that the program inherits what we did. */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return child->pid > 0;
}

gboolean child_release(Child *child, const char *variable)
{
	char failed;

	variable = variable ? variable : "";
	send(child->socket, variable, strlen(variable) + 1, MSG_NOSIGNAL);
	return recv(child->socket, &failed, 1, 0) == 0;
}

gboolean child_wait(Child *child, gint64 timeout)
{
	struct timespec patience = timespec_from_ns(timeout);

	while (wait4(child->pid, &child->status, WNOHANG, &child->usage) == 0) {
		int number = sigtimedwait(&child->awaited, NULL,
					  timeout < 0 ? NULL : &patience);

		if (number > 0 && number != SIGCHLD &&
		    !reached_program_too(child, number))
			kill(child->pid, number);
		if (timeout >= 0)
			return FALSE;
	}
	close(child->witness_socket);
	waitpid(child->witness, NULL, 0);
	return TRUE;
}

void child_imitate_end(int status)
{
	sigset_t fatal;

	if (!WIFSIGNALED(status))
		exit(WEXITSTATUS(status));

	int number = WTERMSIG(status);

	/* Our core dump would replace the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, number);
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(number);
	exit(128 + number);
}
