/* Signal-safe. */
#include "libsampler/output/chunk.h"

#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/output/output.h"
#include "libsampler/setup/run.h"
#include "libsampler/unwind/modules.h"

#define FULL_ENOUGH (32u << 10)
#define RECORD_HEAD_SIZE 2
#define THREADS_REMEMBERED 32

LARGE struct {
	uint64_t stream;
	size_t size;
	int64_t last_microsecond;
	/* Each thread's latest sample in this chunk, by thread id, and a bit
	 * for each that is set. */
	uint32_t remembered;
	const struct queued_sample *latest[THREADS_REMEMBERED];
	uint8_t header[sizeof(struct chunk_header)];
	uint8_t payload[FULL_ENOUGH + CHUNK_MAX_RECORD + 2 * FORMAT_MAX_VARINT];
} chunk;

static void start_chunk(void)
{
	chunk.size = 0;
	chunk.last_microsecond = 0;
	chunk.remembered = 0;
}

void chunk_begin_stream(void)
{
	/* Processes forked from one parent share their random state. */
	chunk.stream = checksum_mix(clock_random(), run.id + SYS(getpid)) | 1;
	start_chunk();
}

HOT void chunk_flush(void)
{
	if (chunk.size == 0)
		return;
	chunk_seal(chunk.header, chunk.stream, chunk.size);
	output_write(chunk.header, sizeof(chunk.header) + chunk.size);
	start_chunk();
}

HOT uint8_t *record_begin(enum record_type type)
{
	if (chunk.size >= FULL_ENOUGH)
		chunk_flush();
	chunk.payload[chunk.size] = (uint8_t)type;
	return chunk.payload + chunk.size + RECORD_HEAD_SIZE;
}

uint8_t *record_put_text(uint8_t *out, const void *text, size_t size)
{
	out = varint_put(out, size);
	return (uint8_t *)memcpy(out, text, size) + size;
}

HOT void record_end(const uint8_t *end)
{
	uint8_t *fields = chunk.payload + chunk.size + RECORD_HEAD_SIZE;
	size_t size = end - fields;
	/* One byte was left for the size, which suits most records. */
	size_t extra = (size >= 1 << 7) + (size >= 1 << 14);

	if (extra)
		memmove(fields + extra, fields, size);
	varint_put(fields - 1, size);
	chunk.size += RECORD_HEAD_SIZE + extra + size;
}

HOT void chunk_describe_module(uint32_t id)
{
	struct module *module = modules_get(id);

	if (id == 0 || module->described_in == chunk.stream)
		return;
	module->described_in = chunk.stream;

	uint8_t *out = record_begin(RECORD_MODULE);

	out = varint_put(out, id);
	out = varint_put(out, module->flags);
	out = varint_put(out, module->first_bias);
	out = varint_put(out, module->extent.start);
	out = varint_put(out, module->extent.end);
	out = record_put_text(out, module->build_id, module->build_id_size);
	out = record_put_text(out, module->path, strlen(module->path));
	out = varint_put(out, module->file_size);
	record_end(varint_put(out, module->file_mtime));
}

static uint32_t count_shared_frames(const struct queued_sample *sample)
{
	uint32_t slot = sample->thread % THREADS_REMEMBERED;
	const struct queued_sample *earlier = chunk.latest[slot];
	uint32_t shared = 0;

	if (!(chunk.remembered >> slot & 1) ||
	    earlier->thread != sample->thread)
		return 0;
	while (shared < sample->depth && shared < earlier->depth &&
	       sample->frames[sample->depth - 1 - shared] ==
		       earlier->frames[earlier->depth - 1 - shared])
		shared++;
	return shared;
}

static uint8_t *put_frames(uint8_t *out, const struct queued_sample *sample,
			   uint32_t shared)
{
	uint32_t count = sample->depth - shared;

	out = varint_put(out, shared);
	out = varint_put(out, count);
	while (count-- > 0) {
		uint64_t place = sample->frames[count];
		bool follows = count + 1 < sample->depth &&
			       place_module(sample->frames[count + 1]) ==
				       place_module(place);

		if (follows) {
			int64_t step =
				(int64_t)(place - sample->frames[count + 1]);

			out = varint_put(out, zigzag_encode(step) << 1);
		} else {
			out = varint_put(out, place_address(place) << 1 | 1);
			out = varint_put(out, place_module(place));
		}
	}
	return out;
}

static uint8_t *put_labels(uint8_t *out, const struct queued_sample *sample)
{
	const uint32_t *zones = (const void *)&sample->frames[sample->depth];

	out = varint_put(out, sample->bucket);
	out = varint_put(out, sample->zone_count);
	for (int i = 0; i < sample->zone_count; i++)
		out = varint_put(out, zones[i]);
	return out;
}

HOT void chunk_add_sample(const struct queued_sample *sample)
{
	int64_t microsecond =
		(sample->time - (int64_t)run.start_time) / MICROSECOND;
	uint32_t slot = sample->thread % THREADS_REMEMBERED;
	uint32_t shared = count_shared_frames(sample);

	for (uint32_t i = 0, last = 0; i < sample->depth - shared; i++)
		if (place_module(sample->frames[i]) != last)
			chunk_describe_module(
				last = place_module(sample->frames[i]));

	uint8_t *out = record_begin(RECORD_SAMPLE);

	/* That may have begun another chunk. */
	if (!(chunk.remembered >> slot & 1))
		shared = 0;
	out = varint_put(out, sample->head);
	out = varint_put(out, sample->thread);
	out = varint_put(out,
			 zigzag_encode(microsecond - chunk.last_microsecond));
	out = varint_put(out, sample->weight);
	if (sample->head & SAMPLE_LABELLED)
		out = put_labels(out, sample);
	record_end(put_frames(out, sample, shared));

	chunk.last_microsecond = microsecond;
	chunk.latest[slot] = sample;
	chunk.remembered |= 1u << slot;
}
