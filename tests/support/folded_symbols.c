#include "tests/support/folded_symbols.h"

#include <stdlib.h>
#include <zlib.h>

#include "report/symbols/packed.h"
#include "tests/support/suite.h"

#define ADDRESS_STEP 16
#define INLINED "_[i]"

enum { SOURCES, FUNCTIONS, FRAMES, TABLE_COUNT };

typedef struct {
	uint64_t id;
	char *name;
	GHashTable *numbers[TABLE_COUNT];
	GByteArray *entries[TABLE_COUNT];
} FoldedModule;

struct FoldedSymbols {
	GPtrArray *modules;
};

GHashTable *folded_numbers_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

unsigned int folded_number(GHashTable *numbers, const char *key)
{
	if (!g_hash_table_contains(numbers, key))
		g_hash_table_insert(
			numbers, g_strdup(key),
			GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
	return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
}

static void module_free(void *data)
{
	FoldedModule *module = data;

	for (int table = 0; table < TABLE_COUNT; table++) {
		g_hash_table_unref(module->numbers[table]);
		g_byte_array_unref(module->entries[table]);
	}
	g_free(module->name);
	g_free(module);
}

FoldedSymbols *folded_symbols_create(void)
{
	FoldedSymbols *symbols = g_new(FoldedSymbols, 1);

	symbols->modules = g_ptr_array_new_with_free_func(module_free);
	return symbols;
}

void folded_symbols_destroy(FoldedSymbols *symbols)
{
	g_ptr_array_unref(symbols->modules);
	g_free(symbols);
}

static FoldedModule *module_named(FoldedSymbols *symbols, const char *name)
{
	for (unsigned int i = 0; i < symbols->modules->len; i++)
		if (strcmp(((FoldedModule *)symbols->modules->pdata[i])->name,
			   name) == 0)
			return symbols->modules->pdata[i];

	FoldedModule *module = g_new(FoldedModule, 1);

	g_ptr_array_add(symbols->modules, module);
	module->id = symbols->modules->len;
	module->name = g_strdup(name);
	for (int table = 0; table < TABLE_COUNT; table++) {
		module->numbers[table] = folded_numbers_create();
		module->entries[table] = g_byte_array_new();
	}
	return module;
}

static bool is_library(const FoldedModule *module)
{
	return g_str_has_prefix(module->name, "lib");
}

/* Sets `*number`; returns where to write the entry, or NULL if it is known. */
static GByteArray *enter(FoldedModule *module, int table, const char *key,
			 unsigned int *number)
{
	unsigned int known = g_hash_table_size(module->numbers[table]);

	*number = folded_number(module->numbers[table], key);
	return *number > known ? module->entries[table] : NULL;
}

static unsigned int add_source(FoldedModule *module, const char *path)
{
	unsigned int number = 0;
	GByteArray *entry = path ? enter(module, SOURCES, path, &number) : NULL;

	if (entry) {
		put_text(entry, path);
		put_number(entry, INT64_MAX);
		put_text(entry, "");
	}
	return number;
}

/* A function is declared where it is first seen. */
static unsigned int add_function(FoldedModule *module, const char *name,
				 const char *path, unsigned int line)
{
	g_autofree char *key = g_strconcat(name, "@", path, NULL);
	g_autofree char *short_name = g_strndup(name, strcspn(name, "("));
	bool system =
		is_library(module) || (path && g_str_has_prefix(path, "/usr/"));
	unsigned int number;
	GByteArray *entry = enter(module, FUNCTIONS, key, &number);

	if (entry) {
		put_number(entry, number);
		put_number(entry, PACKED_NAMED | (system ? PACKED_SYSTEM : 0));
		put_text(entry, name);
		put_text(entry, short_name);
		put_text(entry, "");
		put_number(entry, add_source(module, path));
		put_number(entry, line);
	}
	return number;
}

/* `text` is NAME[@FILE:LINE], and is cut up. */
static unsigned int add_frame(FoldedModule *module, char *text,
			      unsigned int outer)
{
	g_autofree char *key = g_strdup_printf("%u %s", outer, text);
	char *path = strchr(text, '@');
	char *colon = path ? strrchr(path, ':') : NULL;
	unsigned int line = colon ? strtoul(colon + 1, NULL, 10) : 0;
	unsigned int number;
	GByteArray *entry = enter(module, FRAMES, key, &number);

	if (colon)
		*path++ = *colon = '\0';
	if (entry) {
		put_number(entry, add_function(module, text,
					       colon ? path : NULL, line));
		put_number(entry, add_source(module, colon ? path : NULL));
		put_number(entry, line);
		put_number(entry, outer);
	}
	return number;
}

GArray *folded_symbols_parse(FoldedSymbols *symbols, const char *stack)
{
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(SampleFrame));
	g_auto(GStrv) words = g_strsplit(stack, ";", 0);
	FoldedModule *module = NULL;
	unsigned int number = 0;

	for (char **word = words; *word; word++) {
		char *bang = strchr(*word, '!');
		char *text = bang ? bang + 1 : *word;
		bool inlined = module && g_str_has_suffix(text, INLINED);

		if (bang)
			*bang = '\0';
		if (inlined) {
			text[strlen(text) - strlen(INLINED)] = '\0';
			g_array_set_size(frames, frames->len - 1);
		} else {
			module = module_named(symbols, bang ? *word : "app");
		}
		number = add_frame(module, text, inlined ? number : 0);

		SampleFrame frame = { module->id, ADDRESS_STEP * number };

		g_array_append_val(frames, frame);
	}
	return frames;
}

