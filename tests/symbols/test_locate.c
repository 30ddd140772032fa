/* Finding a module's files, and refusing those of another build. */
#include "tests/symbols/program.h"

#define ID "0123456789abcdef"
#define WITH_ID "gcc -g -Wl,--build-id=0x" ID
#define WITHOUT_ID "gcc -g -Wl,--build-id=none"
#define SPLIT "objcopy --only-keep-debug app app.debug && strip app"
#define LINK SPLIT " && objcopy --add-gnu-debuglink=app.debug app"

static void check_found(Build *build, SymbolOptions options)
{
	ck_assert_int_eq(build_resolve(build, options), SYMBOLS_OK);
	program_check_inlining(build);
}

static void check_nameless(Build *build, SymbolOptions options,
			   SymbolStatus status)
{
	ck_assert_int_eq(build_resolve(build, options), status);
	ck_assert(!build_function(build, "outermost", 0)->named);
	ck_assert_ptr_null(build_function(build, "outermost", 0)->source);
}

START_TEST(a_rebuilt_binary_is_never_used)
{
	const char *compiler = _i ? WITHOUT_ID : "gcc -g";
	g_autoptr(Build) build = program_build_c(compiler);

	command_require(
		"mkdir old && mv app old && %s -O1 first.c second.c -o app",
		compiler);
	check_nameless(build, DEFAULTS, SYMBOLS_MISMATCH);
	check_nameless(build, LOOKING_IN("."), SYMBOLS_MISMATCH);
	check_found(build, LOOKING_IN("nowhere", (char *)"old"));
	check_found(build, LOOKING_IN("old/app"));
}
END_TEST

START_TEST(what_is_no_binary_counts_as_missing)
{
	static const char *const replacements[] = { "true", "mkfifo app",
						    "mkdir app", "touch app",
						    "ln -s /dev/zero app" };
	g_autoptr(Build) build = program_build_c("gcc -g");

	for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++) {
		command_require("rm -rf app && %s", replacements[i]);
		check_nameless(build, DEFAULTS, SYMBOLS_MISSING);
	}
}
END_TEST

START_TEST(a_renamed_binary_is_found_in_a_symbol_folder)
{
	g_autoptr(Build) build = program_build_c("gcc -g");

	command_require("mkdir kept && mv app kept/app-1.0");
	check_found(build, LOOKING_IN("kept"));
}
END_TEST

START_TEST(a_sysroot_holds_binaries_and_debug_files)
{
	g_autoptr(Build) build = program_build_c(WITH_ID);

	command_require(
		SPLIT
		" && install -D app root\"$PWD\"/app && rm app && "
		"install -D app.debug root/usr/lib/debug/.build-id/01/%s.debug && rm app.debug",
		&ID[2]);
	check_nameless(build, DEFAULTS, SYMBOLS_MISSING);
	check_found(build, (SymbolOptions){ .sysroot = "root" });
	ck_assert_uint_eq(build_count(build, "puts@plt"), 1);
}
END_TEST

START_TEST(a_debug_file_is_found_by_build_id_even_without_its_binary)
{
	g_autoptr(Build) build = program_build_c(WITH_ID);

	command_require(
		SPLIT
		" && install -D app.debug store/.build-id/01/%s.debug && rm app.debug",
		&ID[2]);
	check_nameless(build, DEFAULTS, SYMBOLS_NO_SYMBOLS);
	check_found(build, LOOKING_IN("store"));
	command_require("rm app");
	check_found(build, LOOKING_IN("store"));
}
END_TEST

START_TEST(a_debug_link_is_followed_and_checked)
{
	const char *compiler = _i ? WITHOUT_ID : "gcc -g";

	build_destroy(program_build_c(compiler));
	command_require(LINK);

	g_autoptr(Build) build = build_record("app", 0);

	check_found(build, DEFAULTS);
	command_require("mkdir .debug elsewhere && mv app.debug .debug");
	check_found(build, DEFAULTS);
	command_require("mv .debug/app.debug elsewhere && "
			"%s -O1 first.c second.c -o app.debug",
			compiler);
	ck_assert_int_eq(build_resolve(build, DEFAULTS), SYMBOLS_NO_SYMBOLS);
	check_found(build, LOOKING_IN("elsewhere"));
}
END_TEST

START_TEST(dwz_shared_files_are_found_and_checked)
{
	g_autoptr(Build) build =
		program_build_c(_i ? "gcc -gdwarf-4" : "gcc -gdwarf-5");

	command_require("cp app twin && dwz -m common.debug app twin");
	check_found(build, DEFAULTS);
	ck_assert_uint_eq(build_count(build, "innermost"), 1);
	command_require(
		"mkdir moved && mv common.debug moved && cp twin common.debug");
	ck_assert_int_eq(build_resolve(build, DEFAULTS), SYMBOLS_NO_DEBUG_INFO);
	ck_assert_str_eq(build_function(build, "outermost", 0)->name,
			 "outermost");
	check_found(build, LOOKING_IN("moved"));
}
END_TEST

START_TEST(debuginfod_is_asked_only_when_allowed)
{
	g_autoptr(Build) build = program_build_c(WITH_ID);
	g_autofree char *cache = g_canonicalize_filename("cache", NULL);
	g_autofree char *server = g_canonicalize_filename("server", NULL);
	g_autofree char *url = g_strconcat("file://", server, NULL);

	command_require(SPLIT " && install -D app.debug server/buildid/" ID
			      "/debuginfo && "
			      "mv app server/buildid/" ID
			      "/executable && rm app.debug");
	g_unsetenv("DEBUGINFOD_URLS");
	assert_contains(symbols_debuginfod_obstacle(), "DEBUGINFOD_URLS");
	g_setenv("DEBUGINFOD_URLS", url, TRUE);
	g_setenv("DEBUGINFOD_CACHE_PATH", cache, TRUE);
	check_nameless(build, DEFAULTS, SYMBOLS_MISSING);
	ck_assert(!g_file_test(cache, G_FILE_TEST_EXISTS));
	check_found(build, (SymbolOptions){ .debuginfod = true });
	ck_assert_uint_eq(build_count(build, "puts@plt"), 1);
}
END_TEST

START_TEST(one_build_under_two_paths_is_one_module)
{
	g_autoptr(Build) build = program_build_c("gcc -g");
	g_autofree char *path = g_canonicalize_filename("copy", NULL);
	SymbolBinary copy = build->binary;

	command_require("mv app copy");
	copy.path = path;
	build_want(build, DEFAULTS);
	ck_assert_ptr_eq(symbolizer_add_binary(build->symbolizer, &copy),
			 build->module);
	symbolizer_resolve(build->symbolizer);
	program_check_inlining(build);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_rebuilt_binary_is_never_used, 0, 2);
	tcase_add_test(tests, what_is_no_binary_counts_as_missing);
	tcase_add_test(tests, a_renamed_binary_is_found_in_a_symbol_folder);
	tcase_add_test(tests, a_sysroot_holds_binaries_and_debug_files);
	tcase_add_test(
		tests,
		a_debug_file_is_found_by_build_id_even_without_its_binary);
	tcase_add_loop_test(tests, a_debug_link_is_followed_and_checked, 0, 2);
	tcase_add_loop_test(tests, dwz_shared_files_are_found_and_checked, 0,
			    2);
	tcase_add_test(tests, debuginfod_is_asked_only_when_allowed);
	tcase_add_test(tests, one_build_under_two_paths_is_one_module);
}
