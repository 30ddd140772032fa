/* A module's function symbols, sorted by address. */
#ifndef REPORT_SYMBOLS_SYMBOL_TABLE_H
#define REPORT_SYMBOLS_SYMBOL_TABLE_H

#include "report/symbols/eh_frame.h"
#include "report/symbols/locate.h"

typedef struct {
	uint64_t start;
	uint64_t end;
	/* The furthest end of this and all earlier symbols, which may nest. */
	uint64_t reach;
	const char *name;
	/* For a static function, a number for its object file; otherwise 0. */
	uint32_t object;
	uint8_t binding;
	uint8_t type;
	bool sized;
	/* An old version, which new programs cannot link to. */
	bool obsolete;
} Symbol;

typedef struct SymbolTable SymbolTable;

SymbolTable *symbol_table_create(const ModuleFiles *files,
				 const EhFrame *tables);
void symbol_table_destroy(SymbolTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolTable, symbol_table_destroy)

/* Whether static functions have symbols too. */
bool symbol_table_is_full(const SymbolTable *table);

/* A symbol that covers `address`, or NULL; never merely the nearest. */
const Symbol *symbol_table_find(const SymbolTable *table, uint64_t address);

/* The symbol to show for `symbol`: that of the whole function if it is a piece,
 * and of several aliases the one that a programmer would write. `declared`, the
 * name in the debug information or NULL, settles ties. */
const Symbol *symbol_table_best(SymbolTable *table, const Symbol *symbol,
				const char *declared);

/* The IFUNC symbol whose resolver is at `address`, or NULL. */
const Symbol *symbol_table_ifunc(const SymbolTable *table, uint64_t address);

#endif
