/* Brackets a call by which the program confines itself. */
#ifndef LIBSAMPLER_WRAP_SANDBOX_H
#define LIBSAMPLER_WRAP_SANDBOX_H

#include "libsampler/base/seccomp.h"

/* No aside thread may be left with the old privileges, and the kernel refuses
 * some of these calls to a process with a second thread. */
void sandbox_enter(void);
void sandbox_leave(void);

/* Whether these arguments, with a SECCOMP_MODE, may install a filter. */
bool sandbox_is_filter_call(long mode, const void *filter);

/* Entering and leaving for such a call; a NULL filter means strict mode. */
struct seccomp_copy *sandbox_enter_filter(const struct sock_fprog *filter);
void sandbox_leave_filter(struct seccomp_copy *copy, bool was_installed);

#endif
