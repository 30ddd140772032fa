/* Resolves addresses from a module's ELF files. */
#ifndef REPORT_SYMBOLS_BINARY_H
#define REPORT_SYMBOLS_BINARY_H

#include "report/symbols/addresses.h"
#include "report/symbols/module.h"

/* Fills in a frame for each of `addresses`; `frames` starts out all NULL. */
SymbolStatus binary_resolve(SymbolModule *module, const SymbolOptions *options,
			    Addresses addresses, const SymbolFrame **frames);

#endif
