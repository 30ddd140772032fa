/* The profile in other tools' formats, and as a picture. Each is a Writer. */
#ifndef REPORT_EXPORT_EXPORT_H
#define REPORT_EXPORT_EXPORT_H

#include "report/model/report.h"

/* pprof's profile.proto, gzipped. */
bool pprof_write(const Report *report, FILE *out, GError **error);

/* For KCachegrind and callgrind_annotate. */
bool callgrind_write(const Report *report, FILE *out, GError **error);

/* The Gecko format of the Firefox Profiler. */
bool firefox_write(const Report *report, FILE *out, GError **error);

/* A static flame graph; with a base, in red and blue. */
bool svg_write(const Report *report, FILE *out, GError **error);

#endif
