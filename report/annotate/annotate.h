/* --annotate: source files with time and counts beside their lines. */
#ifndef REPORT_ANNOTATE_ANNOTATE_H
#define REPORT_ANNOTATE_ANNOTATE_H

#include "report/text/table.h"

/* Whether the figures go in comments, in which case there is no header. */
bool annotate_uses_comments(const Report *report);

Writer annotate_write;

/* For JSON and CSV: the lines that have figures, with their text. */
TableMaker annotate_table;

#endif
