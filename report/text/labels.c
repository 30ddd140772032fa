#include "report/text/labels.h"

#include "report/text/escape.h"

/* Longer than this, a full name hides more than it tells. */
#define LONGEST_FULL_NAME 100

struct Labels {
	bool full_names;
	/* From a name to the one function that has it, or to NULL if several. */
	GHashTable *by_short_name;
	GHashTable *by_name;
};

Labels *labels_create(const Report *report)
{
	Labels *labels = g_new(Labels, 1);

	labels->full_names = report->options->full_names;
	labels->by_short_name = g_hash_table_new(g_str_hash, g_str_equal);
	labels->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	return labels;
}

void labels_destroy(Labels *labels)
{
	g_hash_table_unref(labels->by_short_name);
	g_hash_table_unref(labels->by_name);
	g_free(labels);
}

static void claim(GHashTable *owners, const char *name,
		  const Function *function)
{
	gpointer owner;

	if (g_hash_table_lookup_extended(owners, name, NULL, &owner) &&
	    owner != function)
		function = NULL;
	g_hash_table_insert(owners, (gpointer)name, (gpointer)function);
}

void labels_add(Labels *labels, const Function *function)
{
	claim(labels->by_short_name, function->short_name, function);
	claim(labels->by_name, function->name, function);
}

char *labels_get(const Labels *labels, const Function *function)
{
	bool is_unique = g_hash_table_lookup(labels->by_short_name,
					     function->short_name);
	bool in_full =
		labels->full_names ||
		(!is_unique && strlen(function->name) <= LONGEST_FULL_NAME);
	const char *name = in_full ? function->name : function->short_name;
	const SymbolSource *source =
		function->symbol ? function->symbol->source : NULL;

	if (in_full)
		is_unique = g_hash_table_lookup(labels->by_name, name);
	if (is_unique || !source)
		return escape_printable(name);

	g_autofree char *file = g_path_get_basename(source->path);
	g_autofree char *label =
		g_strdup_printf("%s (%s:%u)", name, file, function->line);

	return escape_printable(label);
}
