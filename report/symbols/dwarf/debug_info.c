#include "report/symbols/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "report/symbols/dwarf/sections.h"
#include "report/symbols/locate.h"

static LineSections line_sections_of(const ElfFile *file)
{
	return (LineSections){
		.line = section_contents(section_debug(file->elf, "line")),
		.line_str =
			section_contents(section_debug(file->elf, "line_str")),
		.str = section_contents(section_debug(file->elf, "str")),
	};
}

/* Left to itself, libdw would open the shared file without checking its build
 * ID, and take names from the wrong one. */
static bool attach_shared(DebugInfo *debug, const ElfFile *file,
			  const SymbolOptions *options)
{
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(debug->dwarf, &name, &id);

	if (size <= 0)
		return size == 0;
	debug->shared_file = locate_shared_debug(file, name, id, size, options);
	if (!debug->shared_file)
		return false;
	debug->shared = sections_open(debug->shared_file);
	debug->shared_sections = line_sections_of(debug->shared_file);
	dwarf_setalt(debug->dwarf, debug->shared);
	return debug->shared;
}

DebugInfo *debug_info_open(SymbolModule *module, ElfFile *file,
			   const SymbolOptions *options)
{
	if (!file)
		return NULL;

	g_autoptr(DebugInfo) debug = g_new0(DebugInfo, 1);

	debug->module = module;
	debug->line_tables = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)line_table_destroy);
	debug->skeletons = g_hash_table_new(NULL, NULL);
	debug->tree = die_tree_create();
	debug->dwarf = sections_open(file);
	if (!debug->dwarf || !attach_shared(debug, file, options))
		return NULL;
	debug->sections = line_sections_of(file);
	return g_steal_pointer(&debug);
}

void debug_info_close(DebugInfo *debug)
{
	g_hash_table_unref(debug->line_tables);
	g_hash_table_unref(debug->skeletons);
	die_tree_destroy(debug->tree);
	dwarf_end(debug->dwarf);
	dwarf_end(debug->shared);
	elf_file_close(debug->shared_file);
	g_free(debug);
}

Dwarf_Die debug_info_full_unit(DebugInfo *debug, Dwarf_Die unit)
{
	Dwarf_Die split = { 0 };
	uint8_t type = 0;

	dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
	if (type != DW_UT_skeleton || !split.addr)
		return unit;
	g_hash_table_insert(debug->skeletons, split.cu, unit.cu);
	return split;
}

static LineTable *read_lines(DebugInfo *debug, Dwarf_CU *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	Dwarf_Die die;

	if (dwarf_cu_info(unit, NULL, NULL, &die, NULL, NULL, NULL, NULL) !=
		    0 ||
	    dwarf_formudata(dwarf_attr(&die, DW_AT_stmt_list, &attribute),
			    &offset) != 0)
		return line_table_create(&debug->sections, UINT64_MAX, NULL);
	return line_table_create(dwarf_cu_getdwarf(unit) == debug->shared ?
					 &debug->shared_sections :
					 &debug->sections,
				 offset, die_string(&die, DW_AT_comp_dir));
}

LineTable *debug_info_lines(DebugInfo *debug, Dwarf_CU *unit)
{
	/* A split unit's table stays in the binary, with its skeleton. */
	unit = g_hash_table_lookup(debug->skeletons, unit) ?: unit;

	LineTable *table = g_hash_table_lookup(debug->line_tables, unit);

	if (!table) {
		table = read_lines(debug, unit);
		g_hash_table_insert(debug->line_tables, unit, table);
	}
	return table;
}

const SymbolSource *debug_info_source(DebugInfo *debug, Dwarf_Die *die,
				      unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word file;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found),
			    &file) != 0)
		return NULL;
	/* The declaration may be in another unit, which numbers its own files. */
	return line_table_source(debug_info_lines(debug, found.cu), file,
				 debug->module);
}

uint64_t die_number(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found),
			       &number) == 0 ?
		       number :
		       0;
}

const char *die_string(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}
