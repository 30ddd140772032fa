/* Finds what PLT stubs call. No symbol table names them. */
#ifndef REPORT_SYMBOLS_PLT_H
#define REPORT_SYMBOLS_PLT_H

#include "report/symbols/symbol_table.h"

typedef struct Plt Plt;

/* `code` may be NULL. */
Plt *plt_create(const ElfFile *code, const SymbolTable *symbols);
void plt_destroy(Plt *plt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plt, plt_destroy)

/* Whether `address` is in a stub. If so, gives the stub's start and the linkage
 * name of its target, which is NULL if unknown. */
bool plt_find(Plt *plt, uint64_t address, uint64_t *start, const char **target);

#endif
