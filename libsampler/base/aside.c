/* Signal-safe. */
#include "libsampler/base/aside.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/resource.h>
#include <time.h>

#include "libsampler/arch/arch.h"
#include "libsampler/base/seccomp.h"
#include "libsampler/base/sys.h"

static void close_all_but(int kept)
{
	enum { MOST_TO_TRY = 1 << 16 };
	struct rlimit limit = { 0 };

	if (!seccomp_is_opaque() && SYS(close_range, kept + 1, ~0u) == 0) {
		if (kept > 0)
			SYS(close_range, 0, kept - 1);
		return;
	}
	SYS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
	for (int fd = 0; (rlim_t)fd < MIN(limit.rlim_cur, MOST_TO_TRY); fd++)
		if (fd != kept)
			SYS(close, fd);
}

static void aside_main(void *argument)
{
	struct aside *aside = argument;

	/* Our copy of a pipe's end would keep its reader from seeing EOF. */
	close_all_but(aside->kept_descriptor);
	aside->function(aside->argument);
}

long aside_start(struct aside *aside, void *stack_top)
{
	const long flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD |
			   CLONE_SETTLS | CLONE_PARENT_SETTID |
			   CLONE_CHILD_CLEARTID;

	if (!seccomp_allows(SYS_clone, (const long[6]){ flags }) ||
	    !seccomp_allows(SYS_close, (const long[6]){ 0 }) ||
	    !seccomp_allows(SYS_exit, (const long[6]){ 0 }))
		return -EPERM;

	/* The new thread inherits this mask, and so never takes a signal. */
	uint64_t mask = sys_mask_signals(SIG_BLOCK, UINT64_MAX);

	aside->tls[0] = aside->tls;

	long tid = arch_clone(flags, stack_top, &aside->running, aside->tls,
			      aside_main, aside);

	sys_mask_signals(SIG_SETMASK, mask);
	aside->tid = (pid_t)MAX(tid, 0);
	return MIN(tid, 0);
}

void aside_join(struct aside *aside)
{
	struct timespec patience = { .tv_sec = 1 };
	pid_t tid;

	for (int round = 0; (tid = aside->running) != 0;)
		if (SYS(futex, &aside->running, FUTEX_WAIT, tid, &patience) ==
			    -ETIMEDOUT ||
		    (aside->running && !sys_wait_a_little(&round)))
			return;
}

void aside_join_fully(struct aside *aside)
{
	aside_join(aside);
	for (int round = 0; aside->tid &&
			    SYS(tgkill, SYS(getpid), aside->tid, 0) == 0 &&
			    sys_wait_a_little(&round);)
		continue;
	aside->tid = 0;
}
