#include "report/read/recording.h"

Recording *recording_create(Profile *profile, Symbolizer *symbolizer,
			    const LoadOptions *options)
{
	Recording *recording = g_new0(Recording, 1);

	recording->profile = profile;
	recording->symbolizer = symbolizer;
	recording->options = options;
	recording->inputs = array_of(Input);
	recording->streams = array_of(Stream);
	recording->runs = array_of(RawRun);
	recording->threads = array_of(RawThread);
	recording->contexts = array_of(RawContext);
	recording->labels = array_of(const char *);
	recording->used_modules = array_of(uint32_t);
	recording->latest_streams = g_hash_table_new(NULL, NULL);
	recording->run_ends = g_hash_table_new(NULL, NULL);
	recording->firmprof_files = array_of(FirmprofFile);
	pair_index_add(&recording->zone_paths, NO_ID, NO_ID);
	pair_index_add(&recording->label_sets, NO_ID, EMPTY_PATH);
	for (unsigned int end = 0; end < STACK_END_COUNT; end++)
		pair_index_add(&recording->stacks, end, NO_ID);
	return recording;
}

void recording_destroy(Recording *recording)
{
	GArray *arrays[] = {
		recording->inputs,	 recording->streams,  recording->runs,
		recording->threads,	 recording->contexts, recording->labels,
		recording->used_modules,
	};
	PairIndex *indexes[] = {
		&recording->stream_index,  &recording->run_index,
		&recording->thread_index,  &recording->label_index,
		&recording->context_index, &recording->module_uses,
		&recording->module_index,  &recording->places,
		&recording->zone_paths,	   &recording->label_sets,
		&recording->stacks,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_array_unref(arrays[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++)
		pair_index_clear(indexes[i]);
	g_hash_table_unref(recording->latest_streams);
	g_hash_table_unref(recording->run_ends);
	array_each(FirmprofFile, file, recording->firmprof_files)
		g_free(file->values);
	g_array_unref(recording->firmprof_files);
	g_free(recording->stack_places);
	g_free(recording);
}

void recording_enter_stream(Recording *recording, uint64_t id, bool again)
{
	gpointer key = GSIZE_TO_POINTER(id);
	uint32_t copy = GPOINTER_TO_UINT(
		g_hash_table_lookup(recording->latest_streams, key));

	if (again)
		g_hash_table_insert(recording->latest_streams, key,
				    GUINT_TO_POINTER(++copy));
	recording->stream = pair_index_add(&recording->stream_index, id, copy);
	if (recording->stream < recording->streams->len)
		return;

	Stream stream = {
		.id = id,
		.copy = copy,
		.input = recording->inputs->len - 1,
		.rank = -1,
		.host = "",
		.name = UNKNOWN_NAME,
		.command = UNKNOWN_NAME,
		.run = NO_ID,
		.anonymous_module = NO_ID,
		.process = NO_ID,
	};

	array_add(recording->streams, &stream);
}

uint32_t recording_add_run(Recording *recording, uint64_t id, uint32_t copy)
{
	uint32_t run = pair_index_add(&recording->run_index, id, copy);

	if (run == recording->runs->len)
		array_add(recording->runs, &(RawRun){ .run = NO_ID });
	return run;
}

uint32_t recording_add_thread(Recording *recording, uint64_t id)
{
	uint32_t thread =
		pair_index_add(&recording->thread_index, id, recording->stream);

	if (thread == recording->threads->len)
		array_add(recording->threads,
			  &(RawThread){ .stream = recording->stream,
					.thread = NO_ID });
	return thread;
}

uint32_t recording_add_label(Recording *recording, enum name_kind kind,
			     uint64_t id)
{
	uint32_t label = pair_index_add(&recording->label_index, id,
					recording->stream << 1 | kind);

	if (label == recording->labels->len)
		g_array_set_size(recording->labels, label + 1);
	return label;
}

static uint32_t anonymous_module(Recording *recording)
{
	static const Module module = {
		.name = "[anonymous]",
		.path = "[anonymous]",
		.build_id = "",
		.high = UINT64_MAX,
		.anonymous = true,
	};
	Stream *stream = recording_stream(recording, recording->stream);

	if (stream->anonymous_module == NO_ID) {
		/* Keeps the index in step with the array. */
		pair_index_add(&recording->module_index, recording->stream, 1);
		stream->anonymous_module =
			array_add(recording->profile->modules, &module);
	}
	return stream->anonymous_module;
}

uint32_t recording_find_module(Recording *recording, uint64_t id)
{
	if (id == 0)
		return anonymous_module(recording);

	uint32_t use =
		pair_index_find(&recording->module_uses, id, recording->stream);

	if (use == PAIR_ABSENT)
		return LOST_MODULE;
	return g_array_index(recording->used_modules, uint32_t, use);
}
