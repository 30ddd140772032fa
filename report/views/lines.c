/* A row for each source line. */
#include "report/base/array.h"
#include "report/views/cells.h"
#include "report/views/views.h"

enum {
	SELF,
	TOTAL = SELF + SHARE_CELLS,
	DETAIL = TOTAL + SHARE_CELLS,
	COUNT = DETAIL + DETAIL_CELLS,
	PLACE,
	FILE_PATH,
	LINE,
	OLD_BUILD,
	FUNCTION,
	MODULE,
};

static const Column columns[] = {
	SELF_COLUMNS,
	TOTAL_COLUMNS,
	DETAIL_COLUMNS("self"),
	{ "count", "count", COLUMN_COUNT },
	{ NULL, "line", COLUMN_TEXT },
	{ "file", NULL, COLUMN_TEXT },
	{ "line", NULL, COLUMN_ID },
	{ "old_build", NULL, COLUMN_FLAG },
	{ "function", "function", COLUMN_FUNCTION },
	{ "module", NULL, COLUMN_TEXT },
};

/* A file's name without its folder, unless another file has that name too. */
static const char **name_files(const Report *report)
{
	const Profile *profile = report->profile;
	const char **names = g_new(const char *, profile->files->len + 1);
	g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);

	for (uint32_t id = 0; id < profile->files->len; id++) {
		const char *path = profile_file(profile, id)->path;
		const char *slash = strrchr(path, '/');
		gpointer known;

		names[id] = slash ? slash + 1 : path;
		if (g_hash_table_lookup_extended(paths, names[id], NULL,
						 &known) &&
		    known != path)
			path = NULL;
		g_hash_table_insert(paths, (gpointer)names[id], (gpointer)path);
	}
	for (uint32_t id = 0; id < profile->files->len; id++)
		if (report->options->full_names ||
		    !g_hash_table_lookup(paths, names[id]))
			names[id] = profile_file(profile, id)->path;
	return names;
}

static void fill_place(Cell *row, Table *table, const Profile *profile,
		       const LineTally *line, const char **names)
{
	const Function *function = profile_function(profile, line->function);

	row[LINE] = cell_number(line->line);
	row[FUNCTION] = cell_function(function);
	if (line->file == NO_ID) {
		row[FILE_PATH] = row[PLACE] = cell_text(
			function->symbol ? UNKNOWN_NAME : function->name);
		row[OLD_BUILD] = cell_number(false);
		return;
	}

	const SourceFile *file = profile_file(profile, line->file);
	bool is_old = file->old_build != NO_ID;

	row[FILE_PATH] = cell_text(file->path);
	row[OLD_BUILD] = cell_number(is_old);
	row[PLACE] = cell_text(table_printf(table, "%s:%u%s", names[line->file],
					    line->line,
					    is_old ? " (old build)" : ""));
}

static int compare_lines(const void *left, const void *right)
{
	const LineTally *a = left, *b = right;

	if (a->self.weight != b->self.weight)
		return COMPARE(b->self.weight, a->self.weight);
	if (a->total.weight != b->total.weight)
		return COMPARE(b->total.weight, a->total.weight);
	return COMPARE(b->count, a->count);
}

Table *lines_table(const Report *report, GError **error)
{
	const Profile *profile = report->profile;
	Table *table = table_create("lines", columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) lines = tally_lines(profile);
	g_autofree const char **names = name_files(report);
	uint64_t without_line = 0;

	(void)error;
	g_array_sort(lines, compare_lines);
	array_each(const LineTally, line, lines) {
		Cell *row = table_add_row(table);

		cells_share(row + SELF, report, &line->self);
		cells_share(row + TOTAL, report, &line->total);
		cells_detail(row + DETAIL, report, &line->self);
		if (line->counted)
			row[COUNT] = cell_number(line->count);
		fill_place(row, table, profile, line, names);
		row[MODULE] = cell_module(report, line->function);
		if (line->file == NO_ID && row[FUNCTION].function->symbol)
			without_line += line->self.weight;
	}
	table->default_limit = USUAL_ROWS;
	if (without_line > report->summary->total.weight / 10)
		table->footer = "Lines that are " UNKNOWN_NAME
				" need debug information: build with -g.";
	return table;
}
