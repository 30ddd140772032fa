/* From streams to runs, processes and threads. */
#include "report/base/error.h"
#include "report/read/recording.h"

/* A stream that lost its RECORD_PROCESS belongs to its file's run. Among
 * several it stands alone, and none may count it again as a child. */
void tasks_adopt_orphans(Recording *recording)
{
	array_each(Stream, stream, recording->streams) {
		Input *input = recording_input(recording, stream->input);

		if (stream->described)
			continue;
		input->has_orphans = true;
		stream->run = input->run;
		if (input->run == NO_ID || input->several_runs)
			stream->run =
				recording_add_run(recording, stream->id, NO_ID);
	}
	array_each(const Stream, stream, recording->streams) {
		const Input *input = recording_input(recording, stream->input);

		if (input->has_orphans && input->several_runs)
			recording_run(recording, stream->run)->own_use_only =
				true;
	}
}

bool tasks_choose_clock(Recording *recording, GError **error)
{
	const LoadOptions *options = recording->options;
	const Stream *first = NULL;

	array_each(Stream, stream, recording->streams) {
		stream->left_out =
			options->has_clock &&
			(!stream->described || stream->clock != options->clock);
		if (stream->left_out || !stream->described)
			continue;
		if (!first)
			first = stream;
		if (stream->clock != first->clock &&
		    options->metric == METRIC_TIME)
			return fail(
				error,
				"%s time in %s cannot be added to %s time in %s; choose one with --clock",
				clock_name(stream->clock),
				recording_input(recording, stream->input)->path,
				clock_name(first->clock),
				recording_input(recording, first->input)->path);
	}
	if (!first)
		return !options->has_clock ||
		       fail(error, "no run was recorded with the %s clock",
			    clock_name(options->clock));
	recording->profile->clock = first->clock;
	recording->profile->period_ns = first->period_ns;
	recording->profile->tick_ns = first->tick_ns;
	return true;
}

static int compare_starts(const void *left, const void *right, void *data)
{
	const Stream *a = *(Stream *const *)left, *b = *(Stream *const *)right;
	uint64_t a_run = recording_run(data, a->run)->start_ns;
	uint64_t b_run = recording_run(data, b->run)->start_ns;

	if (a->described != b->described)
		return COMPARE(b->described, a->described);
	return a_run != b_run ? COMPARE(a_run, b_run) :
				COMPARE(a->start_ns, b->start_ns);
}

static RawRun *add_run(Recording *recording, const Stream *stream)
{
	Profile *profile = recording->profile;
	RawRun *raw = recording_run(recording, stream->run);

	if (raw->run != NO_ID)
		return raw;
	if (!profile->runs->len)
		profile->start_ns = raw->start_ns;
	raw->start_ns = MAX(raw->start_ns, profile->start_ns);
	raw->first = stream;
	raw->run = array_add(profile->runs,
			     &(Run){ stream->command, raw->start_ns });
	return raw;
}

/* What is known of the latest process to have some pid. */
typedef struct {
	const Stream *latest;
	const Stream *busiest;
} Holder;

static void join_process(Recording *recording, Stream *stream, Holder *holder)
{
	Profile *profile = recording->profile;
	const RawRun *run = add_run(recording, stream);
	uint64_t offset = run->start_ns - profile->start_ns;

	if (holder->latest && holder->latest->end != PROCESS_EXITED &&
	    stream->described) {
		stream->process = holder->latest->process;
	} else {
		Process process = {
			.host = stream->host,
			.pid = stream->pid,
			.parent_pid = stream->parent_pid,
			.rank = stream->rank,
			.run = run->run,
			.start_ns = offset + stream->start_ns,
		};

		stream->process = array_add(profile->processes, &process);
		holder->busiest = stream;
	}
	holder->latest = stream;
	if (stream->used_ns >= holder->busiest->used_ns)
		holder->busiest = stream;

	Process *process = profile_process(profile, stream->process);

	process->name = holder->busiest->name;
	process->command = holder->busiest->command;
	process->end_ns = offset + MAX(stream->end_ns, stream->start_ns);
	process->lost_samples += stream->lost_samples;
}

static void build_processes(Recording *recording)
{
	g_autoptr(GPtrArray) streams = g_ptr_array_new();
	g_autofree Holder *holders = g_new0(Holder, recording->streams->len);
	g_auto(PairIndex) hosts = { 0 };
	g_auto(PairIndex) pids = { 0 };

	array_each(Stream, stream, recording->streams)
		if (!stream->left_out)
			g_ptr_array_add(streams, stream);
	g_ptr_array_sort_with_data(streams, compare_starts, recording);
	for (unsigned int i = 0; i < streams->len; i++) {
		Stream *stream = streams->pdata[i];
		uint32_t host = pair_index_add(&hosts, (uintptr_t)stream->host,
					       stream->run);

		join_process(
			recording, stream,
			&holders[pair_index_add(&pids, stream->pid, host)]);
	}
}

/* A thread lives on through a rotation, with its id and its name. The main one
 * lives on through exec too, and is named as it was in the busiest program. */
static void build_threads(Recording *recording)
{
	Profile *profile = recording->profile;
	g_auto(PairIndex) names = { 0 };
	g_auto(PairIndex) known = { 0 };

	for (uint32_t id = 0; id < recording->threads->len; id++) {
		RawThread *raw = recording_thread(recording, id);
		const Stream *stream = recording_stream(recording, raw->stream);
		Thread thread = { raw->name ? raw->name : UNKNOWN_NAME,
				  raw->tid, stream->process };

		if (stream->left_out)
			continue;

		bool is_main = raw->name && raw->tid == stream->pid;
		uint32_t name = pair_index_add(
			&names, is_main ? 0 : (uintptr_t)thread.name,
			raw->name ? NO_ID : id);

		raw->thread = pair_index_add(
			&known, pair_join(thread.process, thread.tid), name);
		if (raw->thread == profile->threads->len)
			array_add(profile->threads, &thread);
		else if (stream->name ==
			 profile_process(profile, thread.process)->name)
			*profile_thread(profile, raw->thread) = thread;
	}
}

void tasks_build(Recording *recording)
{
	build_processes(recording);
	build_threads(recording);
}
