/* Signal-safe. */
#include "libsampler/record/stream.h"

#include <sys/prctl.h>

#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/output/chunk.h"
#include "libsampler/output/output.h"
#include "libsampler/output/ring.h"
#include "libsampler/record/records.h"
#include "libsampler/setup/run.h"
#include "libsampler/setup/settings.h"

/* What a killed program may lose: this much running time, or, in one that is
 * nearly idle, the samples of this much elapsed time. */
#define DRAIN_AFTER_RUNNING (54 * MILLISECOND)
#define DRAIN_AFTER_ELAPSED SECOND
#define DRAIN_AFTER_WAITING (50 * MILLISECOND)
/* The process's clocks cost several samples' worth to read. */
#define USAGE_INTERVAL (500 * MILLISECOND)

/* In the ring, a record other than a sample. No sample's head is this. */
#define QUEUED_RECORD UINT8_MAX
#define MAX_QUEUED_RECORD 255

struct queued_record {
	uint8_t head, type, size;
	uint8_t fields[];
};

const struct extension *_Atomic extensions;

static struct {
	atomic_bool is_open, is_locked;
	pid_t pid;
	_Atomic int64_t undrained_running, next_drain;
	int64_t next_usage;
	uint64_t window;
	uint64_t lost;
	struct usage recorded;
} stream;

LARGE struct ring stream_ring;

HOT bool stream_is_open(void)
{
	return load_relaxed(&stream.is_open);
}

bool stream_is_ours(void)
{
	long pid = SYS(getpid);

	return stream.pid && (pid == stream.pid || pid == -EPERM);
}

bool stream_is_root(void)
{
	return (uint64_t)stream.pid == run.root_pid;
}

static void begin_records(unsigned int flags, int64_t now)
{
	chunk_begin_stream();
	stream.lost = 0;
	records_write_process(flags, stream.pid, now);
	extensions_call(stream_began);
}

void stream_begin(void)
{
	int64_t now = clock_now();

	ring_clear(&stream_ring);
	stream.pid = (pid_t)SYS(getpid);
	stream.is_locked = false;
	stream.undrained_running = 0;
	stream.next_drain = now + DRAIN_AFTER_ELAPSED;
	stream.next_usage = 0;
	stream.recorded = usage_start();
	stream.window = output_window();
	begin_records(stream_is_root() ? PROCESS_ROOT : 0, now);
	stream.is_open = !output_has_failed();
}

HOT void stream_add_sample(const struct sample *sample)
{
	const struct labels *labels = sample->labels;
	uint32_t depth = sample->stack->depth;
	size_t frames_size = depth * sizeof(uint64_t);
	size_t zones_size = labels->zone_count * sizeof(uint32_t);
	bool is_labelled = labels->bucket || labels->zone_count;
	struct queued_sample *queued = ring_reserve(
		&stream_ring, sizeof(*queued) + frames_size + zones_size);

	if (!queued)
		return;
	*queued = (struct queued_sample){
		.head = (uint8_t)sample_head(
			sample->kind, sample->stack->end,
			sample->flags | (is_labelled ? SAMPLE_LABELLED : 0)),
		.zone_count = (uint8_t)labels->zone_count,
		.depth = (uint16_t)depth,
		.thread = sample->thread->id,
		.bucket = labels->bucket,
		.time = sample->time,
		.weight = sample->weight,
	};
	memcpy(queued->frames, sample->stack->frames, frames_size);
	if (zones_size)
		memcpy((char *)queued->frames + frames_size, labels->zones,
		       zones_size);
	ring_commit(queued);
	if (sample->kind == SAMPLE_RUNNING)
		stream.undrained_running += sample->weight;
}

static void add_record(enum record_type type, const uint8_t *fields,
		       const uint8_t *end)
{
	struct queued_record *queued =
		ring_reserve(&stream_ring, sizeof(*queued) + (end - fields));

	if (!queued)
		return;
	queued->head = QUEUED_RECORD;
	queued->type = (uint8_t)type;
	queued->size = (uint8_t)(end - fields);
	memcpy(queued->fields, fields, queued->size);
	ring_commit(queued);
}

void stream_add_note(const char *note)
{
	uint8_t fields[MAX_QUEUED_RECORD];

	add_record(RECORD_NOTE, fields,
		   record_put_text(fields, note,
				   MIN(strlen(note), sizeof(fields) - 2)));
}

void stream_add_thread_named(struct thread *thread, const char *name,
			     bool is_ending)
{
	uint8_t fields[MAX_QUEUED_RECORD];
	bool is_renamed =
		*name && memcmp(name, thread->name, THREAD_NAME_SIZE) != 0;

	if (is_renamed)
		memcpy(thread->name, name, THREAD_NAME_SIZE);
	if (is_renamed || is_ending || !thread->is_described)
		add_record(RECORD_THREAD, fields,
			   records_put_thread(fields, thread,
					      is_ending ? clock_now() : 0));
	thread->is_described = true;
}

