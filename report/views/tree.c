/* The call tree: a row for each path of functions, in preorder. */
#include "report/base/array.h"
#include "report/model/call_tree.h"
#include "report/views/cells.h"
#include "report/views/views.h"

/* Text shows every row that has this share, and at least the usual number. */
#define SHARE_SHOWN 0.01

enum {
	TOTAL,
	SELF = TOTAL + SHARE_CELLS,
	DETAIL = SELF + SHARE_CELLS,
	DEPTH = DETAIL + DETAIL_CELLS,
	NAME,
	MODULE,
};

static const Column columns[] = {
	TOTAL_COLUMNS,
	SELF_COLUMNS,
	DETAIL_COLUMNS("total"),
	{ "depth", NULL, COLUMN_ID },
	{ "name", "name", COLUMN_FUNCTION },
	{ "module", NULL, COLUMN_TEXT },
};

Table *tree_table(const Report *report, GError **error)
{
	const Profile *profile = report->profile;
	bool inverted = report->options->inverted;
	Table *table = table_create("tree", columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) tree = call_tree_create(profile, inverted);
	unsigned int heavy = 0;

	(void)error;
	array_each(const CallNode, node, tree) {
		if (!node->depth)
			continue;

		Cell *row = table_add_row(table);
		/* Inverted, the outermost rows are where the time was spent. */
		const Cost *self = !inverted	    ? &node->self :
				   node->depth == 1 ? &node->total :
						      &(Cost){ 0 };

		cells_share(row + TOTAL, report, &node->total);
		cells_share(row + SELF, report, self);
		cells_detail(row + DETAIL, report, &node->total);
		row[DEPTH] = cell_number(node->depth - 1);
		row[NAME] = cell_function(
			profile_function(profile, node->function));
		row[MODULE] = cell_module(report, node->function);
		heavy += row[TOTAL].real >= SHARE_SHOWN;
	}
	table->depth_column = DEPTH;
	table->default_limit = MAX(heavy, USUAL_ROWS);
	return table;
}
