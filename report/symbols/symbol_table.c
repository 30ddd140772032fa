#include "report/symbols/symbol_table.h"

#include "report/symbols/addresses.h"
#include "report/symbols/demangle.h"
#include "report/symbols/x86_64.h"

#define VERSION_HIDDEN 0x8000
/* Resolvers only choose, and are far shorter than this. */
#define MAX_RESOLVER_SIZE 4096

struct SymbolTable {
	GArray *symbols;
	EhFrame tables;
	bool full;
	/* From a name to a list of its symbols; made when first needed. */
	GHashTable *by_name;
};

static Symbol *symbol_at(const SymbolTable *table, size_t index)
{
	return &g_array_index(table->symbols, Symbol, index);
}

static bool is_code(Elf *elf, const GElf_Sym *entry, uint64_t *section_end)
{
	int type = GELF_ST_TYPE(entry->st_info);
	const Elf64_Shdr *section;

	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return false;
	if (entry->st_shndx == SHN_UNDEF || entry->st_shndx >= SHN_LORESERVE)
		return false;
	section = elf64_getshdr(elf_getscn(elf, entry->st_shndx));
	if (!section || !(section->sh_flags & SHF_EXECINSTR))
		return false;
	*section_end = section->sh_addr + section->sh_size;
	return entry->st_value >= section->sh_addr &&
	       entry->st_value < *section_end;
}

static bool has_old_version(const char *name)
{
	const char *version = strchr(name, '@');

	return version && version[1] != '@';
}

/* NASM keeps these, as "function.loop". */
static bool is_inner_label(const Symbol *symbol)
{
	return symbol->type == STT_NOTYPE && !symbol->sized &&
	       strchr(symbol->name, '.');
}

static void read_symbols(SymbolTable *table, const ElfFile *file, uint32_t type)
{
	Elf_Scn *section = file ? section_of_type(file->elf, type) : NULL;
	Elf_Data *entries = elf_getdata(section, NULL);

	if (!file || !entries)
		return;

	size_t names = elf64_getshdr(section)->sh_link;
	Elf_Data *versions =
		elf_getdata(type == SHT_DYNSYM ?
				    section_of_type(file->elf, SHT_GNU_versym) :
				    NULL,
			    NULL);
	uint32_t object = 0;
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		Symbol symbol = { .start = entry.st_value,
				  .binding = GELF_ST_BIND(entry.st_info),
				  .type = GELF_ST_TYPE(entry.st_info),
				  .sized = entry.st_size > 0 };
		GElf_Versym version = 0;

		if (symbol.type != STT_FILE &&
		    !is_code(file->elf, &entry, &symbol.end))
			continue;
		symbol.name = elf_strptr(file->elf, names, entry.st_name) ?: "";
		/* Hidden symbols follow a file that has no name. */
		if (symbol.type == STT_FILE)
			object = *symbol.name ? i : 0;
		if (symbol.type == STT_FILE || !*symbol.name ||
		    is_inner_label(&symbol))
			continue;
		if (symbol.sized)
			symbol.end = symbol.start + entry.st_size;
		if (symbol.binding == STB_LOCAL &&
		    GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT)
			symbol.object = object;
		if (versions)
			gelf_getversym(versions, i, &version);
		symbol.obsolete = version & VERSION_HIDDEN;
		table->full |= symbol.object != 0;
		g_array_append_val(table->symbols, symbol);
	}
}

/* Gives the name of `model` to the function that starts at `target`, if any. */
static void lend_name(SymbolTable *table, GArray *lent, Symbol model,
		      uint64_t target)
{
	if (!target)
		return;
	eh_frame_find(&table->tables, target, &model.start, &model.end);
	model.type = STT_FUNC;
	if (model.start == target && !symbol_table_find(table, target))
		g_array_append_val(lent, model);
}

/* In a stripped library, the work of an exported function may be done by code
 * with no symbol: whichever function an IFUNC resolver picks, or the one that a
 * vDSO entry point jumps to. */
static void name_implementations(SymbolTable *table, const ElfFile *code)
{
	g_autoptr(GArray) lent = g_array_new(FALSE, FALSE, sizeof(Symbol));
	bool is_vdso = !code->path;

	for (size_t i = 0; i < table->symbols->len; i++) {
		const Symbol *symbol = symbol_at(table, i);
		uint64_t size = symbol->end - symbol->start;

		if (!symbol->sized ||
		    (!is_vdso && symbol->type != STT_GNU_IFUNC))
			continue;

		Cursor body = elf_file_at(code, symbol->start);

		if (is_vdso)
			lend_name(table, lent, *symbol,
				  code_jump_target(body, symbol->start));
		else if (size <= MAX_RESOLVER_SIZE)
			for (uint64_t at = 0; at < size; at++)
				lend_name(table, lent, *symbol,
					  code_loaded_address(
						  cursor_from(body, at),
						  symbol->start + at));
	}
	g_array_append_vals(table->symbols, lent->data, lent->len);
}

/* A symbol with no size, as assembly code has, lasts until the next one. */
static void sort_symbols(SymbolTable *table)
{
	uint64_t reach = 0, next = UINT64_MAX;

	g_array_sort(table->symbols, address_compare);
	for (size_t i = table->symbols->len; i-- > 0;) {
		Symbol *symbol = symbol_at(table, i);

		if (!symbol->sized)
			symbol->end = MIN(symbol->end, next);
		if (i > 0 && symbol[-1].start != symbol->start)
			next = symbol->start;
	}
	for (size_t i = 0; i < table->symbols->len; i++) {
		reach = MAX(reach, symbol_at(table, i)->end);
		symbol_at(table, i)->reach = reach;
	}
}

