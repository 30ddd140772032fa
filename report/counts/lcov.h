/* Line counts as an lcov tracefile, for genhtml. */
#ifndef REPORT_COUNTS_LCOV_H
#define REPORT_COUNTS_LCOV_H

#include "report/model/report.h"

Writer lcov_write;

#endif
