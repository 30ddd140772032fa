/* Signal-safe. */
#include "libsampler/signals/actions.h"

#include <string.h>

#include "libsampler/base/seccomp.h"
#include "libsampler/record/stream.h"
#include "libsampler/signals/mask.h"

#define VERSIONS 4

/* libc's own, which sanitizers leave alone. Theirs would delay our handler. */
int __sigaction(int number, const struct sigaction *action,
		struct sigaction *previous);

struct taken_signal {
	int number;
	signal_handler *handler;
	/* A change goes in the next version, so no reader sees half of one. */
	atomic_uint latest, next;
	struct sigaction believed[VERSIONS];
};

static struct taken_signal taken[2];
static atomic_bool has_small_stacks;
/* Of the pair that mask.h disguises, what each handler was asked to block. */
static uint32_t asked_to_block[NSIG];
static _Atomic uint64_t disguised_handlers;

static struct taken_signal *find_taken(int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		if (taken[i].handler && taken[i].number == number)
			return &taken[i];
	return NULL;
}

bool actions_are_disguised(void)
{
	return taken[0].handler != NULL;
}

bool actions_include(int number)
{
	return find_taken(number) != NULL;
}

static bool is_function(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Our own calls, unlike the program's, must be ones that its filter allows. */
static int change_really(int number, const struct sigaction *action,
			 struct sigaction *previous)
{
	int saved_errno = errno;
	int result =
		seccomp_allows(SYS_rt_sigaction, (const long[6]){ number }) ?
			__sigaction(number, action, previous) :
			-1;

	errno = saved_errno;
	return result;
}

static int install(const struct taken_signal *signal,
		   struct sigaction *previous)
{
	const struct sigaction *believed = &signal->believed[signal->latest];
	struct sigaction ours = { .sa_sigaction = signal->handler,
				  .sa_flags = SA_SIGINFO | SA_ONSTACK };

	/* Our signals never find a call to interrupt, but the program's may. */
	if (signal->number != SIGPROF || !is_function(believed) ||
	    believed->sa_flags & SA_RESTART)
		ours.sa_flags |= SA_RESTART;
	/* sigfillset would leave out the signal that cancels threads. */
	*mask_bits(&ours.sa_mask) = sys_signals_to_block;
	return change_really(signal->number, &ours, previous);
}

static void believe(struct taken_signal *signal, const struct sigaction *action)
{
	unsigned int version = ++signal->next % VERSIONS;

	signal->believed[version] = *action;
	*mask_bits(&signal->believed[version].sa_mask) &=
		~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
	signal->latest = version;
	install(signal, NULL);
}

bool actions_take_over(int number, signal_handler *handler)
{
	struct taken_signal *signal = &taken[actions_are_disguised()];
	struct sigaction on_child;

	if (change_really(SIGCHLD, NULL, &on_child) == 0 &&
	    !is_function(&on_child))
		sys_signals_to_block = ~SIGNAL_BIT(SIGCHLD);
	signal->number = number;
	signal->handler = handler;
	if (install(signal, &signal->believed[0]) != 0)
		signal->handler = NULL;
	return signal->handler != NULL;
}

void actions_expect_handler(int number, sighandler_t handler)
{
	if (number != SIGCHLD || handler == SIG_DFL || handler == SIG_IGN ||
	    !stream_is_ours() ||
	    atomic_exchange(&sys_signals_to_block, UINT64_MAX) == UINT64_MAX)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(taken) && taken[i].handler; i++)
		install(&taken[i], NULL);
}

struct sigaction actions_believed(int number)
{
	const struct taken_signal *signal = find_taken(number);

	return signal->believed[signal->latest];
}

void actions_reset(int number, bool really)
{
	const struct sigaction standard = { .sa_handler = SIG_DFL };
	struct taken_signal *signal = find_taken(number);

	if (signal)
		believe(signal, &standard);
	if (really)
		change_really(number, &standard, NULL);
}