SymbolTable *symbol_table_create(const ModuleFiles *files,
				 const EhFrame *tables)
{
	SymbolTable *table = g_new0(SymbolTable, 1);

	table->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
	table->tables = *tables;
	read_symbols(table, files->symbols, SHT_SYMTAB);
	if (!table->full)
		read_symbols(table, files->code, SHT_DYNSYM);
	sort_symbols(table);

	size_t count = table->symbols->len;

	if (!table->full && files->code)
		name_implementations(table, files->code);
	if (table->symbols->len > count)
		sort_symbols(table);
	return table;
}

void symbol_table_destroy(SymbolTable *table)
{
	g_array_unref(table->symbols);
	g_clear_pointer(&table->by_name, g_hash_table_unref);
	g_free(table);
}

bool symbol_table_is_full(const SymbolTable *table)
{
	return table->full;
}

/* The number of symbols that start at or before `address`. */
static size_t count_up_to(const SymbolTable *table, uint64_t address)
{
	size_t low = 0, high = table->symbols->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbol_at(table, middle)->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* What follows a symbol with no size may be a function that lost its own. */
static bool unsized_covers(const SymbolTable *table, const Symbol *symbol,
			   uint64_t address)
{
	uint64_t start, end;

	eh_frame_find(&table->tables, address, &start, &end);
	if (start >= symbol->start)
		return start == symbol->start && address < end;
	return table->full;
}

const Symbol *symbol_table_find(const SymbolTable *table, uint64_t address)
{
	const Symbol *unsized = NULL;

	for (size_t i = count_up_to(table, address);
	     i-- > 0 && symbol_at(table, i)->reach > address;) {
		const Symbol *symbol = symbol_at(table, i);

		if (symbol->end <= address)
			continue;
		if (symbol->sized)
			return symbol;
		unsized = symbol;
	}
	return unsized && unsized_covers(table, unsized, address) ? unsized :
								    NULL;
}

/* Lower is better; the earlier a trait, the more it weighs. */
static uint64_t alias_rank(const Symbol *symbol, const char *declared)
{
	size_t length = strcspn(symbol->name, "@");
	const uint64_t traits[] = {
		symbol->obsolete || has_old_version(symbol->name),
		symbol_stem_length(symbol->name) < length,
		symbol->binding == STB_LOCAL,
		MIN(strspn(symbol->name, "_"), 3),
		!declared || strcmp(symbol->name, declared) != 0,
		symbol->binding == STB_WEAK,
	};
	uint64_t rank = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
		rank = rank << 2 | traits[i];
	return rank << 32 | MIN(length, UINT32_MAX);
}

static const Symbol *best_alias(const SymbolTable *table, const Symbol *symbol,
				const char *declared)
{
	const Symbol *best = symbol;

	for (size_t i = count_up_to(table, symbol->start);
	     i-- > 0 && symbol_at(table, i)->start == symbol->start;) {
		const Symbol *alias = symbol_at(table, i);

		if (alias == best || alias->end != symbol->end ||
		    (alias->type == STT_GNU_IFUNC) !=
			    (symbol->type == STT_GNU_IFUNC))
			continue;

		uint64_t rank = alias_rank(alias, declared);
		uint64_t best_rank = alias_rank(best, declared);

		if (rank < best_rank ||
		    (rank == best_rank && strcmp(alias->name, best->name) < 0))
			best = alias;
	}
	return best;
}

static void index_names(SymbolTable *table)
{
	table->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
					       (GDestroyNotify)g_slist_free);
	for (size_t i = 0; i < table->symbols->len; i++) {
		Symbol *symbol = symbol_at(table, i);
		GSList *same =
			g_hash_table_lookup(table->by_name, symbol->name);

		if (same)
			same->next = g_slist_prepend(same->next, symbol);
		else
			g_hash_table_insert(table->by_name,
					    (char *)symbol->name,
					    g_slist_prepend(NULL, symbol));
	}
}

/* A piece belongs to the function of its name in its own object file, or else
 * to a global one. The whole may also have been optimised away. */
static const Symbol *whole_of(SymbolTable *table, const Symbol *piece)
{
	size_t length = symbol_stem_length(piece->name);
	const Symbol *whole = piece;

	if (piece->name[length] != '.')
		return piece;
	if (!table->by_name)
		index_names(table);

	g_autofree char *name = g_strndup(piece->name, length);

	for (GSList *same = g_hash_table_lookup(table->by_name, name); same;
	     same = same->next) {
		const Symbol *symbol = same->data;

		if (symbol->object == piece->object)
			return symbol;
		if (symbol->object == 0)
			whole = symbol;
	}
	return whole;
}

const Symbol *symbol_table_best(SymbolTable *table, const Symbol *symbol,
				const char *declared)
{
	symbol = best_alias(table, symbol, declared);
	return best_alias(table, whole_of(table, symbol), declared);
}

const Symbol *symbol_table_ifunc(const SymbolTable *table, uint64_t address)
{
	for (size_t i = count_up_to(table, address);
	     i-- > 0 && symbol_at(table, i)->start == address;)
		if (symbol_at(table, i)->type == STT_GNU_IFUNC)
			return best_alias(table, symbol_at(table, i), NULL);
	return NULL;
}
