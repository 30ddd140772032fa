/* A seccomp filter may kill the process for a call that only the library
 * makes. So the library keeps a copy of each filter that the program installs,
 * and runs it on its own calls before making them.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_BASE_SECCOMP_H
#define LIBSAMPLER_BASE_SECCOMP_H

#include <linux/filter.h>

#include "libsampler/base/base.h"

extern atomic_bool seccomp_tracked;

static inline bool seccomp_is_tracked(void)
{
	return load_relaxed(&seccomp_tracked);
}

bool seccomp_allows(long number, const long arguments[6]);

/* Whether one filter, not yet added, would allow a call. */
bool seccomp_filter_allows(const struct sock_fprog *filter, long number,
			   const long arguments[6]);

/* Call it before the kernel gets the filter. NULL stands for one that refuses
 * everything. Returns what seccomp_withdraw() needs if the kernel refuses. */
struct seccomp_copy *seccomp_add(const struct sock_fprog *filter);
void seccomp_withdraw(struct seccomp_copy *copy);

/* Filters outlive exec and our copies do not, so their verdicts on the
 * library's calls are handed on as a set of bits. */
uint64_t seccomp_refusals(void);
void seccomp_inherit(uint64_t refusals);

/* Whether a filter that we have no copy of is in force, as in a container.
 * The library then keeps to commonplace calls. */
bool seccomp_is_opaque(void);

#endif
