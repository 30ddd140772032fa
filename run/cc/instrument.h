/* Adds line counters to a compiler's assembly; see sampler_lines.h.
 *
 * Code is cut into runs that are entered only at the top and left only at the
 * bottom. A call ends a run, since it may never return. Each run where a line's
 * code begins gets a counter. */
#ifndef RUN_CC_INSTRUMENT_H
#define RUN_CC_INSTRUMENT_H

#include <glib.h>

/* NULL if there is nothing to count, as in assembly written by hand. */
GString *instrument_lines(const char *text);

#endif
