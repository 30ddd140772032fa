#include "report/export/export.h"

#include <inttypes.h>

#include "report/annotate/source.h"
#include "report/base/array.h"
#include "report/base/error.h"

typedef struct {
	const char *name;
	uint32_t line;
	uint64_t calls;
} CountedFunction;

static int compare_lines(const void *left, const void *right)
{
	const LineCount *a = left, *b = right;

	return strcmp(a->source->path, b->source->path) ?:
		       COMPARE(a->line, b->line);
}

static int compare_functions(const void *left, const void *right)
{
	const CountedFunction *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->line, b->line);
}

/* The format has no way to escape these. */
static char *without(const char *text, const char *characters)
{
	return g_strdelimit(g_strdup(text), characters, '_');
}

/* Several modules may each have a copy of one function. */
static GArray *sum_functions(const Profile *profile, const GArray *lines)
{
	GArray *functions = array_of(CountedFunction);
	uint32_t kept = 0;

	array_each(const LineCount, line, lines)
		if (line->is_entry)
			array_add(functions,
				  &(CountedFunction){
					  profile_function(profile,
							   line->function)
						  ->system_name,
					  line->line, line->count });
	g_array_sort(functions, compare_functions);

	CountedFunction *sums = (CountedFunction *)functions->data;

	array_each(const CountedFunction, function, functions) {
		if (kept > 0 &&
		    strcmp(sums[kept - 1].name, function->name) == 0)
			sums[kept - 1].calls += function->calls;
		else
			sums[kept++] = *function;
	}
	return g_array_set_size(functions, kept);
}

static void write_functions(const Profile *profile, const GArray *lines,
			    FILE *out)
{
	g_autoptr(GArray) functions = sum_functions(profile, lines);
	unsigned int hit = 0;

	array_each(const CountedFunction, function, functions) {
		g_autofree char *name = without(function->name, ",\r\n");

		fprintf(out, "FN:%u,%s\nFNDA:%" PRIu64 ",%s\n", function->line,
			name, function->calls, name);
		hit += function->calls > 0;
	}
	fprintf(out, "FNF:%u\nFNH:%u\n", functions->len, hit);
}

static void write_lines(const GArray *lines, FILE *out)
{
	unsigned int found = 0, hit = 0;
	uint64_t count = 0;

	array_each(const LineCount, line, lines) {
		count += line->count;
		if (line + 1 != line_end && line[1].line == line->line)
			continue;
		fprintf(out, "DA:%u,%" PRIu64 "\n", line->line, count);
		found++;
		hit += count > 0;
		count = 0;
	}
	fprintf(out, "LF:%u\nLH:%u\n", found, hit);
}

/* The report's health is printed once the output is complete. */
static void warn(const Report *report, const char *path, const char *warning)
{
	g_ptr_array_add(report->summary->health,
			g_strdup_printf("%s %s", path, warning));
}

static void keep_one_version(const Report *report, const SourceText *text,
			     GArray *lines)
{
	g_autoptr(GPtrArray) builds = g_ptr_array_new();
	uint32_t before = lines->len;

	array_each(const LineCount, line, lines)
		if (!g_ptr_array_find(builds, line->source, NULL))
			g_ptr_array_add(builds, (void *)line->source);

	const SymbolSource *best = source_best_build(text, builds);
	const char *change =
		text ? source_state_warning(source_state(text, best)) : NULL;

	array_keep(LineCount, line, lines,
		   source_is_same_version(text, line->source, best));
	if (change)
		warn(report, best->path, change);
	if (lines->len < before)
		warn(report, best->path,
		     "also has counts from a build of another version, which are left out here: --lines shows them.");
}

static void write_file(const Report *report, GArray *lines, FILE *out)
{
	const char *built = g_array_index(lines, LineCount, 0).source->path;
	g_autoptr(SourceText) text =
		source_load(built, report->options->source_paths, NULL);
	g_autofree char *path = without(text ? text->path : built, "\r\n");

	keep_one_version(report, text, lines);
	fprintf(out, "TN:\nSF:%s\n", path);
	write_functions(report->profile, lines, out);
	write_lines(lines, out);
	fputs("end_of_record\n", out);
}

bool lcov_write(const Report *report, FILE *out, GError **error)
{
	const Profile *profile = report->profile;
	g_autoptr(GArray) all = g_array_copy(profile->line_counts);
	g_autoptr(GArray) of_file = array_of(LineCount);

	array_keep(LineCount, line, all,
		   line->source && !(report->options->own_code &&
				     profile_function(profile, line->function)
					     ->symbol->system));
	if (all->len == 0)
		return fail(
			error,
			profile->blocks->len ?
				"the line counts cannot be placed: the program is stripped, or is not the one that ran" :
				"the profile has no line counts: build the program with sampler-cc");
	g_array_sort(all, compare_lines);
	array_each(const LineCount, line, all) {
		array_add(of_file, line);
		if (line + 1 != line_end &&
		    strcmp(line[1].source->path, line->source->path) == 0)
			continue;
		write_file(report, of_file, out);
		g_array_set_size(of_file, 0);
	}
	return true;
}
