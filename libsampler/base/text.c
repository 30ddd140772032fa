/* Signal-safe. */
#include "libsampler/base/text.h"

#include <string.h>

#include "sampler_format.h"

struct text text_start(char *buffer, size_t capacity)
{
	buffer[0] = '\0';
	return (struct text){ .data = buffer, .capacity = capacity };
}

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
	size_t room = text->capacity - 1 - text->length;

	text->overflowed |= count > room;
	count = MIN(count, room);
	memcpy(text->data + text->length, bytes, count);
	text->length += count;
	text->data[text->length] = '\0';
}

void text_add_list(struct text *text, const char *const *strings)
{
	for (; *strings; strings++)
		text_add_bytes(text, *strings, strlen(*strings));
}

void text_add_number(struct text *text, uint64_t number, unsigned int base,
		     int width)
{
	char digits[24];
	size_t first = sizeof(digits);

	do {
		digits[--first] = "0123456789abcdef"[number % base];
		number /= base;
	} while (--width > 0 || number > 0);
	text_add_bytes(text, digits + first, sizeof(digits) - first);
}

static unsigned int digit_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return digit - '0';
	return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10u : UINT8_MAX;
}

bool text_read_number(const char **string, unsigned int base, uint64_t *number)
{
	const char *start = *string;

	for (*number = 0; digit_value(**string) < base; ++*string)
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit_value(**string),
					   number))
			return false;
	return *string > start;
}

bool text_equal(const char *a, const char *b)
{
	size_t length = strlen(a);

	return strlen(b) == length && memcmp(a, b, length) == 0;
}

const char *text_of_error(long result)
{
	const char *description = strerrordesc_np((int)-result);

	return description ? description : "unknown error";
}

uint64_t text_hash(uint64_t hash, const void *bytes, size_t count)
{
	return checksum_mix(hash, chunk_checksum(hash, bytes, count));
}
