/* Brackets a call by which the program confines itself. */
#ifndef LIBSAMPLER_WRAP_SANDBOX_H
#define LIBSAMPLER_WRAP_SANDBOX_H

#include <linux/filter.h>

/* No aside thread may be left with the old privileges, and the kernel refuses
 * some of these calls to a process with a second thread. */
void sandbox_enter(void);
void sandbox_leave(void);

/* Returns make(call), which asks for a SECCOMP_MODE, if `mode` is one, and is
 * negative if the kernel refuses. */
long sandbox_install(long mode, const struct sock_fprog *filter,
		     long (*make)(const void *call), const void *call);

#endif
