/* Reaches the function that one of our wrappers hides. */
#ifndef LIBSAMPLER_BASE_REAL_H
#define LIBSAMPLER_BASE_REAL_H

#include "libsampler/base/base.h"

struct real_function {
	void *_Atomic address;
	const char *name;
	/* Set where libc also has an obsolete function of this name. */
	const char *version;
};

/* At file scope, once for each name that REAL() is used with. */
#define DECLARE_REAL(name) DECLARE_REAL_VERSION(name, NULL)
#define DECLARE_REAL_VERSION(function, wanted)                                 \
	static struct real_function real_##function __attribute__((            \
		section("real_functions"), used, aligned(sizeof(void *)))) = { \
		.name = #function, .version = (wanted)                         \
	}

/* Looked up on first use instead, which spares start-up. Only for functions that
 * are called where the loader's lock may be taken. */
#define DECLARE_REAL_LATE(function) \
	static struct real_function real_##function = { .name = #function }

/* REAL(close)(fd). Signal-safe: once real_resolve_all() has run. */
#define REAL(name) ((__typeof__(&(name)))real_address(&real_##name))

void *real_resolve(struct real_function *function);

static inline void *real_address(struct real_function *function)
{
	void *address = load_relaxed(&function->address);

	return likely(address) ? address : real_resolve(function);
}

/* Looking a name up later would take the loader's lock and clear the
 * program's dlerror(). Signal-safe: no. */
void real_resolve_all(void);

#endif