void stream_add_thread(struct thread *thread, bool is_ending)
{
	char name[THREAD_NAME_SIZE] = { 0 };

	SYS(prctl, PR_GET_NAME, name);
	stream_add_thread_named(thread, name, is_ending);
}

static void write_queued(const struct queued_sample *sample)
{
	const struct queued_record *record = (const void *)sample;

	if (record->head == QUEUED_RECORD) {
		uint8_t *out = record_begin((enum record_type)record->type);

		memcpy(out, record->fields, record->size);
		record_end(out + record->size);
		return;
	}
	chunk_add_sample(sample);
	if (sample_head_kind(sample->head) != SAMPLE_ALLOCATION)
		usage_add_charged((int64_t)sample->weight);
}

/* Samples still in the ring go to the new file, as does the use that the old
 * one has not recorded. So a file is never touched after its time is up. */
COLD static void rotate(int64_t now)
{
	uint64_t window = run_window_at(now);

	if (window == stream.window)
		return;
	stream.window = window;
	if (!output_rotate(window)) {
		stream_add_note(
			"The next file of the rotation could not be created, so this one went on.");
		return;
	}
	usage_carry_over(stream.recorded);
	begin_records(PROCESS_CONTINUED, now);
	records_write_live_threads(now);
	extensions_call(write_counts);
}

HOT static void drain(int64_t now, bool is_final, enum process_end end)
{
	uint32_t position = ring_first(&stream_ring);
	bool rotates = settings.rotation && run.state == RUN_RECORDS_TO_FILE;

	stream.undrained_running = 0;
	stream.next_drain = now + (settings.clock == SAMPLE_CLOCK_WALL ?
					   DRAIN_AFTER_WAITING :
					   DRAIN_AFTER_ELAPSED);
	if (rotates)
		rotate(now);
	extensions_call(describe);
	for (const void *entry; (entry = ring_next(&stream_ring, &position));)
		write_queued(entry);
	if (is_final) {
		records_write_live_threads(now);
		extensions_call(write_counts);
	}
	if (is_final || rotates || now >= stream.next_usage) {
		stream.next_usage = now + USAGE_INTERVAL;
		stream.recorded = usage_read(now);
		stream.lost += atomic_exchange(&stream_ring.lost, 0);
		records_write_usage(
			usage_since_start(stream.recorded), stream.lost, now,
			rotates && end == PROCESS_RUNNING ? PROCESS_ROTATED :
							    end);
	}
	chunk_flush();
	ring_release(&stream_ring, position);
	if (unlikely(output_has_failed()) && output_report_failure())
		stream.is_open = false;
}

HOT static bool try_lock(void)
{
	if (atomic_exchange(&stream.is_locked, true))
		return false;
	if (stream.is_open)
		return true;
	stream_unlock();
	return false;
}

bool stream_lock(void)
{
	for (int round = 0; !try_lock();)
		if (!stream.is_open || !sys_wait_a_little(&round))
			return false;
	return true;
}

void stream_unlock(void)
{
	store_release(&stream.is_locked, false);
}

HOT void stream_drain_if_due(int64_t now, bool from_aside)
{
	if ((load_relaxed(&stream.undrained_running) < DRAIN_AFTER_RUNNING &&
	     now < load_relaxed(&stream.next_drain) &&
	     ring_bytes_used(&stream_ring) < RING_SIZE / 2) ||
	    !try_lock())
		return;
	output_use_aside_table(from_aside);
	drain(now, false, PROCESS_RUNNING);
	output_use_aside_table(false);
	stream_unlock();
}

struct usage stream_flush(enum process_end end, int64_t now)
{
	enum { MOST_ROUNDS = 100 };
	uint32_t position = ring_first(&stream_ring);
	uint32_t last = position + ring_bytes_used(&stream_ring);

	/* An entry that another thread is writing holds back those after it. */
	for (int round = 0;
	     (int32_t)(last - position) > 0 && round < MOST_ROUNDS;)
		if (!ring_next(&stream_ring, &position))
			sys_wait_a_little(&round);
	drain(now, true, end);
	return stream.recorded;
}

void stream_reset(int64_t now)
{
	stream_flush(PROCESS_RUNNING, now);
	usage_reset(now);
	extensions_call(discard_counts, false);
	stream.lost = 0;
	record_end(record_begin(RECORD_RESET));
	stream_flush(PROCESS_RUNNING, now);
}

void stream_close(void)
{
	stream.is_open = false;
}
