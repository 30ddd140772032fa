/* From addresses to functions, frames and stacks. */
#include "report/base/error.h"
#include "report/read/recording.h"

/* Far above what compilers make. Packed symbols could otherwise turn a small
 * file into gigabytes of stacks. */
#define MOST_FRAMES_PER_ADDRESS 64
#define FRAMES_ALWAYS_ALLOWED 1000000

/* A place's frames, which are consecutive: the real one comes first. */
typedef struct {
	uint32_t first;
	uint32_t count;
} FrameSpan;

static const char *const root_names[STACK_END_COUNT] = {
	[STACK_TOO_DEEP] = "[incomplete: too deep]",
	[STACK_NO_UNWIND_INFO] = "[incomplete: no unwind info]",
	[STACK_BAD_UNWIND_INFO] = "[incomplete: bad unwind info]",
	[STACK_UNREADABLE] = "[incomplete: unreadable stack]",
};

static bool is_sampler(const Profile *profile, uint32_t module)
{
	return module != LOST_MODULE &&
	       profile_module(profile, module)->flags & MODULE_SAMPLER;
}

static void add_anonymous_modules(Recording *recording)
{
	array_each(const Stream, stream, recording->streams) {
		if (stream->anonymous_module == NO_ID)
			continue;

		uint64_t start =
			recording_run(recording, stream->run)->start_ns;
		SymbolProcess process = {
			.stream = stream->id,
			.pid = stream->pid,
			.host = stream->host,
			.start_ns = start,
			.end_ns = stream->end == PROCESS_EXITED ?
					  start + stream->end_ns :
					  0,
		};

		profile_module(recording->profile, stream->anonymous_module)
			->symbols =
			symbolizer_add_process(recording->symbolizer, &process);
	}
}

void frames_want(Recording *recording)
{
	const Profile *profile = recording->profile;
	PairIndex *places = &recording->places;

	add_anonymous_modules(recording);
	recording->stack_places = g_new(uint32_t, recording->stacks.count);
	for (uint32_t id = STACK_END_COUNT; id < recording->stacks.count;
	     id++) {
		Place place = raw_stack_leaf(recording, id);

		recording->stack_places[id] =
			pair_index_add(places, place.address, place.module);
	}
	array_each(const BlockCount, block, profile->blocks)
		symbol_module_want(
			profile_module(profile, block->module)->symbols,
			block->address);
	for (uint32_t id = 0; id < places->count; id++) {
		uint32_t module = places->pairs[id].second;

		if (module != LOST_MODULE && !is_sampler(profile, module))
			symbol_module_want(
				profile_module(profile, module)->symbols,
				places->pairs[id].first);
	}
}

static bool is_newer_build(const Profile *profile, const uint64_t *last_used,
			   uint32_t a, uint32_t b)
{
	bool a_found = profile_module(profile, a)->status < SYMBOLS_MISSING;
	bool b_found = profile_module(profile, b)->status < SYMBOLS_MISSING;

	return a_found != b_found ? a_found : last_used[a] >= last_used[b];
}

static void settle_modules(const Recording *recording)
{
	const Profile *profile = recording->profile;
	uint32_t count = profile->modules->len;
	g_autofree uint64_t *last_used = g_new0(uint64_t, count + 1);
	g_autofree uint32_t *newest = g_new(uint32_t, count + 1);
	g_auto(PairIndex) paths = { 0 };

	for (uint32_t use = 0; use < recording->module_uses.count; use++) {
		const Stream *stream = recording_stream(
			recording, recording->module_uses.pairs[use].second);
		uint64_t start =
			recording_run(recording, stream->run)->start_ns +
			stream->start_ns;
		uint32_t id =
			g_array_index(recording->used_modules, uint32_t, use);

		last_used[id] = MAX(last_used[id], start);
	}
	for (uint32_t id = 0; id < count; id++) {
		Module *module = profile_module(profile, id);
		uint32_t known = paths.count;

		module->status = symbol_module_status(module->symbols);
		if (module->anonymous)
			continue;

		uint32_t path =
			pair_index_add(&paths, (uintptr_t)module->path, 0);

		if (path == known) {
			newest[path] = id;
		} else if (is_newer_build(profile, last_used, id,
					  newest[path])) {
			profile_module(profile, newest[path])->superseded =
				true;
			newest[path] = id;
		} else {
			module->superseded = true;
		}
	}
}

