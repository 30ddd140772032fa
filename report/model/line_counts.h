/* From the counts at addresses to those of source lines. */
#ifndef REPORT_MODEL_LINE_COUNTS_H
#define REPORT_MODEL_LINE_COUNTS_H

#include "report/model/profile.h"

/* Fills in `line_counts` from `blocks`. Call it once, after the filters. */
void line_counts_derive(Profile *profile);

#endif
