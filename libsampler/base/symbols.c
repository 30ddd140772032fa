/* Signal-safe. The tables are those of the System V ABI ("Dynamic Linking"),
 * with GNU's hash table and symbol versions. */
#include "libsampler/base/symbols.h"

#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>

#include "libsampler/base/text.h"

#define VERSION_IS_HIDDEN 0x8000

struct tables {
	const ElfW(Sym) * symbols;
	const char *names;
	const ElfW(Half) * versions;
	const struct gnu_hash {
		uint32_t bucket_count, first_symbol, filter_words, filter_shift;
		uintptr_t filter[];
	} * gnu;
	const struct sysv_hash {
		uint32_t bucket_count, symbol_count;
		uint32_t buckets[];
	} * sysv;
};

static struct tables tables_of(const struct link_map *object)
{
	struct tables tables = { 0 };

	for (const ElfW(Dyn) *entry = object->l_ld;
	     entry && entry->d_tag != DT_NULL; entry++) {
		uintptr_t address = entry->d_un.d_ptr;
		/* The loader relocates these, unless they are read-only. */
		const void *table =
			(const void *)(address < object->l_addr ?
					       address + object->l_addr :
					       address);

		if (entry->d_tag == DT_SYMTAB)
			tables.symbols = table;
		else if (entry->d_tag == DT_STRTAB)
			tables.names = table;
		else if (entry->d_tag == DT_VERSYM)
			tables.versions = table;
		else if (entry->d_tag == DT_GNU_HASH)
			tables.gnu = table;
		else if (entry->d_tag == DT_HASH)
			tables.sysv = table;
	}
	return tables;
}

static bool defines(const struct tables *tables, uint32_t index,
		    const char *name)
{
	const ElfW(Sym) *symbol = &tables->symbols[index];

	return symbol->st_shndx != SHN_UNDEF &&
	       !(tables->versions &&
		 tables->versions[index] & VERSION_IS_HIDDEN) &&
	       text_equal(tables->names + symbol->st_name, name);
}

/* These return the symbol's index, or 0. */

static uint32_t search_gnu(const struct tables *tables, const char *name)
{
	const struct gnu_hash *table = tables->gnu;
	const uint32_t *buckets =
		(const void *)&table->filter[table->filter_words];
	const uint32_t *chains = buckets + table->bucket_count;
	uint32_t hash = 5381;

	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + (uint8_t)*letter;
	for (uint32_t index = buckets[hash % table->bucket_count]; index;
	     index++) {
		/* The symbol's hash, but for a bit that ends the chain. */
		uint32_t link = chains[index - table->first_symbol];

		if ((link | 1) == (hash | 1) && defines(tables, index, name))
			return index;
		if (link & 1)
			break;
	}
	return 0;
}

static uint32_t search_sysv(const struct tables *tables, const char *name)
{
	const struct sysv_hash *table = tables->sysv;
	const uint32_t *chains = table->buckets + table->bucket_count;
	uint32_t hash = 0;

	for (const char *letter = name; *letter; letter++) {
		hash = (hash << 4) + (uint8_t)*letter;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}

	uint32_t index = table->buckets[hash % table->bucket_count];

	while (index && !defines(tables, index, name))
		index = chains[index];
	return index;
}

static void *find_in(const struct link_map *object, const char *name)
{
	struct tables tables = tables_of(object);
	uint32_t index = 0;

	if (!tables.symbols || !tables.names)
		return NULL;
	if (tables.gnu && tables.gnu->bucket_count)
		index = search_gnu(&tables, name);
	else if (tables.sysv && tables.sysv->bucket_count)
		index = search_sysv(&tables, name);
	if (!index)
		return NULL;

	const ElfW(Sym) *symbol = &tables.symbols[index];
	void *address = (void *)(object->l_addr + symbol->st_value);

	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ?
		       ((void *(*)(void))address)() :
		       address;
}

static bool is_libc(const struct link_map *object)
{
	static const char ending[] = "/" LIBC_SO;
	size_t size = strlen(object->l_name) + 1;

	return size >= sizeof(ending) &&
	       text_equal(object->l_name + size - sizeof(ending), ending);
}

/* Objects up to libc are never unloaded, so no lock is needed. libc may come
 * before this library, if that was linked rather than preloaded. */
static void *search(const char *name, bool is_skipping)
{
	for (const struct link_map *object = _r_debug.r_map; object;
	     object = object->l_next) {
		if (is_libc(object))
			return find_in(object, name);

		void *address = is_skipping ? NULL : find_in(object, name);

		if (address)
			return address;
		is_skipping &= object->l_ld != _DYNAMIC;
	}
	return NULL;
}

void *symbols_first(const char *name)
{
	return search(name, false);
}

void *symbols_next(const char *name)
{
	return search(name, true);
}
