/* As DECLARE_REAL, but looked up on first use, which spares start-up. Only for
 * functions that are called where the loader's lock may be taken. */
#ifndef LIBSAMPLER_BASE_REAL_LATE_H
#define LIBSAMPLER_BASE_REAL_LATE_H

#include "libsampler/base/real.h"

#define DECLARE_REAL_LATE(function) \
	static struct real_function real_##function = { .name = #function }

#endif
