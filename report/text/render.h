/* The three ways to write a table. */
#ifndef REPORT_TEXT_RENDER_H
#define REPORT_TEXT_RENDER_H

#include "report/text/table.h"

typedef void TableRenderer(const Table *table, const Report *report, FILE *out);

/* The header, and as many rows as the limit allows. */
void render_text(const Table *table, const Report *report, FILE *out);

/* Every row, whatever the limit. */
void render_json(const Table *table, const Report *report, FILE *out);
void render_csv(const Table *table, const Report *report, FILE *out);

#endif