static FrameSpan add_frames(Profile *profile, Place place, bool no_inline)
{
	if (place.module == LOST_MODULE)
		return (FrameSpan){
			profile_add_made_up_frame(profile, "[lost module]"), 1
		};
	if (is_sampler(profile, place.module))
		return (FrameSpan){
			profile_add_made_up_frame(profile, SAMPLER_NAME), 1
		};

	const SymbolFrame *symbol = symbol_module_lookup(
		profile_module(profile, place.module)->symbols, place.address);
	FrameSpan span = { profile->frames->len, 0 };

	while (no_inline && symbol->outer)
		symbol = symbol->outer;
	for (const SymbolFrame *at = symbol; at; at = at->outer)
		span.count++;
	g_array_set_size(profile->frames, span.first + span.count);
	for (uint32_t id = profile->frames->len; symbol; symbol = symbol->outer)
		*profile_frame(profile, --id) = (Frame){
			.address = place.address,
			.function = profile_add_function(
				profile, symbol->function, place.module),
			.file = profile_add_file(profile, symbol->source,
						 place.module),
			.line = symbol->line,
			.inlined = symbol->outer != NULL,
			.source = symbol->source,
		};
	return span;
}

static Place place_of(const Recording *recording, uint32_t id)
{
	const Pair *pair = &recording->places.pairs[id];

	return (Place){ pair->first, pair->second };
}

/* Which raw stacks have samples of their own, or in their callees. */
enum use { UNUSED, USED_AS_CALLER = 1, USED_AS_LEAF = 2 };

static uint8_t *find_uses(const Recording *recording)
{
	uint8_t *uses = g_new0(uint8_t, recording->stacks.count);

	array_each(const Sample, sample, recording->profile->samples)
		uses[sample->stack] = USED_AS_LEAF;
	for (uint32_t id = recording->stacks.count; id-- > STACK_END_COUNT;)
		if (uses[id])
			uses[recording->stacks.pairs[id].second] |=
				USED_AS_CALLER;
	return uses;
}

static uint32_t push_made_up(Profile *profile, uint32_t stack, const char *name)
{
	return profile_add_stack(profile, stack,
				 profile_add_made_up_frame(profile, name));
}

static void build_stacks(const Recording *recording, const FrameSpan *spans)
{
	Profile *profile = recording->profile;
	uint32_t count = recording->stacks.count;
	g_autofree uint8_t *uses = find_uses(recording);
	/* These differ only where the leaf is missing or is the library's. */
	g_autofree uint32_t *as_caller = g_new0(uint32_t, count);
	g_autofree uint32_t *as_leaf = g_new0(uint32_t, count);

	for (uint32_t end = 0; end < STACK_END_COUNT; end++) {
		if (uses[end] && root_names[end])
			as_caller[end] = push_made_up(profile, EMPTY_PATH,
						      root_names[end]);
		if (uses[end] & USED_AS_LEAF)
			as_leaf[end] = push_made_up(profile, as_caller[end],
						    "[no stack]");
	}
	for (uint32_t id = STACK_END_COUNT; id < count; id++) {
		uint32_t place = recording->stack_places[id];
		uint32_t caller = as_caller[recording->stacks.pairs[id].second];
		bool hidden =
			is_sampler(profile, place_of(recording, place).module);
		uint32_t stack = caller;

		if (hidden && uses[id] & USED_AS_LEAF)
			stack = profile_add_stack(profile, stack,
						  spans[place].first);
		/* Raw stacks are distinct already, so these need no lookup. */
		for (uint32_t i = 0;
		     !hidden && uses[id] && i < spans[place].count; i++)
			stack = array_add(
				profile->stacks,
				&(Stack){ stack, spans[place].first + i });
		as_leaf[id] = stack;
		as_caller[id] = hidden ? caller : stack;
	}
	array_each(Sample, sample, profile->samples)
		sample->stack = as_leaf[sample->stack];
}

static bool check_inlining(const Recording *recording, const FrameSpan *spans,
			   GError **error)
{
	uint64_t frames = 0;

	for (uint32_t id = STACK_END_COUNT; id < recording->stacks.count; id++)
		frames += spans[recording->stack_places[id]].count;
	return frames <= (uint64_t)MOST_FRAMES_PER_ADDRESS *
					 recording->stacks.count +
				 FRAMES_ALWAYS_ALLOWED ||
	       fail(error,
		    "the stacks average over %d inlined frames an address: use --no-inline",
		    MOST_FRAMES_PER_ADDRESS);
}

bool frames_build(Recording *recording, GError **error)
{
	Profile *profile = recording->profile;
	g_autofree FrameSpan *spans =
		g_new0(FrameSpan, recording->places.count + 1);

	settle_modules(recording);
	for (uint32_t id = 0; id < recording->places.count; id++)
		spans[id] = add_frames(profile, place_of(recording, id),
				       recording->options->no_inline);
	if (!check_inlining(recording, spans, error))
		return false;
	build_stacks(recording, spans);
	array_each(CallCount, call, profile->calls) {
		call->caller = spans[call->caller].first +
			       spans[call->caller].count - 1;
		call->callee = spans[call->callee].first;
	}
	return true;
}
