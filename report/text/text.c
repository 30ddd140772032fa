/* Lays a table out in columns. */
#include "report/base/array.h"
#include "report/text/escape.h"
#include "report/text/render.h"
#include "report/text/style.h"
#include "report/text/text_cells.h"

#define GAP 2
/* Off a terminal nothing is cut, and a longer name just pushes the rest. */
#define WIDEST_PADDING 60
/* On one, names are cut to fit, but no shorter than this. */
#define NARROWEST_FUNCTION 28
#define NARROWEST_TEXT 12

static bool is_words(const TextColumn *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_FUNCTION;
}

static int slack(const TextColumn *column)
{
	if (!is_words(column))
		return 0;
	return (int)column->width - (column->type == COLUMN_FUNCTION ?
					     NARROWEST_FUNCTION :
					     NARROWEST_TEXT);
}

/* By how much a line is too wide, if names are cut to `name_width`. */
static int excess_of(const GArray *columns, unsigned int width,
		     unsigned int name_width)
{
	int excess = -(int)width - GAP;

	array_each(const TextColumn, column, columns)
		excess += GAP + (int)MIN(column->width,
					 is_words(column) ? name_width : width);
	return excess;
}

/* A function's name matters more than its module, or than a running sum. */
static void drop_lesser_columns(GArray *columns, unsigned int width)
{
	const TextColumn *all = (const TextColumn *)columns->data;

	if (columns->len > 1 && all[columns->len - 2].type == COLUMN_FUNCTION &&
	    excess_of(columns, width, NARROWEST_FUNCTION) > 0)
		g_array_remove_index(columns, columns->len - 1);
	for (unsigned int at = 0; at < columns->len; at++)
		if (all[at].type == COLUMN_CUMULATIVE &&
		    excess_of(columns, width, NARROWEST_FUNCTION) > 0)
			g_array_remove_index(columns, at);
}

static void fit_to_terminal(GArray *columns, unsigned int width)
{
	drop_lesser_columns(columns, width);
	array_each(TextColumn, column, columns)
		column->width = MIN(column->width, width);
	for (int excess = excess_of(columns, width, width); excess > 0;
	     excess--) {
		TextColumn *widest = &g_array_index(columns, TextColumn, 0);

		array_each(TextColumn, column, columns)
			if (slack(column) >= slack(widest))
				widest = column;
		if (slack(widest) <= 0)
			break;
		widest->width--;
	}
}

static void write_line(const GArray *columns, unsigned int line,
		       const Report *report, FILE *out)
{
	enum style style = line < HEADING_LINES ? STYLE_BOLD : STYLE_PLAIN;
	/* Spaces are owed until some text follows, so none end a line. */
	int owed = 0;
	bool is_blank = true;

	array_each(const TextColumn, column, columns) {
		bool must_fit = report->options->width && is_words(column);
		g_autofree char *text =
			style_shorten(column->lines->pdata[line],
				      must_fit ? column->width : G_MAXINT);

		int padding =
			MAX((int)column->width - (int)text_width(text), 0);

		if (!is_words(column))
			owed += padding;
		if (*text) {
			fprintf(out, "%*s", owed, "");
			style_put(report, style, text, out);
			owed = 0;
			is_blank = false;
		}
		owed += GAP + (is_words(column) ? padding : 0);
		if (column->type == COLUMN_FUNCTION && style == STYLE_PLAIN)
			style = STYLE_DIM;
	}
	if (!is_blank)
		fputc('\n', out);
}

void render_text(const Table *table, const Report *report, FILE *out)
{
	unsigned int shown;
	g_autoptr(GArray) columns = text_cells_create(table, report, &shown);

	if (report->options->width)
		fit_to_terminal(columns, report->options->width);
	else
		array_each(TextColumn, column, columns)
			column->width = MIN(column->width, WIDEST_PADDING);
	header_write(report, out);
	for (unsigned int line = 0; line < HEADING_LINES + shown; line++)
		write_line(columns, line, report, out);
	style_put_omitted(
		report,
		table->is_partial ? UNCOUNTED : table->row_count - shown, out);
	if (table->footer)
		fprintf(out, "%s%s\n", shown ? "\n" : "", table->footer);
}
