/* What sampler-cc leaves in a program for the library to find.
 *
 * Each module has a section of marks. A mark joins the start of a piece of a
 * source line's code to a 64-bit counter; pieces that always run together share
 * one. A constructor passes the section's bounds to the library, if it is there. */
#ifndef SAMPLER_LINES_H
#define SAMPLER_LINES_H

#include <stdint.h>

#define LINES_SECTION "sampler_lines_1"
#define LINES_REGISTER "sampler_lines_register_1"

/* Added to `counter` in the mark at a function's first instruction. */
#define LINE_MARK_IS_ENTRY 1

/* Each is a distance from the mark itself. */
struct line_mark {
	int32_t code;
	int32_t counter;
};

#endif
