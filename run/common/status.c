#include "run/common/status.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>

int status_of_failed_exec(const char *tool, const char *program)
{
	int cause = errno;

	fprintf(stderr, "%s: cannot run '%s': %s\n", tool, program,
		g_strerror(cause));
	return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
