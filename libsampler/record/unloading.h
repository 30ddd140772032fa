/* Follows calls of dlclose(), and tells the extensions of each step.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_RECORD_UNLOADING_H
#define LIBSAMPLER_RECORD_UNLOADING_H

#include "libsampler/base/real.h"

/* As DECLARE_REAL, but looked up on first use, which spares start-up. Only for
 * functions that are called where the loader may be. */
#define DECLARE_REAL_LATE(function) \
	static struct real_function real_##function = { .name = #function }

void unloading_begin(void);
/* Does nothing outside dlclose(): at exit, modules stay in memory. */
void unloading_finalized(const void *module);
void unloading_end(void);

/* Whether another thread might unmap a module at any moment. */
bool unloading_is_elsewhere(void);

#endif
