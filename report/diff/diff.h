/* The --diff view and its gate. Both need Report.base. */
#ifndef REPORT_DIFF_DIFF_H
#define REPORT_DIFF_DIFF_H

#include "report/diff/comparison.h"
#include "report/text/table.h"

/* The functions, largest change in self weight first. */
TableMaker diff_table;

/* Judges --fail-above. Sets `*verdict` to NULL if the profile passes, and
 * otherwise to a sentence that the caller frees. */
bool diff_gate(const Report *report, char **verdict, GError **error);

/* The change in the total, as one sentence, and as its last part: "+3.0%, within
 * the noise of 10.0%". The caller frees them. */
char *diff_describe(const Comparison *comparison);
char *diff_describe_growth(const Change *total);

#endif
