/* Encodes records and gathers them into chunks, each written with one call.
 * Signal-safe: everything here. It all needs the stream's lock. */
#ifndef LIBSAMPLER_OUTPUT_CHUNK_H
#define LIBSAMPLER_OUTPUT_CHUNK_H

#include "libsampler/base/base.h"
#include "sampler_format.h"

/* The most that one record's fields may take. */
#define CHUNK_MAX_RECORD (32u << 10)

/* A sample as it waits in the ring. The zone ids follow the frames. */
struct queued_sample {
	uint8_t head;
	uint8_t zone_count;
	uint16_t depth;
	uint32_t thread;
	uint32_t bucket;
	int64_t time;
	uint64_t weight;
	uint64_t frames[];
};

/* Discards what is gathered, and starts on another stream. */
void chunk_begin_stream(void);

/* Put the fields at the address that record_begin() returns, using varint_put()
 * and record_put_text(), and pass their end to record_end(). */
uint8_t *record_begin(enum record_type type);
uint8_t *record_put_text(uint8_t *out, const void *text, size_t size);
void record_end(const uint8_t *end);

/* Call it for each module that a record will name, before record_begin(). */
void chunk_describe_module(uint32_t id);

/* `sample` must stay valid until the next chunk_flush(). */
void chunk_add_sample(const struct queued_sample *sample);

void chunk_flush(void);

#endif
