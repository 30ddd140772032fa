/* Names generated code from /tmp/perf-PID.map, which JIT compilers write. */
#ifndef REPORT_SYMBOLS_PERF_MAP_H
#define REPORT_SYMBOLS_PERF_MAP_H

#include "report/symbols/addresses.h"
#include "report/symbols/module.h"

/* Fills in a frame for each of `addresses`. */
SymbolStatus perf_map_resolve(SymbolModule *module, Addresses addresses,
			      const SymbolFrame **frames);

#endif
