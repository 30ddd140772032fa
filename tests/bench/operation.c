/* Prints the microseconds that one operation takes: the median of several
 * rounds.
 *
 *     operation NAME [COMMAND...] */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fixtures/work.h"

#define ROUNDS 9
#define ROUND_SECONDS 0.05

static char **command;
static int zeros;
static sem_t semaphore;

static void *do_nothing(void *unused)
{
	return unused;
}

static void ignore_signal(int number)
{
	(void)number;
}

static void start_thread(void)
{
	pthread_t thread;

	require(pthread_create(&thread, NULL, do_nothing, NULL) == 0);
	pthread_join(thread, NULL);
}

static void fork_child(void)
{
	pid_t child = fork();

	if (child == 0 && *command)
		execv(*command, command);
	if (child == 0)
		_exit(0);
	require(waitpid(child, NULL, 0) == child);
}

/* The command starts with the variables to give it. */
static void start_command(void)
{
	char *environment[8] = { 0 };
	char **rest = command;
	pid_t child;

	for (int i = 0; i < 7 && strchr(*rest, '='); i++)
		environment[i] = *rest++;
	require(posix_spawn(&child, *rest, NULL, NULL, rest, environment) == 0);
	require(waitpid(child, NULL, 0) == child);
}

static void take_signal(void)
{
	raise(SIGUSR1);
}

static void read_byte(void)
{
	char byte;

	require(read(zeros, &byte, 1) == 1);
}

static void read_clock(void)
{
	seconds_by(CLOCK_MONOTONIC);
}

static void change_mask(void)
{
	sigset_t set;

	sigfillset(&set);
	pthread_sigmask(SIG_SETMASK, &set, NULL);
}

static void open_and_close(void)
{
	close(dup(zeros));
}

static void pass_semaphore(void)
{
	sem_post(&semaphore);
	sem_wait(&semaphore);
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double time_operation(void (*run)(void), int batch)
{
	double times[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		double start = seconds_by(CLOCK_MONOTONIC), taken;
		long count = 0;

		do {
			for (int i = 0; i < batch; i++, count++)
				run();
		} while ((taken = seconds_by(CLOCK_MONOTONIC) - start) <
			 ROUND_SECONDS);
		times[round] = taken / (double)count;
	}
	qsort(times, ROUNDS, sizeof(*times), compare);
	return times[ROUNDS / 2];
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
		int batch;
	} operations[] = {
		{ "thread", start_thread, 10 },
		{ "fork", fork_child, 1 },
		{ "start", start_command, 1 },
		{ "signal", take_signal, 100 },
		{ "read", read_byte, 1000 },
		{ "clock", read_clock, 10000 },
		{ "sigmask", change_mask, 1000 },
		{ "close", open_and_close, 1000 },
		{ "semaphore", pass_semaphore, 1000 },
	};

	require(count >= 2);
	command = arguments + 2;
	zeros = open("/dev/zero", O_RDONLY);
	sem_init(&semaphore, 0, 0);
	signal(SIGUSR1, ignore_signal);
	for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++)
		if (strcmp(arguments[1], operations[i].name) == 0)
			printf("%f\n",
			       1e6 * time_operation(operations[i].run,
						    operations[i].batch));
	return 0;
}
