/* Opens a file's debug information, and expands only the sections that naming
 * code needs. libdw would expand them all, with zlib, and knows no zstd. */
#ifndef REPORT_SYMBOLS_DWARF_SECTIONS_H
#define REPORT_SYMBOLS_DWARF_SECTIONS_H

#include <elfutils/libdw.h>

#include "report/symbols/elf_file.h"

/* NULL if there is none that can be read. End it before closing `file`. */
Dwarf *sections_open(ElfFile *file);

#endif
