/* Expands compressed debug sections, but only those that naming code needs.
 * libdw would expand them all, one after another, with zlib; and knows no zstd. */
#ifndef REPORT_SYMBOLS_DWARF_SECTIONS_H
#define REPORT_SYMBOLS_DWARF_SECTIONS_H

#include "report/symbols/elf_file.h"

/* Afterwards the other compressed sections, and damaged ones, seem empty. */
void sections_expand(ElfFile *file);

#endif
