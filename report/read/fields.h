/* The fields of a record, as sampler_format.h lays them out. */
#ifndef REPORT_READ_FIELDS_H
#define REPORT_READ_FIELDS_H

#include "report/base/cursor.h"

/* A missing field is zero, as the format says. */
static inline uint64_t fields_number(Cursor *fields)
{
	if (fields->at == fields->end)
		return 0;
	return *fields->at < 0x80 ? *fields->at++ : cursor_varint(fields);
}

static inline uint64_t fields_up_to(Cursor *fields, uint64_t highest)
{
	uint64_t value = fields_number(fields);

	if (value <= highest)
		return value;
	cursor_fail(fields);
	return 0;
}

/* The number of things that follow, each of at least one byte. */
static inline size_t fields_count(Cursor *fields)
{
	uint64_t count = fields_number(fields);

	if (count <= cursor_left(fields))
		return count;
	cursor_fail(fields);
	return 0;
}

/* A length and that many bytes. */
static inline Cursor fields_bytes(Cursor *fields)
{
	return cursor_take(fields, fields_number(fields));
}

/* The same as a string, which the caller frees. */
static inline char *fields_text(Cursor *fields)
{
	return cursor_copy(fields_bytes(fields));
}

#endif
