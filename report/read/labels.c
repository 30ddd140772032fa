/* Gives samples and counts their owners, zones and buckets. */
#include "report/read/recording.h"

/* A list of names, each once. */
typedef struct {
	GArray *names;
	PairIndex index;
} NameList;

static void name_list_deinit(NameList *list)
{
	pair_index_clear(&list->index);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NameList, name_list_deinit)

static uint32_t name_label(NameList *list, const Recording *recording,
			   uint32_t label)
{
	const char *name =
		g_array_index(recording->labels, const char *, label);

	if (!name)
		name = profile_intern(recording->profile, UNKNOWN_NAME);

	uint32_t id = pair_index_add(&list->index, (uintptr_t)name, 0);

	if (id == list->names->len)
		array_add(list->names, &name);
	return id;
}

/* Returns the profile's path for each of the recording's. */
static uint32_t *build_zone_paths(const Recording *recording, NameList *zones)
{
	GArray *zone_paths = recording->profile->zone_paths;
	uint32_t *paths = g_new0(uint32_t, recording->zone_paths.count);
	g_auto(PairIndex) known = { 0 };

	pair_index_add(&known, NO_ID, NO_ID);
	for (uint32_t id = 1; id < recording->zone_paths.count; id++) {
		const Pair *raw = &recording->zone_paths.pairs[id];
		ZonePath path = { paths[raw->second],
				  name_label(zones, recording, raw->first) };

		paths[id] = pair_index_add(&known, path.parent, path.zone);
		if (paths[id] == zone_paths->len)
			array_add(zone_paths, &path);
	}
	return paths;
}

static const Stream *stream_of(const Recording *recording, uint32_t context)
{
	uint32_t thread = recording_context(recording, context)->thread;

	return recording_stream(recording,
				recording_thread(recording, thread)->stream);
}

/* Keeps the recording's contexts in step with the profile's. Returns the new
 * index of each, or NO_ID. */
static uint32_t *build_contexts(Recording *recording, NameList *zones)
{
	Profile *profile = recording->profile;
	g_autofree uint32_t *paths = build_zone_paths(recording, zones);
	g_auto(NameList) buckets = { .names = profile->buckets };
	uint32_t *kept = g_new(uint32_t, recording->contexts->len);

	pair_index_add(&buckets.index, (uintptr_t)profile_bucket(profile, 0),
		       0);
	for (uint32_t id = 0; id < recording->contexts->len; id++) {
		RawContext raw = *recording_context(recording, id);
		Context context = {
			.thread =
				recording_thread(recording, raw.thread)->thread,
			.zone_path = paths[raw.zone_path],
			.kind = sample_head_kind(raw.head),
			.end = sample_head_end(raw.head),
			.flags = raw.head & (SAMPLE_ESTIMATED | SAMPLE_PRECISE),
		};

		kept[id] = NO_ID;
		if (context.thread == NO_ID)
			continue;
		if (raw.bucket != NO_ID)
			context.bucket =
				name_label(&buckets, recording, raw.bucket);
		kept[id] = array_add(profile->contexts, &context);
		*recording_context(recording, kept[id]) = raw;
	}
	g_array_set_size(recording->contexts, profile->contexts->len);
	return kept;
}

static void settle_samples(const Recording *recording, const uint32_t *contexts)
{
	Profile *profile = recording->profile;
	uint32_t kept = 0;

	for (uint32_t id = 0; id < profile->samples->len; id++) {
		Sample sample = *profile_sample(profile, id);

		sample.context = contexts[sample.context];
		if (sample.context == NO_ID)
			continue;

		const Stream *stream = stream_of(recording, sample.context);
		Process *process = profile_process(profile, stream->process);

		if (id < stream->void_before.samples)
			continue;
		sample.time_ns +=
			recording_run(recording, stream->run)->start_ns -
			profile->start_ns;
		process->end_ns = MAX(process->end_ns, sample.time_ns);
		*profile_sample(profile, kept++) = sample;
	}
	g_array_set_size(profile->samples, kept);
}

/* The offsets are of an element's `process`, and of the array's mark. */
static void settle_counts(const Recording *recording, GArray *counts,
			  size_t process_offset, size_t mark_offset)
{
	size_t size = g_array_get_element_size(counts);
	uint32_t kept = 0;

	for (uint32_t id = 0; id < counts->len; id++) {
		char *count = counts->data + id * size;
		uint32_t *owner = G_STRUCT_MEMBER_P(count, process_offset);

		if (*owner != NO_ID) {
			Stream *stream = recording_stream(recording, *owner);

			if (stream->left_out ||
			    id < G_STRUCT_MEMBER(uint32_t, &stream->void_before,
						 mark_offset))
				continue;
			*owner = stream->process;
		}
		memmove(counts->data + kept++ * size, count, size);
	}
	g_array_set_size(counts, kept);
}

#define SETTLE_COUNTS(recording, Type, array)                 \
	settle_counts(recording, (recording)->profile->array, \
		      offsetof(Type, process), offsetof(Marks, array))

void labels_build(Recording *recording)
{
	g_auto(NameList) zones = { .names = recording->profile->zones };
	g_autofree uint32_t *contexts = build_contexts(recording, &zones);

	settle_samples(recording, contexts);
	SETTLE_COUNTS(recording, CallCount, calls);
	SETTLE_COUNTS(recording, BlockCount, blocks);
	SETTLE_COUNTS(recording, ZoneCount, zone_counts);
	SETTLE_COUNTS(recording, Counter, counters);
	array_each(ZoneCount, count, recording->profile->zone_counts)
		count->zone = name_label(&zones, recording, count->zone);
}
