/* Where the report goes. A file is replaced only by a whole report, and never
 * if the report is made from it. */
#ifndef REPORT_CLI_OUTPUT_H
#define REPORT_CLI_OUTPUT_H

#include "report/model/report.h"

typedef struct {
	FILE *file;
	/* Private. */
	const char *path;
	char *temporary;
} Output;

/* Refuses a path that is a recording, or one of the report's inputs, binaries
 * or sources. */
bool output_check(const char *path, const Report *report, GError **error);

/* A NULL path is standard output. */
Output *output_open(const char *path, GError **error);

/* Fails if any write did. */
bool output_commit(Output *output, GError **error);

/* Without a commit, this discards a file that was to be replaced. */
void output_destroy(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_destroy)

#endif
