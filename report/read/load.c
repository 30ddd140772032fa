#include "report/read/load.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "report/base/error.h"
#include "report/read/recording.h"

#define CHUNKS_PER_PROGRESS 256

typedef struct {
	uint64_t done;
	uint64_t total;
} Progress;

static void note_damage(Profile *profile, const char *path,
			const ChunkReader *reader, uint64_t malformed)
{
	uint64_t damaged = reader->skipped - reader->cut_tail;

	profile->skipped_bytes += reader->skipped + malformed;
	if (reader->newer_version)
		profile_add_note(
			profile,
			"%s has parts in format version %u, which were skipped: use a newer sampler-report.",
			path, reader->newer_version);
	if (damaged)
		profile_add_note(profile,
				 "%s is damaged: skipped %" PRIu64
				 " bytes, the first at offset %" PRIu64 ".",
				 path, damaged, reader->first_skipped);
	if (malformed)
		profile_add_note(profile,
				 "%s is damaged: skipped %" PRIu64
				 " bytes of malformed records.",
				 path, malformed);
	if (reader->cut_tail)
		profile_add_note(
			profile,
			"%s is cut short, or still being written: skipped its last %" PRIu64
			" bytes.",
			path, reader->cut_tail);
}

static bool read_file(Recording *recording, const char *path,
		      Progress *progress, GError **error)
{
	const LoadOptions *options = recording->options;
	g_autoptr(ChunkReader) reader = chunk_reader_open(path, error);
	uint64_t malformed = 0;
	Chunk chunk;

	if (!reader)
		return false;
	if (firmprof_detect(reader))
		return firmprof_read(recording, reader, path, error);
	array_add(recording->inputs, &(Input){ .path = path, .run = NO_ID });
	while (chunk_reader_next(reader, &chunk)) {
		malformed += records_read(recording, &chunk);
		if (options->progress &&
		    recording->chunk % CHUNKS_PER_PROGRESS == 0)
			options->progress(progress->done + reader->offset,
					  progress->total,
					  options->progress_data);
	}
	progress->done += reader->offset;
	note_damage(recording->profile, path, reader, malformed);
	return chunk_reader_finish(reader, error);
}

static bool read_files(Recording *recording, const char *const *paths,
		       GError **error)
{
	Progress progress = { 0 };
	struct stat status;

	for (const char *const *path = paths; *path; path++)
		if (recording->options->progress && stat(*path, &status) == 0)
			progress.total += status.st_size;
	for (const char *const *path = paths; *path; path++)
		if (!read_file(recording, *path, &progress, error))
			return false;
	tasks_adopt_orphans(recording);
	frames_want(recording);
	return true;
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(((const Sample *)left)->time_ns,
		       ((const Sample *)right)->time_ns);
}

/* So that no sum of weights, or difference of two, can overflow. */
static bool check_total(const Profile *profile, GError **error)
{
	unsigned __int128 total = 0;

	array_each(const Sample, sample, profile->samples)
		total += sample->weight;
	return total <= INT64_MAX ||
	       fail(error,
		    "the samples add up to over %s, so a file must be damaged",
		    profile->metric == METRIC_TIME ? "292 years" :
						     "9 exabytes");
}

Profile *profile_load(const char *const *paths, const LoadOptions *options,
		      GError **error)
{
	g_autoptr(Profile) profile = profile_create();

	profile->metric = options->metric;
	profile->symbolizer = symbolizer_create(&options->symbols);

	g_autoptr(Recording) recording =
		recording_create(profile, profile->symbolizer, options);

	if (!read_files(recording, paths, error) ||
	    !tasks_choose_clock(recording, error))
		return NULL;
	symbolizer_resolve(profile->symbolizer);
	tasks_build(recording);
	labels_build(recording);
	firmprof_build(recording);
	if (!frames_build(recording, error))
		return NULL;
	if (options->metric == METRIC_TIME)
		reconcile_time(recording);
	if (!check_total(profile, error))
		return NULL;
	if (!options->any_order)
		g_array_sort(profile->samples, compare_times);
	return g_steal_pointer(&profile);
}

bool load_addresses(const char *path, Symbolizer *symbolizer, GError **error)
{
	const char *paths[] = { path, NULL };
	/* Addresses are gathered whatever the metric, and this keeps fewest. */
	LoadOptions options = { .metric = METRIC_BYTES };
	g_autoptr(Profile) profile = profile_create();
	g_autoptr(Recording) recording =
		recording_create(profile, symbolizer, &options);

	return read_files(recording, paths, error);
}
