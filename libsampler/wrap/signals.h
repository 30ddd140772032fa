/* sigaction and setitimer, as the program sees them. */
#ifndef LIBSAMPLER_WRAP_SIGNALS_H
#define LIBSAMPLER_WRAP_SIGNALS_H

#include <signal.h>
#include <sys/time.h>

int signals_change_action(int number, const struct sigaction *action,
			  struct sigaction *previous);
int signals_set_itimer(int which, const struct itimerval *value,
		       struct itimerval *previous);

#endif
