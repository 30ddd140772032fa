/* Streams the page's data as JSON. A tree of json_t for a million stack nodes
 * would cost more than all the rest of the report. */
#ifndef REPORT_HTML_DATA_H
#define REPORT_HTML_DATA_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
	FILE *out;
	bool needs_comma;
} Data;

/* `key` is a plain word, or NULL inside a list. */
void data_open(Data *data, const char *key, char bracket);
void data_close(Data *data, char bracket);

void data_number(Data *data, const char *key, int64_t number);
/* NO_ID becomes -1. */
void data_id(Data *data, const char *key, uint32_t id);
/* NULL becomes null. No text can end the <script> that holds the data. */
void data_text(Data *data, const char *key, const char *text);

/* A list of `count` elements, each written by the statement, which sees
 * its index. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define data_list(data, key, index, count, statement)              \
	do {                                                       \
		data_open(data, key, '[');                         \
		for (uint32_t index = 0; index < (count); index++) \
			statement;                                 \
		data_close(data, ']');                             \
	} while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
