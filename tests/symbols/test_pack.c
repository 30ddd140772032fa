/* Profiles that stand alone. */
#include <libdeflate.h>

#include "report/symbols/packed.h"
#include "tests/symbols/program.h"

#define COMPILER "gcc -g"
#define REBUILD "gcc -g -O1 first.c second.c -o app"
#define REPORT "sampler-report --lines --format=json"

static void record_program(void)
{
	g_autoptr(Build) build = program_build_c(COMPILER);

	program_record(build, "app.samples", 1, 1);
}

START_TEST(a_packed_file_reads_the_same_without_its_binary)
{
	record_program();

	g_autofree char *before = command_output(REPORT " app.samples");
	g_autofree char *said = command_output(
		"cp app.samples plain && sampler-report --pack app.samples 2>&1");
	g_autofree char *rebuilt =
		command_output(REBUILD " && " REPORT " app.samples");
	g_autofree char *unpacked = command_output("sampler-report plain");
	g_autofree char *removed =
		command_output("rm app && " REPORT " app.samples");

	assert_contains(before, "innermost");
	ck_assert_str_eq(said, "");
	ck_assert_str_eq(rebuilt, before);
	ck_assert_str_eq(removed, before);
	assert_contains(unpacked, "no longer matches");
	assert_lacks(unpacked, "outermost");
}
END_TEST

START_TEST(packing_appends_only_what_is_new)
{
	g_autoptr(Build) build = program_build_c(COMPILER);

	program_record(build, "app.samples", 1, 2);
	program_record(build, "later", 2, 1);
	command_require(
		"cat app.samples later >plain && cp app.samples first && "
		"sampler-report --pack app.samples && "
		"cmp -n $(stat -c %%s first) first app.samples && cp app.samples once && "
		"sampler-report --pack app.samples && cmp once app.samples");

	g_autofree char *whole = command_output(REPORT " plain");
	g_autofree char *partly = command_output(
		"cat later >>app.samples && " REPORT " app.samples");
	g_autofree char *packed = command_output(
		"sampler-report --pack app.samples && rm app && " REPORT
		" app.samples");

	ck_assert_str_eq(partly, whole);
	ck_assert_str_eq(packed, whole);
}
END_TEST

START_TEST(addresses_of_counts_are_packed)
{
	g_autoptr(Build) build = program_build_c(COMPILER);
	g_autoptr(SamplesFile) file = program_start_recording(build, 1);

	RECORD(file, RECORD_CALLS, 1, build_address(build, "main", 0), 1,
	       build_address(build, "other", 0), 42);
	samples_file_save(file, "app.samples");

	g_autoptr(json_t) report =
		command_json("sampler-report --pack app.samples && rm app && "
			     "sampler-report --format=json app.samples");

	ck_assert_double_eq(report_value(report, "functions", "other", "calls"),
			    42);
}
END_TEST

START_TEST(a_file_packed_without_names_can_gain_them)
{
	record_program();

	g_autofree char *full = command_output(REPORT " app.samples");
	g_autofree char *bare = command_output(
		"mkdir kept && cp app kept && %s && sampler-report --pack app.samples && " REPORT
		" app.samples",
		_i ? "strip app" : "rm app");
	g_autofree char *offered =
		command_output(REPORT " --symbol-path=kept app.samples");
	g_autofree char *repacked = command_output(
		"sampler-report --pack --symbol-path=kept app.samples && rm -r kept && " REPORT
		" app.samples");

	assert_lacks(bare, "innermost");
	ck_assert_str_eq(offered, full);
	ck_assert_str_eq(repacked, full);
}
END_TEST

START_TEST(packing_cut_short_loses_nothing_and_can_be_repeated)
{
	record_program();

	g_autofree char *before =
		command_output("sampler-report --format=folded app.samples");
	g_autofree char *after = command_output(
		"sampler-report --pack app.samples && truncate -s -100 app.samples && "
		"sampler-report --pack app.samples && rm app && "
		"sampler-report --format=folded app.samples");

	ck_assert_str_eq(after, before);
}
END_TEST

START_TEST(packing_beside_a_writer_damages_neither)
{
	g_autoptr(Build) build = program_build_c(COMPILER);

	for (unsigned int i = 1; i < 40; i++) {
		g_autofree char *name = g_strdup_printf("part%u", i);

		program_record(build, name, i, i);
	}
	command_require(
		"cat part* >plain && mv part39 live\n"
		"for part in part*; do cat $part >>live; done &\n"
		"for i in 1 2 3 4 5 6; do sampler-report --pack live || exit; done\n"
		"wait; sampler-report --pack live");

	g_autofree char *truth =
		command_output("sampler-report --format=folded plain | sort");
	g_autofree char *found = command_output(
		"rm app; sampler-report --format=folded live 2>&1 | sort");

	ck_assert_str_eq(found, truth);
}
END_TEST

START_TEST(a_file_that_cannot_grow_is_left_as_it_was)
{
	record_program();

	g_autoptr(Outcome) outcome = command_run(
		"cp app.samples before && prlimit --fsize=$(($(stat -c %%s before) + 100)) "
		"sampler-report --pack app.samples");

	ck_assert_int_eq(outcome->status, 1);
	assert_contains(outcome->err,
			"app.samples: cannot pack: File too large");
	command_require("cmp before app.samples");
}
END_TEST

