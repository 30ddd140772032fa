/* Appends fields as sampler_format.h lays them out. */
#ifndef REPORT_BASE_BYTES_H
#define REPORT_BASE_BYTES_H

#include <glib.h>

#include "sampler_format.h"

static inline void put_number(GByteArray *out, uint64_t number)
{
	uint8_t varint[FORMAT_MAX_VARINT];

	g_byte_array_append(out, varint, varint_put(varint, number) - varint);
}

static inline void put_bytes(GByteArray *out, const void *bytes, size_t size)
{
	put_number(out, size);
	if (size)
		g_byte_array_append(out, bytes, size);
}

static inline void put_text(GByteArray *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

#endif
