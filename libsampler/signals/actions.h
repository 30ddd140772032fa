/* Keeps our handlers installed, whatever the program asks for, while showing
 * the program only what it asked for.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_SIGNALS_ACTIONS_H
#define LIBSAMPLER_SIGNALS_ACTIONS_H

#include <signal.h>

#include "libsampler/base/base.h"

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Installs one of our handlers: that of SIGPROF first, and at most one more. */
bool actions_take_over(int number, signal_handler *handler);

/* Until SIGPROF is taken over, every wrapper just passes its call on. */
bool actions_are_disguised(void);
bool actions_include(int number);

/* Call it before any other signal gets a handler past actions_change(). */
void actions_expect_handler(int number, sighandler_t handler);

/* What the program believes that a signal of ours does. */
struct sigaction actions_believed(int number);

/* sigaction as the program sees it, by way of libc's `change`. */
int actions_change(int (*change)(int, const struct sigaction *,
				 struct sigaction *),
		   int number, const struct sigaction *action,
		   struct sigaction *previous);

/* For SA_RESETHAND; `really` also removes our handler. */
void actions_reset(int number, bool really);

/* The program has an alternate stack with no room for a second signal's frame,
 * so its handlers that run there must really block SIGPROF. */
void actions_protect_small_stacks(void);

/* A new program inherits the mask and what is ignored. These make both really
 * what the program believes them to be, and undo that. */
struct revelation {
	uint64_t mask, ignored;
	bool mask_changed;
};

struct revelation actions_reveal(void);
void actions_conceal(const struct revelation *revelation);

#endif
