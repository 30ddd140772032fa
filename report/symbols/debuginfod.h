/* Downloads files from the servers in DEBUGINFOD_URLS. Nothing else here uses
 * the network: libdwfl, which would do so unasked, is never called. */
#ifndef REPORT_SYMBOLS_DEBUGINFOD_H
#define REPORT_SYMBOLS_DEBUGINFOD_H

#include "report/symbols/elf_file.h"

/* `kind` is "debuginfo" or "executable". NULL if it cannot be had. */
ElfFile *debuginfod_fetch(const char *kind, const uint8_t *build_id,
			  size_t size);

#endif