START_TEST(only_samples_files_are_packed)
{
	g_autoptr(Outcome) outcome = command_run(
		"echo notes >text && mkfifo pipe && sampler-report --pack text pipe");

	ck_assert_int_eq(outcome->status, 1);
	assert_contains(outcome->err, "text");
	assert_contains(outcome->err, "pipe: only a regular file");
	command_require("echo notes | cmp - text");
}
END_TEST

/* A record for the build ID "recorded", around `tables`. */
static bool add_tables(Symbolizer *symbolizer, const void *tables, size_t size)
{
	struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(1);
	g_autoptr(GByteArray) record = g_byte_array_new();
	g_autofree uint8_t *deflated = g_malloc(2 * size + 64);

	put_text(record, "Brecorded");
	put_number(record, SYMBOLS_OK);
	put_number(record, size);
	put_bytes(record, deflated,
		  libdeflate_deflate_compress(deflater, tables, size, deflated,
					      2 * size + 64));
	libdeflate_free_compressor(deflater);
	return symbolizer_add_packed(symbolizer, record->data, record->len);
}

/* Written from the layout in packed.h: "in" at line 5 of a.c is inlined into
 * "out" at line 9, at address 0x10. */
static const char documented[] = "\1"
				 "\3a.c\0\0"
				 "\2"
				 "\1\1\3out\0\0\1\7"
				 "\2\1\4in()\2in\0\0\0"
				 "\2"
				 "\1\1\11\0"
				 "\2\1\5\1"
				 "\1"
				 "\20\2";

static const SymbolFrame *resolve_packed(Symbolizer *symbolizer)
{
	SymbolModule *module = symbolizer_add_binary(
		symbolizer,
		&(SymbolBinary){ .path = "/nowhere/app",
				 .build_id = (const uint8_t *)"recorded",
				 .build_id_size = strlen("recorded") });

	symbol_module_want(module, 0x10);
	symbolizer_resolve(symbolizer);
	return symbol_module_lookup(module, 0x10);
}

START_TEST(the_documented_layout_is_read)
{
	g_autoptr(Symbolizer) symbolizer = symbolizer_create(&DEFAULTS);

	ck_assert(add_tables(symbolizer, documented, sizeof(documented) - 1));

	const SymbolFrame *frame = resolve_packed(symbolizer);

	ck_assert_str_eq(frame->function->name, "in()");
	ck_assert_str_eq(frame->function->short_name, "in");
	ck_assert_str_eq(frame->source->path, "a.c");
	ck_assert_uint_eq(frame->line, 5);
	ck_assert_str_eq(frame->outer->function->linkage_name, "out");
	ck_assert_uint_eq(frame->outer->function->line, 7);
	ck_assert_uint_eq(frame->outer->line, 9);
	ck_assert_ptr_null(frame->outer->outer);
}
END_TEST

START_TEST(malformed_tables_are_refused_or_harmless)
{
	static const uint8_t values[] = { 0, 1, 2, 3, 0x7f, 0xff };
	const size_t size = sizeof(documented) - 1;

	for (size_t at = 0; at < size; at++) {
		for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
			g_autoptr(Symbolizer) symbolizer =
				symbolizer_create(&DEFAULTS);
			g_autofree uint8_t *tables =
				g_memdup2(documented, size);
			unsigned int depth = 0;

			ck_assert(!add_tables(symbolizer, tables, at));
			tables[at] = values[i];

			bool taken = add_tables(symbolizer, tables, size);

			for (const SymbolFrame *frame =
				     resolve_packed(symbolizer);
			     frame; frame = frame->outer) {
				ck_assert_uint_lt(depth++, 2);
				ck_assert_str_ne(frame->function->name, "");
				ck_assert(taken || !frame->function->named);
			}
		}
	}
}
END_TEST

START_TEST(a_large_module_is_packed_in_several_records)
{
	g_autoptr(Build) build = program_build_c(COMPILER);
	g_autofree char *padding = g_strnfill(30000, 'x');

	build_want(build, DEFAULTS);
	for (guint i = 0; i < build->addresses->len; i++) {
		g_autofree char *name = g_strdup_printf("%u%s", i, padding);
		SymbolFunction function = { name, "short", name + 1,
					    .identity = i };
		SymbolFrame frame = { .function = module_function(
					      build->module, &function, true) };

		module_location(build->module,
				g_array_index(build->addresses, uint64_t, i))
			->frame = module_frame(build->module, &frame);
	}

	g_autoptr(GPtrArray) records = symbolizer_pack(build->symbolizer);

	ck_assert_uint_gt(records->len, 1);
	build_want(build, DEFAULTS);
	program_add_packed(build->symbolizer, records);
	symbolizer_resolve(build->symbolizer);
	ck_assert_uint_eq(build_count(build, "short"), build->addresses->len);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_packed_file_reads_the_same_without_its_binary);
	tcase_add_test(tests, packing_appends_only_what_is_new);
	tcase_add_test(tests, addresses_of_counts_are_packed);
	tcase_add_loop_test(tests, a_file_packed_without_names_can_gain_them, 0,
			    2);
	tcase_add_test(tests,
		       packing_cut_short_loses_nothing_and_can_be_repeated);
	tcase_add_test(tests, packing_beside_a_writer_damages_neither);
	tcase_add_test(tests, a_file_that_cannot_grow_is_left_as_it_was);
	tcase_add_test(tests, only_samples_files_are_packed);
	tcase_add_test(tests, the_documented_layout_is_read);
	tcase_add_test(tests, malformed_tables_are_refused_or_harmless);
	tcase_add_test(tests, a_large_module_is_packed_in_several_records);
}
