#include "report/symbols/plt.h"

#include "report/symbols/x86_64.h"

struct Plt {
	const ElfFile *code;
	const SymbolTable *symbols;
	GPtrArray *stub_sections;
};

Plt *plt_create(const ElfFile *code, const SymbolTable *symbols)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got",
					     ".iplt" };
	Plt *plt = g_new(Plt, 1);

	*plt = (Plt){ code, symbols, g_ptr_array_new() };
	for (size_t i = 0; code && i < G_N_ELEMENTS(names); i++) {
		Elf_Scn *section = section_named(code->elf, names[i]);

		if (section)
			g_ptr_array_add(plt->stub_sections,
					elf64_getshdr(section));
	}
	return plt;
}

void plt_destroy(Plt *plt)
{
	g_ptr_array_unref(plt->stub_sections);
	g_free(plt);
}

static const char *relocation_target(const Plt *plt, const GElf_Rela *entry)
{
	Elf *elf = plt->code->elf;
	Elf_Scn *table = section_of_type(elf, SHT_DYNSYM);
	GElf_Sym symbol;

	if (GELF_R_TYPE(entry->r_info) == RELOCATION_IFUNC) {
		const Symbol *ifunc =
			symbol_table_ifunc(plt->symbols, entry->r_addend);

		return ifunc ? ifunc->name : NULL;
	}
	if (!gelf_getsym(elf_getdata(table, NULL), GELF_R_SYM(entry->r_info),
			 &symbol) ||
	    !symbol.st_name)
		return NULL;
	return elf_strptr(elf, elf64_getshdr(table)->sh_link, symbol.st_name);
}

static Elf_Data *relocations(const Plt *plt, const char *name)
{
	return elf_getdata(section_named(plt->code->elf, name), NULL);
}

static bool find_relocation(Elf_Data *entries, uint64_t slot, GElf_Rela *entry)
{
	/* Backwards, because the many relative relocations come first. */
	for (size_t i = entries ? entries->d_size / sizeof(*entry) : 0;
	     i-- > 0;)
		if (gelf_getrela(entries, i, entry) && entry->r_offset == slot)
			return true;
	return false;
}

static const char *stub_target(const Plt *plt, uint64_t start)
{
	Cursor stub = elf_file_at(plt->code, start);
	uint64_t slot = code_stub_slot(stub, start);
	int64_t index = code_lazy_stub_index(stub);
	Elf_Data *lazy = relocations(plt, ".rela.plt");
	GElf_Rela entry;
	bool found;

	if (slot)
		found = find_relocation(lazy, slot, &entry) ||
			find_relocation(relocations(plt, ".rela.dyn"), slot,
					&entry);
	else
		found = index >= 0 && gelf_getrela(lazy, index, &entry);
	return found ? relocation_target(plt, &entry) : NULL;
}

bool plt_find(Plt *plt, uint64_t address, uint64_t *start, const char **target)
{
	for (guint i = 0; i < plt->stub_sections->len; i++) {
		const Elf64_Shdr *section = plt->stub_sections->pdata[i];
		uint64_t offset = address - section->sh_addr;

		if (offset >= section->sh_size)
			continue;
		*start = address -
			 offset % (section->sh_entsize ?: PLT_ENTRY_SIZE);
		*target = stub_target(plt, *start);
		return true;
	}
	return false;
}
