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

SamplesFile *program_start_recording(const Build *build, uint64_t run)
{
	SamplesFile *file = samples_file_create();
	/* The id, flags, load bias and bounds. */
	const uint64_t head[] = { 1, MODULE_PROGRAM, 0, 0, UINT32_MAX };

	samples_file_process(
		file, run,
		(ProcessRecord){ .run = run,
				 .run_start_ns = RUN_START_NS + run });
	for (size_t i = 0; i < G_N_ELEMENTS(head); i++)
		put_number(file->fields, head[i]);
	put_bytes(file->fields, build->binary.build_id,
		  build->binary.build_id_size);
	put_text(file->fields, build->binary.path);
	RECORD(file, RECORD_MODULE, build->binary.file_size,
	       build->binary.mtime_ns);
	return file;
}

void program_record(const Build *build, const char *path, uint64_t run,
		    unsigned int step)
{
	g_autoptr(SamplesFile) file = program_start_recording(build, run);

	for (guint i = 0; i < build->addresses->len; i += step) {
		SampleFrame frame = { 1, g_array_index(build->addresses,
						       uint64_t, i) };

		samples_file_sample(file, (SampleRecord){ .weight = MS,
							  .frames = &frame,
							  .depth = 1 });
	}
	samples_file_save(file, path);
}
