/* The report as one page that needs nothing else. The page is in page/, and
 * page/profile.js reads the data that this adds to it. */
#ifndef REPORT_HTML_HTML_H
#define REPORT_HTML_HTML_H

#include "report/model/report.h"

/* With a base, the page shows the comparison. */
Writer html_write;

#endif
