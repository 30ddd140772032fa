#include "report/symbols/binary.h"

#include <dwarf.h>

#include "report/symbols/dwarf/scopes.h"
#include "report/symbols/naming.h"

/* One unit of debug information, and the wanted addresses that it covers. */
typedef struct {
	Namer *namer;
	LineTable *lines;
	int language;
	Addresses addresses;
	/* Where the symbol around each address starts; found when first needed. */
	uint64_t *starts;
	LineRow *start_rows;
} Unit;

static SymbolFrame frame_at_row(Unit *unit, LineRow row)
{
	SymbolFrame frame = { 0 };

	if (row.line)
		frame.source = line_table_source(unit->lines, row.file,
						 unit->namer->module);
	frame.line = frame.source ? row.line : 0;
	return frame;
}

/* Assembly and OCaml code has lines but no declarations. The line of a
 * function's first instruction stands in for one. */
static SymbolFrame symbol_start(Unit *unit, size_t index)
{
	size_t count = unit->addresses.count;

	if (!unit->starts) {
		unit->starts = g_new(uint64_t, count);
		unit->start_rows = g_new0(LineRow, count);
		for (size_t i = 0; i < count; i++) {
			uint64_t address = unit->addresses.at[i];
			const Symbol *symbol = symbol_table_find(
				unit->namer->symbols, address);

			unit->starts[i] = MAX(symbol ? symbol->start : address,
					      i ? unit->starts[i - 1] : 0);
		}
		line_table_find(unit->lines, (Addresses){ unit->starts, count },
				unit->start_rows);
	}
	return frame_at_row(unit, unit->start_rows[index]);
}

static const SymbolFunction *real_function(Unit *unit, Scope *scope,
					   size_t index)
{
	uint64_t address = unit->addresses.at[index];

	if (scope && !scope->function)
		scope->function = name_subprogram(unit->namer, &scope->die,
						  unit->language, address);
	if (scope && scope->function)
		return scope->function;

	SymbolFrame start = symbol_start(unit, index);

	return name_undeclared(unit->namer, address, unit->language, &start);
}

/* When gcc splits a function and inlines the ".part" back, it records a call
 * from the function to itself, made where it is declared. */
static bool is_own_part(Scope *scope)
{
	Dwarf_Die *die = &scope->die;
	uint64_t column = die_number(die, DW_AT_call_column);

	return scope->call->function == scope->function && column &&
	       scope->call->line == scope->function->line &&
	       column == die_number(die, DW_AT_decl_column);
}

/* Completes `frame`, which holds a line in `scope`, and those outside it. */
static const SymbolFrame *frame_in_scope(Unit *unit, Scope *scope, size_t index,
					 SymbolFrame frame)
{
	Namer *namer = unit->namer;

	if (!scope || !scope->outer) {
		frame.function = real_function(unit, scope, index);
		return module_frame(namer->module, &frame);
	}
	if (!scope->function) {
		SymbolFrame call = { .line = die_number(&scope->die,
							DW_AT_call_line) };

		if (call.line)
			call.source = debug_info_source(
				namer->debug, &scope->die, DW_AT_call_file);
		call.line = call.source ? call.line : 0;
		scope->call = frame_in_scope(unit, scope->outer, index, call);
		scope->function = name_inlined(namer, &scope->die,
					       unit->language, frame.source);
		if (is_own_part(scope))
			scope->call = scope->call->outer;
	}
	frame.function = scope->function;
	frame.outer = scope->call;
	return module_frame(namer->module, &frame);
}

/* `members` holds the indexes of the unit's addresses among `all`. */
static void resolve_unit(Namer *namer, Dwarf_Die *die, const GArray *members,
			 Addresses all, const SymbolFrame **frames)
{
	size_t count = members->len;
	g_autofree uint64_t *addresses = g_new(uint64_t, count);
	g_autofree LineRow *rows = g_new0(LineRow, count);
	g_autofree Scope **scopes = g_new0(Scope *, count);
	Unit unit = {
		.namer = namer,
		.lines = debug_info_lines(namer->debug, die->cu),
		.addresses = { addresses, count },
	};
	Dwarf_Die full = debug_info_full_unit(namer->debug, *die);

	for (size_t i = 0; i < count; i++)
		addresses[i] = all.at[g_array_index(members, size_t, i)];
	unit.language = dwarf_srclang(&full);
	line_table_find(unit.lines, unit.addresses, rows);

	GPtrArray *owned = scopes_find(&full, unit.addresses, scopes);

	for (size_t i = 0; i < count; i++)
		frames[g_array_index(members, size_t, i)] = frame_in_scope(
			&unit, scopes[i], i, frame_at_row(&unit, rows[i]));
	g_ptr_array_unref(owned);
	g_free(unit.starts);
	g_free(unit.start_rows);
}

/* Returns whether the debug information covers any address. */
static bool resolve_units(Namer *namer, Addresses addresses,
			  const SymbolFrame **frames)
{
	g_autofree Dwarf_Off *units = g_new0(Dwarf_Off, addresses.count);
	g_autoptr(GHashTable) members_of =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
				      (GDestroyNotify)g_array_unref);
	GHashTableIter each;
	Dwarf_Off *offset;
	GArray *members;
	Dwarf_Die die;

	scopes_find_units(namer->debug->dwarf, addresses, units);
	for (size_t i = 0; i < addresses.count; i++) {
		if (!units[i])
			continue;
		members = g_hash_table_lookup(members_of, &units[i]);
		if (!members) {
			members = g_array_new(FALSE, FALSE, sizeof(size_t));
			g_hash_table_insert(members_of, &units[i], members);
		}
		g_array_append_val(members, i);
	}
	g_hash_table_iter_init(&each, members_of);
	while (g_hash_table_iter_next(&each, (void **)&offset,
				      (void **)&members))
		if (dwarf_offdie(namer->debug->dwarf, *offset, &die))
			resolve_unit(namer, &die, members, addresses, frames);
	return g_hash_table_size(members_of) > 0;
}

SymbolStatus binary_resolve(SymbolModule *module, const SymbolOptions *options,
			    Addresses addresses, const SymbolFrame **frames)
{
	g_auto(ModuleFiles) files = locate_module(module, options);
	const ElfFile *any = files.code ?: files.debug ?: files.symbols;
	EhFrame tables = eh_frame_of(files.code);
	g_autoptr(SymbolTable) symbols = symbol_table_create(&files, &tables);
	g_autoptr(Plt) plt = plt_create(files.code, symbols);
	g_autoptr(DebugInfo) debug = debug_info_open(
		module, options->names_only ? NULL : files.debug, options);
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	Namer namer = { module, tables, symbols, plt, debug, known };

	module->built_ns = any ? any->mtime_ns : 0;

	bool has_lines = debug && resolve_units(&namer, addresses, frames);

	for (size_t i = 0; i < addresses.count; i++) {
		if (frames[i])
			continue;

		SymbolFrame frame = { .function = name_address(
					      &namer, addresses.at[i]) };

		frames[i] = module_frame(module, &frame);
	}
	if (!any)
		return files.mismatch ? SYMBOLS_MISMATCH : SYMBOLS_MISSING;
	/* Nothing that a user could install would improve on the vDSO. */
	if (has_lines || module->binary.flags & MODULE_VDSO)
		return SYMBOLS_OK;
	if (!files.symbols)
		return SYMBOLS_NO_SYMBOLS;
	return options->names_only ? SYMBOLS_OK : SYMBOLS_NO_DEBUG_INFO;
}