static void disguise_mask(int number, struct sigaction *action)
{
	uint64_t *mask = mask_bits(&action->sa_mask);

	if (!(disguised_handlers & SIGNAL_BIT(number)))
		asked_to_block[number] = *mask & MASK_PAIR;
	disguised_handlers |= SIGNAL_BIT(number);
	if (action->sa_flags & SA_ONSTACK && has_small_stacks)
		*mask |= MASK_SIGPROF;
	else
		*mask = mask_disguise(*mask);
}

static int change_other(int (*change)(int, const struct sigaction *,
				      struct sigaction *),
			int number, const struct sigaction *action,
			struct sigaction *previous)
{
	bool was_disguised = disguised_handlers & SIGNAL_BIT(number);
	uint64_t asked_before = asked_to_block[number];
	struct sigaction disguised;

	/* A child of vfork, which shares our memory, installs no handlers. */
	if (action && is_function(action)) {
		actions_expect_handler(number, action->sa_handler);
		disguised = *action;
		disguised_handlers &= ~SIGNAL_BIT(number);
		disguise_mask(number, &disguised);
		action = &disguised;
	}

	int result = change(number, action, previous);

	if (result == 0 && previous && was_disguised && is_function(previous) &&
	    mask_bits_of(&previous->sa_mask) & MASK_PAIR) {
		*mask_bits(&previous->sa_mask) &= ~MASK_PAIR;
		*mask_bits(&previous->sa_mask) |= asked_before;
	}
	return result;
}

int actions_change(int (*change)(int, const struct sigaction *,
				 struct sigaction *),
		   int number, const struct sigaction *action,
		   struct sigaction *previous)
{
	struct taken_signal *signal = find_taken(number);

	if (!actions_are_disguised() || number < 1 || number >= NSIG)
		return change(number, action, previous);
	if (!signal)
		return change_other(change, number, action, previous);

	struct sigaction before = actions_believed(number);

	if (stream_is_ours()) {
		if (action)
			believe(signal, action);
	} else {
		/* This child has no timers, and may have what it asks for. */
		struct sigaction real = before;

		change_really(number, action, &real);
		if (real.sa_sigaction != signal->handler)
			before = real;
	}
	if (previous)
		*previous = before;
	return 0;
}

void actions_protect_small_stacks(void)
{
	if (atomic_exchange(&has_small_stacks, true))
		return;
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (find_taken(number) ||
		    change_really(number, NULL, &action) != 0 ||
		    !is_function(&action) || !(action.sa_flags & SA_ONSTACK))
			continue;
		disguise_mask(number, &action);
		change_really(number, &action, NULL);
	}
}

struct revelation actions_reveal(void)
{
	struct revelation revelation = { 0 };

	if (!actions_are_disguised())
		return revelation;
	for (size_t i = 0; i < ARRAY_SIZE(taken) && taken[i].handler; i++) {
		struct sigaction believed = actions_believed(taken[i].number);
		struct sigaction real;

		if (believed.sa_handler == SIG_IGN &&
		    change_really(taken[i].number, NULL, &real) == 0 &&
		    real.sa_sigaction == taken[i].handler &&
		    change_really(taken[i].number, &believed, NULL) == 0)
			revelation.ignored |= SIGNAL_BIT(taken[i].number);
	}
	revelation.mask = sys_mask_signals(SIG_BLOCK, 0);
	revelation.mask_changed =
		mask_believed(revelation.mask) != revelation.mask;
	if (revelation.mask_changed)
		sys_mask_signals(SIG_SETMASK, mask_believed(revelation.mask));
	return revelation;
}

void actions_conceal(const struct revelation *revelation)
{
	for (size_t i = 0; i < ARRAY_SIZE(taken) && taken[i].handler; i++)
		if (revelation->ignored & SIGNAL_BIT(taken[i].number))
			install(&taken[i], NULL);
	if (revelation->mask_changed)
		sys_mask_signals(SIG_SETMASK, revelation->mask);
}
