/* The command line, parsed and checked. */
#ifndef REPORT_CLI_REQUEST_H
#define REPORT_CLI_REQUEST_H

#include "report/cli/catalog.h"
#include "report/read/load.h"

typedef struct {
	Options options;
	/* NULL until chosen, if the user named none. */
	const View *view;
	const Format *format;
	bool has_clock;
	enum sample_clock clock;
	gboolean pack;
	gboolean help;
	gboolean version;
} Request;

/* Strings in the request point into `argv`. */
Request *request_parse(int argc, char **argv, GError **error);
void request_destroy(Request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_destroy)

void request_write_help(FILE *out);

#endif
