/* sampler-cc in a real build system, and its counts in their real consumer. */
#include "tests/support/command.h"
#include "tests/support/suite.h"

#define PROJECT                                     \
	"cmake_minimum_required(VERSION 3.13)\n"    \
	"project(counted C CXX)\n"                  \
	"add_executable(flow ${FIXTURES}/flow.c)\n" \
	"add_executable(objects ${FIXTURES}/objects.cpp)\n"

static const char *const configurations[] = {
	"CC='sampler-cc gcc' CXX='sampler-cc --count=lines g++' cmake",
	"CC='sampler-cc --count=lines clang' CXX='sampler-cc clang++' cmake",
	"cmake -DCMAKE_C_COMPILER_LAUNCHER=sampler-cc -DCMAKE_CXX_COMPILER_LAUNCHER=sampler-cc",
};

START_TEST(cmake_builds_with_it_and_genhtml_shows_the_counts)
{
	ck_assert(g_file_set_contents("CMakeLists.txt", PROJECT, -1, NULL));
	command_require(
		"%s -DCMAKE_BUILD_TYPE=Release -DFIXTURES=\"$SOURCE/tests/fixtures/counts\" -B out . && cmake --build out && "
		"sampler-run -q -o all.samples sh -c 'out/flow; out/flow; out/objects' && "
		"sampler-report --own-code all.samples -o all.info",
		configurations[_i]);

	g_autoptr(Outcome) genhtml = command_run("genhtml -o pages all.info");
	g_autofree char *totals = command_output(
		"awk -F: '/^LH/ { hit += $2 } /^LF/ { found += $2 } END { printf \"(%%d of %%d lines)\", hit, found }' all.info");

	ck_assert_msg(genhtml->status == 0, "%s", genhtml->err);
	assert_contains(genhtml->out, totals);
	command_require(
		"cat $(find pages -name flow.c.gcov.html) | sed 's/<[^>]*>//g' >text && "
		"grep -E ' 1868 :.*value \\* value' text && grep -E ' 0 :.*sink = value' text");
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests,
			    cmake_builds_with_it_and_genhtml_shows_the_counts,
			    0, G_N_ELEMENTS(configurations));
}
