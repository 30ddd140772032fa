/* Errors travel as GError, and only main prints them. */
#ifndef REPORT_BASE_ERROR_H
#define REPORT_BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets `*error`, and is false. */
#define fail(error, ...)                                                     \
	(g_set_error(error, g_quark_from_static_string("sampler-report"), 0, \
		     __VA_ARGS__),                                           \
	 false)

#endif
