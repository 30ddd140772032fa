#include "tests/symbols/program.h"

Build *program_build(const char *command)
{
	command_require(
		"cp -np \"$SOURCE\"/tests/fixtures/symbols/* . && %s -o app",
		command);
	return build_record("app", 0);
}

Build *program_build_c(const char *compiler)
{
	g_autofree char *command = g_strconcat(
		compiler,
		" -O2 -ffunction-sections -Wl,--gc-sections first.c second.c",
		NULL);

	return program_build(command);
}

unsigned int program_line(const char *file, const char *text)
{
	g_autofree char *found = command_output(
		"grep -nF -m1 \"%s\" \"$SOURCE\"/tests/fixtures/symbols/%s",
		text, file);

	return g_ascii_strtoull(found, NULL, 10);
}

void program_check_inlining(const Build *build)
{
	g_autofree char *frames = build_describe(build);
	g_autofree char *chain = g_strdup_printf(
		"\ninnermost shared.h:%u < middle shared.h:%u < outermost first.c:%u\n",
		program_line("shared.h", "innermost's line"),
		program_line("shared.h", "middle's line"),
		program_line("first.c", "outermost's line"));

	assert_contains(frames, chain);
}

void program_add_packed(Symbolizer *symbolizer, const GPtrArray *records)
{
	for (guint i = 0; i < records->len; i++)
		ck_assert(symbolizer_add_packed(
			symbolizer, g_bytes_get_data(records->pdata[i], NULL),
			g_bytes_get_size(records->pdata[i])));
}
