/* The flat profile: a row for each function. */
#include "report/base/array.h"
#include "report/views/cells.h"
#include "report/views/views.h"

enum {
	PERCENT,
	MARGIN,
	CUMULATIVE,
	SELF,
	TOTAL,
	TOTAL_PERCENT,
	DETAIL,
	TOTAL_SAMPLES = DETAIL + DETAIL_CELLS,
	CALLS,
	RECURSIVE_CALLS,
	SELF_PER_CALL,
	TOTAL_PER_CALL,
	NAME,
	MODULE,
	FILE_PATH,
	LINE,
};

static const Column columns[] = {
	{ "self_percent", "%\ntime", COLUMN_PERCENT },
	{ "margin_percent", "+/-", COLUMN_PERCENT },
	{ NULL, "cumulative\n*", COLUMN_CUMULATIVE },
	{ "self", "self\n*", COLUMN_WEIGHT },
	{ "total", "total\n*", COLUMN_WEIGHT },
	{ "total_percent", "total\n%", COLUMN_PERCENT },
	DETAIL_COLUMNS("self"),
	{ "total_samples", NULL, COLUMN_COUNT },
	{ "calls", "calls", COLUMN_COUNT },
	{ "recursive_calls", NULL, COLUMN_COUNT },
	{ "self_per_call", "self\n*/call", COLUMN_WEIGHT_EACH },
	{ "total_per_call", "total\n*/call", COLUMN_WEIGHT_EACH },
	{ "name", "name", COLUMN_FUNCTION },
	{ "module", "module", COLUMN_TEXT },
	{ "file", NULL, COLUMN_TEXT },
	{ "line", NULL, COLUMN_ID },
};

/* The time of inlined copies is in a function's row, but their calls may not
 * have been counted, so the one cannot be divided by the other. */
static bool *find_inlined(const Profile *profile)
{
	bool *inlined = g_new0(bool, profile->functions->len + 1);

	if (!profile->calls->len && !profile->line_counts->len)
		return inlined;
	for (uint32_t id = 1; id < profile->stacks->len; id++) {
		const Frame *frame = profile_leaf(profile, id);

		inlined[frame->function] |= frame->inlined;
	}
	return inlined;
}

static void fill_row(Cell *row, const Report *report, uint32_t id,
		     const FunctionTally *tally, bool inlined)
{
	const Function *function = profile_function(report->profile, id);
	double whole = (double)MAX(report->summary->total.weight, 1);
	uint64_t timed_calls = inlined ? 0 : tally->calls;

	row[PERCENT] = cell_real((double)tally->self.weight / whole);
	if (tally->self.samples)
		row[MARGIN] = cell_real(
			cost_margin(&tally->self, &report->summary->total));
	row[SELF] = cell_number(tally->self.weight);
	row[TOTAL] = cell_number(tally->total.weight);
	row[TOTAL_PERCENT] = cell_real((double)tally->total.weight / whole);
	cells_detail(row + DETAIL, report, &tally->self);
	row[TOTAL_SAMPLES] = cell_number(tally->total.samples);
	row[CALLS] = cell_unless_zero(tally->calls);
	if (tally->calls && report->profile->calls->len)
		row[RECURSIVE_CALLS] = cell_number(tally->recursive_calls);
	row[SELF_PER_CALL] = cell_per_call(report, &tally->self, timed_calls);
	row[TOTAL_PER_CALL] = cell_per_call(report, &tally->total, timed_calls);
	row[NAME] = cell_function(function);
	row[MODULE] = cell_module(report, id);
	if (function->file != NO_ID) {
		row[FILE_PATH] = cell_text(
			profile_file(report->profile, function->file)->path);
		row[LINE] = cell_number(function->line);
	}
}

typedef struct {
	const Profile *profile;
	const FunctionTally *tallies;
} Order;

static int compare_functions(const void *left, const void *right, void *data)
{
	const Order *order = data;
	uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
	const FunctionTally *a = &order->tallies[i], *b = &order->tallies[j];

	if (a->self.weight != b->self.weight)
		return COMPARE(b->self.weight, a->self.weight);
	if (a->total.weight != b->total.weight)
		return COMPARE(b->total.weight, a->total.weight);
	if (a->calls != b->calls)
		return COMPARE(b->calls, a->calls);
	return strcmp(profile_function(order->profile, i)->name,
		      profile_function(order->profile, j)->name);
}

Table *flat_table(const Report *report, GError **error)
{
	const Profile *profile = report->profile;
	Table *table =
		table_create("functions", columns, G_N_ELEMENTS(columns));
	g_autofree FunctionTally *tallies = tally_functions(profile);
	g_autofree bool *inlined = find_inlined(profile);
	g_autoptr(GArray) ids = array_of(uint32_t);

	(void)error;
	for (uint32_t id = 0; id < profile->functions->len; id++)
		if (!cost_is_empty(&tallies[id].total) ||
		    (tallies[id].calls && !profile->counts_unfiltered))
			array_add(ids, &id);
	g_array_sort_with_data(ids, compare_functions,
			       &(Order){ profile, tallies });
	array_each(const uint32_t, id, ids)
		fill_row(table_add_row(table), report, *id, &tallies[*id],
			 inlined[*id]);
	table->default_limit = USUAL_ROWS;
	return table;
}

uint32_t flat_row_function(const Table *table, const Profile *profile,
			   unsigned int row)
{
	return table_row(table, row)[NAME].function -
	       profile_function(profile, 0);
}
