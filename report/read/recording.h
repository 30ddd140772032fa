/* What the files say, on its way to becoming a profile. Private to read/.
 *
 * Samples and counts go straight into the profile's arrays, so that they are
 * never held twice, but with these meanings until the last steps of loading:
 * a stack is a raw one, a frame a place, a zone a label, a process a Stream,
 * and a time is since its own run's start. */
#ifndef REPORT_READ_RECORDING_H
#define REPORT_READ_RECORDING_H

#include "report/base/array.h"
#include "report/read/chunks.h"
#include "report/read/fields.h"
#include "report/read/load.h"

/* The module of code whose RECORD_MODULE was lost. */
#define LOST_MODULE NO_ID

/* The lengths of the profile's arrays at some point in the files. */
typedef struct {
	uint32_t samples;
	uint32_t calls;
	uint32_t blocks;
	uint32_t zone_counts;
	uint32_t counters;
} Marks;

typedef struct {
	uint64_t id;
	/* How often this id began before: a file may be given twice. */
	uint32_t copy;
	uint32_t input;

	/* From RECORD_PROCESS, if that survived. */
	bool described;
	unsigned int flags;
	uint32_t pid;
	uint32_t parent_pid;
	uint64_t start_ns;
	enum sample_clock clock;
	uint64_t period_ns;
	uint64_t tick_ns;
	int64_t rank;
	const char *host;
	const char *name;
	const char *command;

	/* From the latest RECORD_USAGE. */
	uint64_t end_ns;
	uint64_t used_ns;
	uint64_t children_ns;
	uint64_t stopped_ns;
	uint64_t lost_samples;
	enum process_end end;

	/* What it wrote before these marks is void. */
	bool was_reset;
	Marks void_before;
	/* Of a clock that was not asked for. */
	bool left_out;

	/* A RawRun; and, or NO_ID, the profile's Module and Process. */
	uint32_t run;
	uint32_t anonymous_module;
	uint32_t process;
} Stream;

typedef struct {
	/* Since 1970; 0 if unknown. */
	uint64_t start_ns;
	/* From RECORD_RUN_END. */
	uint64_t user_ns;
	uint64_t system_ns;
	/* Only its streams' own figures can be trusted. */
	bool own_use_only;
	/* The profile's Run, or NO_ID, and its earliest stream. */
	uint32_t run;
	const Stream *first;
} RawRun;

typedef struct {
	const char *path;
	/* A RawRun that it holds, or NO_ID, and whether it holds others. */
	uint32_t run;
	bool several_runs;
	bool has_orphans;
} Input;

typedef struct {
	uint32_t stream;
	uint32_t tid;
	uint64_t used_ns;
	/* NULL until its RECORD_THREAD is read. */
	const char *name;
	/* The profile's Thread, or NO_ID. */
	uint32_t thread;

	/* Its previous sample, and the number of the chunk that held it. */
	uint64_t chunk;
	uint32_t stack;
	uint32_t depth;
	enum stack_end end;
} RawThread;

typedef struct {
	uint64_t address;
	uint32_t module;
} Place;

typedef struct {
	uint32_t thread;
	/* A label, or NO_ID for "Other"; and a path of labels. */
	uint32_t bucket;
	uint32_t zone_path;
	unsigned int head;
} RawContext;

typedef struct {
	const char *name;
	uint32_t length;
	uint32_t *values;
} FirmprofFile;

#define RECENT_STACKS (1 << 14)

typedef struct {
	uint64_t packed;
	uint32_t parent;
	uint32_t stack;
} Recent;

typedef struct {
	Profile *profile;
	Symbolizer *symbolizer;
	const LoadOptions *options;

	GArray *inputs; /* Input */
	GArray *streams; /* Stream */
	GArray *runs; /* RawRun */
	GArray *threads; /* RawThread */
	GArray *contexts; /* RawContext */
	/* const char *, or NULL: a label is a stream's zone or bucket id. */
	GArray *labels;

	/* (stream id, copy), (run id, copy) and (id, stream): the above. */
	PairIndex stream_index;
	PairIndex run_index;
	PairIndex thread_index;
	PairIndex label_index;
	PairIndex context_index;
	/* The latest copy of each stream id, and of each run's end. */
	GHashTable *latest_streams;
	GHashTable *run_ends;

	/* (id, stream), and the Module for each; (SymbolModule, 0). */
	PairIndex module_uses;
	GArray *used_modules;
	PairIndex module_index;

	/* (address, module); (label, parent); (bucket, zone path). */
	PairIndex places;
	PairIndex zone_paths;
	PairIndex label_sets;
	/* Raw stacks: (packed place, parent). The first STACK_END_COUNT are the
	 * roots, one for each way that a walk can end. */
	PairIndex stacks;
	Recent recent[RECENT_STACKS];
	/* The place of each one's leaf, once all are read. */
	uint32_t *stack_places;

	GArray *firmprof_files; /* FirmprofFile */

	/* The chunk being read: its number, its Stream and its last time. */
	uint64_t chunk;
	uint32_t stream;
	uint64_t time_us;
} Recording;

ARRAY_GETTER(Input, recording_input, Recording, inputs)
ARRAY_GETTER(Stream, recording_stream, Recording, streams)
ARRAY_GETTER(RawRun, recording_run, Recording, runs)
ARRAY_GETTER(RawThread, recording_thread, Recording, threads)
ARRAY_GETTER(RawContext, recording_context, Recording, contexts)

/* recording.c: the store. Ids are those of the current chunk's stream. */

Recording *recording_create(Profile *profile, Symbolizer *symbolizer,
			    const LoadOptions *options);
void recording_destroy(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_destroy)

/* Makes the stream with this id current; with `again`, a new copy of it. */
void recording_enter_stream(Recording *recording, uint64_t id, bool again);
uint32_t recording_add_run(Recording *recording, uint64_t id, uint32_t copy);
uint32_t recording_add_thread(Recording *recording, uint64_t id);
uint32_t recording_add_label(Recording *recording, enum name_kind kind,
			     uint64_t id);
/* A Module, or LOST_MODULE. */
uint32_t recording_find_module(Recording *recording, uint64_t id);

/* records.c and samples.c: decoding. */

/* Returns the number of bytes that were malformed. */
size_t records_read(Recording *recording, const Chunk *chunk);
void sample_read(Recording *recording, Cursor *fields);
Place raw_stack_leaf(const Recording *recording, uint32_t stack);

/* The steps after reading, in order. */

/* tasks.c: puts every stream in a run. */
void tasks_adopt_orphans(Recording *recording);
/* frames.c: tells the symbolizer every address. */
void frames_want(Recording *recording);
/* tasks.c: checks that the clocks agree; makes runs, processes and threads. */
bool tasks_choose_clock(Recording *recording, GError **error);
void tasks_build(Recording *recording);
/* labels.c: makes zones, buckets and contexts; drops what is void. */
void labels_build(Recording *recording);
/* frames.c: makes functions, frames and stacks of what was resolved. */
bool frames_build(Recording *recording, GError **error);
/* reconcile.c: makes weights agree with measured time. */
void reconcile_time(Recording *recording);

/* firmprof.c: the first passes the magic, if it is there. */
bool firmprof_detect(ChunkReader *reader);
bool firmprof_read(Recording *recording, ChunkReader *reader, const char *path,
		   GError **error);
void firmprof_build(Recording *recording);

#endif
