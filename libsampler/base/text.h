/* Builds strings in a fixed buffer, where snprintf may not be called.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_BASE_TEXT_H
#define LIBSAMPLER_BASE_TEXT_H

#include "libsampler/base/base.h"

/* `data` always ends in a NUL. What does not fit is left out. */
struct text {
	char *data;
	size_t capacity;
	size_t length;
	bool overflowed;
};

#define TEXT_IN(buffer) text_start(buffer, sizeof(buffer))
struct text text_start(char *buffer, size_t capacity);

void text_add_bytes(struct text *text, const char *bytes, size_t count);

/* text_add(&text, "any ", "number ", "of strings") */
#define text_add(text, ...) \
	text_add_list(text, (const char *const[]){ __VA_ARGS__, NULL })
void text_add_list(struct text *text, const char *const *strings);

/* Pads with zeros to `width` digits. */
void text_add_number(struct text *text, uint64_t number, unsigned int base,
		     int width);

/* Reads digits and advances `*string`. Fails on none, or on overflow. */
bool text_read_number(const char **string, unsigned int base, uint64_t *number);

/* strcmp may be a sanitizer's or the program's own. */
bool text_equal(const char *a, const char *b);

/* What a negative result of SYS() means. */
const char *text_of_error(long result);

uint64_t text_hash(uint64_t hash, const void *bytes, size_t count);

#endif
