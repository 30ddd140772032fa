/* Makes a samples file stand alone. */
#ifndef REPORT_PACK_PACK_H
#define REPORT_PACK_PACK_H

#include "report/symbols/symbols.h"

/* Appends the names and lines of the addresses that the file refers to and does
 * not describe yet. Nothing that is in the file is changed, and a program may
 * be appending to it meanwhile. */
bool pack_file(const char *path, const SymbolOptions *options, GError **error);

#endif
