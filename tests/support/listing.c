#include "tests/support/listing.h"

#include "report/annotate/annotate.h"
#include "report/annotate/source.h"
#include "report/base/array.h"
#include "tests/support/command.h"
#include "tests/support/folded.h"
#include "tests/support/suite.h"

char *listing_of(const char *name, Options options)
{
	g_autofree char *path = g_canonicalize_filename(name, NULL);
	g_autofree char *folded = g_strdup_printf("main@%s:2 5\n", path);
	g_autoptr(Profile) profile = profile_from_folded(folded);
	g_autoptr(SourceText) text = source_load(path, NULL, NULL);
	const Frame *frame =
		profile_leaf(profile, profile_sample(profile, 0)->stack);
	SymbolFunction *symbol =
		(SymbolFunction *)profile_function(profile, frame->function)
			->symbol;
	char *listing;
	size_t size;

	symbol->source = frame->source;
	symbol->line = 2;
	for (uint32_t line = 1; line <= text->line_count; line++)
		array_add(profile->line_counts,
			  &(LineCount){ .count = line - 1,
					.function = frame->function,
					.file = frame->file,
					.line = line,
					.is_entry = line == 2,
					.source = frame->source });

	g_autoptr(Summary) summary = summary_create(profile);
	Report report = { .profile = profile,
			  .summary = summary,
			  .options = &options };
	FILE *out = open_memstream(&listing, &size);

	ck_assert(annotate_write(&report, out, NULL));
	fclose(out);
	return listing;
}

void listing_check_equivalent(const char *name, const char *text,
			      const char *command)
{
	ck_assert(g_file_set_contents(name, text, -1, NULL));

	g_autofree char *before = command_output("%s", command);
	g_autofree char *listing =
		listing_of(name, (Options){ .marker = (char *)AWKWARD_MARKER });

	assert_contains(listing, "5.00 ms self");
	ck_assert(g_file_set_contents(name, listing, -1, NULL));

	g_autofree char *after = command_output("%s", command);

	ck_assert_str_ne(before, "");
	ck_assert_str_eq(after, before);
}
