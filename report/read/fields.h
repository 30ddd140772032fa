/* The one bounded reader of a chunk's records and a record's fields. After a
 * malformed field, `bad` is set and all that follows reads as zero. */
#ifndef REPORT_READ_FIELDS_H
#define REPORT_READ_FIELDS_H

#include <glib.h>

#include "sampler_format.h"

typedef struct {
	const uint8_t *at;
	const uint8_t *end;
	bool bad;
} Fields;

static inline size_t fields_left(const Fields *fields)
{
	return (size_t)(fields->end - fields->at);
}

static inline void fields_reject(Fields *fields)
{
	fields->bad = true;
	fields->at = fields->end;
}

/* A missing field is zero, as the format says. */
static inline uint64_t fields_number(Fields *fields)
{
	uint64_t value;

	if (fields->at == fields->end)
		return 0;
	if (*fields->at < 0x80)
		return *fields->at++;
	if (varint_get(&fields->at, fields->end, &value))
		return value;
	fields_reject(fields);
	return 0;
}

static inline uint64_t fields_up_to(Fields *fields, uint64_t highest)
{
	uint64_t value = fields_number(fields);

	if (value <= highest)
		return value;
	fields_reject(fields);
	return 0;
}

/* The number of things that follow, each of at least one byte. */
static inline size_t fields_count(Fields *fields)
{
	uint64_t count = fields_number(fields);

	if (count <= fields_left(fields))
		return count;
	fields_reject(fields);
	return 0;
}

/* A length and that many bytes. */
static inline Fields fields_bytes(Fields *fields)
{
	size_t size = fields_count(fields);

	fields->at += size;
	return (Fields){ fields->at - size, fields->at, false };
}

/* The same as a string, which the caller frees. */
static inline char *fields_text(Fields *fields)
{
	Fields text = fields_bytes(fields);

	return g_strndup((const char *)text.at, fields_left(&text));
}

#endif
