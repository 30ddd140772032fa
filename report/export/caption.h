/* Words that head an export. */
#ifndef REPORT_EXPORT_CAPTION_H
#define REPORT_EXPORT_CAPTION_H

#include "report/model/report.h"

/* What the weights measure, such as "CPU time". */
const char *measure_name(const Profile *profile);

#endif