/* As with a real build, it changes whenever the code does. */
static char *build_id_of(const FoldedModule *module)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);

	g_checksum_update(sum, (const guchar *)module->name, -1);
	for (int table = 0; table < TABLE_COUNT; table++)
		g_checksum_update(sum, module->entries[table]->data,
				  module->entries[table]->len);
	return g_strndup(g_checksum_get_string(sum), 20);
}

void folded_symbols_put_modules(const FoldedSymbols *symbols, SamplesFile *file)
{
	for (unsigned int i = 0; i < symbols->modules->len; i++) {
		const FoldedModule *module = symbols->modules->pdata[i];
		g_autofree char *path =
			g_strconcat(is_library(module) ? "/usr/lib/" : "/opt/",
				    module->name, NULL);
		g_autofree char *build_id = build_id_of(module);
		unsigned int flags = is_library(module) ? 0 : MODULE_PROGRAM;

		if (strcmp(module->name, "libsampler.so") == 0)
			flags = MODULE_SAMPLER;
		samples_file_module(file, module->id, flags, build_id, path);
	}
}

static void put_deflated(GByteArray *fields, const GByteArray *tables)
{
	enum { ZLIB_HEADER = 2, ZLIB_TRAILER = 4 };
	uLongf size = compressBound(tables->len);
	g_autofree uint8_t *packed = g_malloc(size);

	ck_assert_int_eq(compress(packed, &size, tables->data, tables->len),
			 Z_OK);
	put_number(fields, tables->len);
	put_bytes(fields, packed + ZLIB_HEADER,
		  size - ZLIB_HEADER - ZLIB_TRAILER);
}

void folded_symbols_pack(const FoldedSymbols *symbols, SamplesFile *file)
{
	samples_file_chunk(file, 0);
	for (unsigned int i = 0; i < symbols->modules->len; i++) {
		const FoldedModule *module = symbols->modules->pdata[i];
		g_autoptr(GByteArray) tables = g_byte_array_new();
		g_autofree char *build_id = build_id_of(module);
		g_autofree char *key = g_strconcat("B", build_id, NULL);
		unsigned int frames =
			g_hash_table_size(module->numbers[FRAMES]);

		for (int table = 0; table < TABLE_COUNT; table++) {
			const GByteArray *entries = module->entries[table];

			put_number(tables,
				   g_hash_table_size(module->numbers[table]));
			if (entries->len)
				g_byte_array_append(tables, entries->data,
						    entries->len);
		}
		put_number(tables, frames);
		for (unsigned int frame = 1; frame <= frames; frame++) {
			put_number(tables, ADDRESS_STEP);
			put_number(tables, frame);
		}
		put_text(file->fields, key);
		put_number(file->fields, SYMBOLS_OK);
		put_deflated(file->fields, tables);
		samples_file_record(file, RECORD_SYMBOLS, NULL, 0);
	}
}
