/* What a view or an exporter is given. */
#ifndef REPORT_MODEL_REPORT_H
#define REPORT_MODEL_REPORT_H

#include <stdio.h>

#include "report/model/options.h"
#include "report/model/summary.h"

typedef struct {
	const Profile *profile;
	const Summary *summary;
	/* The --diff files, filtered in the same way; otherwise NULL. */
	const Profile *base;
	const Options *options;
} Report;

/* Writes a whole document. The caller checks `out` for write errors. */
typedef bool Writer(const Report *report, FILE *out, GError **error);

#endif
