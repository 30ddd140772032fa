/* syscall(), by which programs reach past libc's functions and our wrappers. */
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <unistd.h>

#include "libsampler/base/wrapper.h"
#include "libsampler/control/control.h"
#include "libsampler/control/threads.h"
#include "libsampler/signals/mask.h"
#include "libsampler/wrap/descriptors.h"
#include "libsampler/wrap/exec.h"
#include "libsampler/wrap/sandbox.h"
#include "libsampler/wrap/signals.h"
#include "libsampler/wrap/sleeps.h"

struct call {
	long number;
	long argument[6];
};

/* sigaction as the kernel has it. */
struct kernel_action {
	sighandler_t handler;
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

static long make(const void *argument)
{
	const struct call *call = argument;
	const long *a = call->argument;

	return REAL(syscall)(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static long make_exec(struct call *call, int environment)
{
	struct exec exec =
		exec_prepare((char *const *)call->argument[environment]);

	call->argument[environment] = (long)exec.environment;
	make(call);
	return exec_recover(&exec);
}

static long make_confining(const struct call *call)
{
	sandbox_enter();

	long result = make(call);

	sandbox_leave();
	return result;
}

static long seccomp_mode_of(const struct call *call)
{
	int operation = (int)call->argument[0];

	if (operation == SECCOMP_SET_MODE_FILTER)
		return SECCOMP_MODE_FILTER;
	/* With flags, this is libseccomp asking whether the call exists. */
	return operation == SECCOMP_SET_MODE_STRICT && !(int)call->argument[1] ?
		       SECCOMP_MODE_STRICT :
		       0;
}

static long make_sigaction(const struct call *call)
{
	const struct kernel_action *wanted = (const void *)call->argument[1];
	struct kernel_action *previous = (void *)call->argument[2];
	struct sigaction action = { 0 };

	if (wanted && (int)call->argument[0] == SIGCHLD)
		actions_expect_handler(SIGCHLD, wanted->handler);
	if (!actions_include((int)call->argument[0]))
		return make(call);
	if (wanted) {
		action.sa_handler = wanted->handler;
		action.sa_flags = (int)wanted->flags;
		action.sa_restorer = wanted->restorer;
		*mask_bits(&action.sa_mask) = wanted->mask;
	}
	signals_change_action((int)call->argument[0], wanted ? &action : NULL,
			      &action);
	if (previous)
		*previous = (struct kernel_action){
			action.sa_handler, (unsigned int)action.sa_flags,
			action.sa_restorer, mask_bits_of(&action.sa_mask)
		};
	return 0;
}

static bool is_futex_wait(long operation)
{
	operation &= FUTEX_CMD_MASK;
	return operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
}

WRAPPER(long, syscall,
	(long number, long a, long b, long c, long d, long e, long f))
{
	struct call call = { number, { a, b, c, d, e, f } };
	int feigned;

	switch (number) {
	case SYS_futex:
		if (is_futex_wait((int)b))
			sleeps_announce();
		break;
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
	case SYS_io_uring_enter:
		sleeps_announce();
		break;
	case SYS_io_uring_setup:
		threads_expect_another();
		break;
	case SYS_close:
		if (descriptors_feign_close((int)a, &feigned))
			return feigned;
		break;
	case SYS_close_range:
		return descriptors_close_range(a, b, (int)c);
	case SYS_dup2:
	case SYS_dup3:
		descriptors_make_way((int)b);
		break;
	case SYS_execve:
		return make_exec(&call, 2);
	case SYS_execveat:
		return make_exec(&call, 3);
	case SYS_exit_group:
		control_finish(NULL);
		break;
	case SYS_rt_sigaction:
		return make_sigaction(&call);
	case SYS_setitimer:
		return signals_set_itimer((int)a, (const void *)b, (void *)c);
	case SYS_unshare:
	case SYS_setns:
		return make_confining(&call);
	case SYS_prctl:
		return sandbox_prctl(call.argument, make, &call);
	case SYS_seccomp:
		return sandbox_seccomp(seccomp_mode_of(&call), (const void *)c,
				       make, &call);
	default:
		break;
	}
	return REAL(syscall)(number, a, b, c, d, e, f);
}
