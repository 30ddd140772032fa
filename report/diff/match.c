#include "report/diff/match.h"

#include "report/base/array.h"

#define BOTH_SIDES (1u << BEFORE | 1u << AFTER)

/* Code that is known only by its address cannot be followed into another
 * build, so a module's is compared as a whole. */
static const Function unnamed_code = {
	.name = "[unnamed code]",
	.short_name = "[unnamed code]",
	.system_name = "[unnamed code]",
	.module = NO_ID,
	.file = NO_ID,
};

typedef struct {
	/* Equal strings become one pointer, which serves as a key. */
	GStringChunk *strings;
	/* From a module's stem, or its build, to the sides that have it. */
	GHashTable *sides;
} Modules;

/* Its name without a version: libz.so.1.2 and libz.so.1.3 are one library. */
static char *stem_of(Modules *modules, const Module *module)
{
	g_autofree char *stem = g_strdup(module->name);
	char *suffix = strstr(stem, ".so.");

	if (suffix)
		suffix[strlen(".so")] = '\0';
	return g_string_chunk_insert_const(modules->strings, stem);
}

static char *build_of(Modules *modules, const Module *module)
{
	g_autofree char *build = g_strdup_printf(
		"/%s/%" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT,
		module->build_id, module->file_size, module->mtime_ns);

	return g_string_chunk_insert_const(modules->strings, build);
}

static unsigned int sides_with(const Modules *modules, const char *key)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(modules->sides, key));
}

static void mark_side(Modules *modules, char *key, enum side side)
{
	g_hash_table_insert(
		modules->sides, key,
		GUINT_TO_POINTER(sides_with(modules, key) | 1u << side));
}

/* How one module's functions are matched. */
typedef struct {
	/* Its stem; or "" for a renamed program, as for code in no module. */
	const char *scope;
	/* Set if both sides ran this very build, whose addresses then agree. */
	const char *shared_build;
} ModuleKey;

/* The stem of the one program that the other side lacks, which is taken to be
 * the same program under a new name. NULL if there are none or several. */
static const char *find_renamed(Modules *modules, const Profile *profile)
{
	const char *renamed = NULL;

	array_each(const Module, module, profile->modules) {
		const char *stem = stem_of(modules, module);

		if (!(module->flags & MODULE_PROGRAM) ||
		    sides_with(modules, stem) == BOTH_SIDES)
			continue;
		if (renamed && renamed != stem)
			return NULL;
		renamed = stem;
	}
	return renamed;
}

/* One for each module, and then one for code in none. */
static ModuleKey *key_modules(Modules *modules, const Profile *profile)
{
	ModuleKey *keys = g_new0(ModuleKey, profile->modules->len + 1);
	const char *renamed = find_renamed(modules, profile);

	for (uint32_t id = 0; id < profile->modules->len; id++) {
		const Module *module = profile_module(profile, id);
		const char *stem = stem_of(modules, module);
		const char *build = build_of(modules, module);

		keys[id].scope = stem == renamed ? "" : stem;
		if (!module->anonymous &&
		    sides_with(modules, build) == BOTH_SIDES &&
		    sides_with(modules, stem) == BOTH_SIDES)
			keys[id].shared_build = build;
	}
	keys[profile->modules->len].scope = "";
	return keys;
}

/* What is known of a function before the two sides are compared. */
typedef struct {
	const Function *function;
	/* The index of its name and module. */
	uint32_t name;
	/* Its file's name, which tells static functions of one name apart. */
	const char *file;
} Candidate;

static Candidate candidate_for(Modules *modules, PairIndex *names,
			       const Profile *profile, const ModuleKey *keys,
			       uint32_t id)
{
	const Function *function = profile_function(profile, id);
	const ModuleKey *key =
		&keys[MIN(function->module, profile->modules->len)];
	const char *scope = key->scope;

	if (function->symbol && !function->symbol->named) {
		if (key->shared_build)
			scope = key->shared_build;
		else
			function = &unnamed_code;
	}

	g_autofree char *file =
		function->file == NO_ID ?
			g_strdup("") :
			g_path_get_basename(
				profile_file(profile, function->file)->path);
	g_autofree char *name = g_strconcat(scope, "\n", function->name, NULL);

	return (Candidate){
		.function = function,
		.name = pair_index_add(names,
				       (uintptr_t)g_string_chunk_insert_const(
					       modules->strings, name),
				       0),
		.file = g_string_chunk_insert_const(modules->strings, file),
	};
}

/* Flags the names that one side has in several files. Any other may move from
 * file to file and still be matched. */
static void find_shared_names(const GArray *candidates, uint32_t name_count,
			      bool *shared)
{
	g_autofree const char **files = g_new0(const char *, name_count + 1);

	array_each(const Candidate, candidate, candidates) {
		if (files[candidate->name] &&
		    files[candidate->name] != candidate->file)
			shared[candidate->name] = true;
		files[candidate->name] = candidate->file;
	}
}

static void find_candidates(Modules *modules, PairIndex *names,
			    const Profile *const sides[SIDE_COUNT],
			    GArray *candidates[SIDE_COUNT])
{
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		array_each(const Module, module, sides[side]->modules) {
			mark_side(modules, stem_of(modules, module), side);
			mark_side(modules, build_of(modules, module), side);
		}
	}
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		g_autofree ModuleKey *keys = key_modules(modules, sides[side]);

		candidates[side] = array_of(Candidate);
		for (uint32_t id = 0; id < sides[side]->functions->len; id++) {
			Candidate candidate = candidate_for(
				modules, names, sides[side], keys, id);

			array_add(candidates[side], &candidate);
		}
	}
}

Matching matching_create(const Profile *const sides[SIDE_COUNT])
{
	Modules modules = { g_string_chunk_new(1 << 16),
			    g_hash_table_new(NULL, NULL) };
	g_auto(PairIndex) names = { 0 };
	g_auto(PairIndex) index = { 0 };
	GArray *candidates[SIDE_COUNT];
	Matching matching = { .matches = array_of(Match) };

	find_candidates(&modules, &names, sides, candidates);

	g_autofree bool *shared = g_new0(bool, names.count + 1);

	for (enum side side = BEFORE; side < SIDE_COUNT; side++)
		find_shared_names(candidates[side], names.count, shared);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		matching.of_function[side] =
			g_new(uint32_t, candidates[side]->len + 1);
		for (uint32_t id = 0; id < candidates[side]->len; id++) {
			const Candidate *candidate =
				&g_array_index(candidates[side], Candidate, id);
			const char *file = shared[candidate->name] ?
						   candidate->file :
						   NULL;
			uint32_t match = pair_index_add(&index, (uintptr_t)file,
							candidate->name);

			/* The later side's names are the ones to show. */
			g_array_set_size(matching.matches, index.count);
			g_array_index(matching.matches, Match, match) =
				(Match){ candidate->function,
					 profile_module_name(sides[side], id) };
			matching.of_function[side][id] = match;
		}
		g_array_unref(candidates[side]);
	}
	g_string_chunk_free(modules.strings);
	g_hash_table_unref(modules.sides);
	return matching;
}

void matching_deinit(Matching *matching)
{
	g_array_unref(matching->matches);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++)
		g_free(matching->of_function[side]);
}
