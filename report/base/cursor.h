/* Reads little-endian fields from untrusted bytes. After any overrun `failed`
 * stays set and every read gives zero, so callers check once. */
#ifndef REPORT_BASE_CURSOR_H
#define REPORT_BASE_CURSOR_H

#include <glib.h>

#include "sampler_format.h"

typedef struct {
	const uint8_t *at;
	const uint8_t *end;
	bool failed;
} Cursor;

static inline Cursor cursor_over(const void *bytes, size_t size)
{
	if (!bytes)
		return (Cursor){ .failed = true };
	return (Cursor){ .at = bytes, .end = (const uint8_t *)bytes + size };
}

static inline size_t cursor_left(const Cursor *in)
{
	return (uintptr_t)in->end - (uintptr_t)in->at;
}

static inline void cursor_fail(Cursor *in)
{
	in->at = in->end;
	in->failed = true;
}

/* Steps over `size` bytes and returns a cursor of their own. */
static inline Cursor cursor_take(Cursor *in, uint64_t size)
{
	if (in->failed || size > cursor_left(in)) {
		cursor_fail(in);
		return cursor_over(NULL, 0);
	}
	in->at += size;
	return cursor_over(in->at - size, size);
}

/* What follows the first `offset` bytes. */
static inline Cursor cursor_from(Cursor in, uint64_t offset)
{
	cursor_take(&in, offset);
	return in;
}

/* `size` is at most 8. */
static inline uint64_t cursor_fixed(Cursor *in, size_t size)
{
	Cursor field = cursor_take(in, size);
	uint64_t value = 0;

	if (!field.failed)
		memcpy(&value, field.at, size);
	return value;
}

static inline uint64_t cursor_varint(Cursor *in)
{
	uint64_t value;

	if (varint_get(&in->at, in->end, &value))
		return value;
	cursor_fail(in);
	return 0;
}

/* All that is left, as a string that the caller frees; "" on failure. */
static inline char *cursor_copy(Cursor in)
{
	return g_strndup(in.failed ? "" : (const char *)in.at,
			 cursor_left(&in));
}

/* A string that ends in NUL; "" on failure. */
static inline const char *cursor_string(Cursor *in)
{
	const char *text = (const char *)in->at;
	size_t room = cursor_left(in);

	cursor_take(in, room ? strnlen(text, room) + 1 : 1);
	return in->failed ? "" : text;
}

#endif
