#include "report/views/cells.h"

void cells_share(Cell *cells, const Report *report, const Cost *cost)
{
	cells[0] = cell_real((double)cost->weight /
			     (double)MAX(report->summary->total.weight, 1));
	cells[1] = cell_number(cost->weight);
}

void cells_detail(Cell *cells, const Report *report, const Cost *cost)
{
	if (report->profile->clock == SAMPLE_CLOCK_WALL &&
	    report->profile->metric == METRIC_TIME) {
		cells[0] = cell_number(cost->running);
		cells[1] = cell_number(cost->waiting);
	}
	cells[2] = cell_number(cost->samples);
}

void cells_part(Cell *cells, const Report *report, const Cost *cost)
{
	cells_share(cells, report, cost);
	cells[SHARE_CELLS] = cell_number(cost->weight);
	cells_detail(cells + SHARE_CELLS + 1, report, cost);
}

Cell cell_unless_zero(uint64_t number)
{
	return number ? cell_number(number) : (Cell){ 0 };
}

Cell cell_per_call(const Report *report, const Cost *cost, uint64_t calls)
{
	return cell_ratio((double)cost->weight,
			  report->profile->counts_unfiltered ? 0 :
							       (double)calls);
}

Cell cell_module(const Report *report, uint32_t function)
{
	return cell_text(profile_module_name(report->profile, function));
}
