/* Writes records to standard output, for the generators of large profiles. */
#ifndef TESTS_BENCH_RECORDS_H
#define TESTS_BENCH_RECORDS_H

#include <stdio.h>

#include "sampler_format.h"

#define STREAM 1

static uint8_t chunk[1 << 16], fields[1 << 13];
static uint8_t *chunk_end = chunk + sizeof(struct chunk_header);
static uint8_t *fields_end = fields;

static inline void put_numbers(const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fields_end = varint_put(fields_end, numbers[i]);
}

#define PUT(...)                                 \
	put_numbers((uint64_t[]){ __VA_ARGS__ }, \
		    sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static inline void put_text(const char *text)
{
	PUT(strlen(text));
	fields_end = mempcpy(fields_end, text, strlen(text));
}

static inline void end_record(enum record_type type)
{
	chunk_end =
		varint_put(varint_put(chunk_end, type), fields_end - fields);
	chunk_end = mempcpy(chunk_end, fields, fields_end - fields);
	fields_end = fields;
}

static inline void end_chunk(void)
{
	chunk_seal(chunk, STREAM,
		   chunk_end - chunk - sizeof(struct chunk_header));
	fwrite(chunk, 1, chunk_end - chunk, stdout);
	chunk_end = chunk + sizeof(struct chunk_header);
}

#endif
