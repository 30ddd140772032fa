/* Sharing libc's functions with another preloaded library. */
#include "tests/support/command.h"
#include "tests/support/suite.h"

static const char *const interposers[] = { "libinterposer.so",
					   "libinterposer-sysv.so" };

START_TEST(next_library_is_reached_and_its_dlerror_is_kept)
{
	g_autofree char *output = command_output(
		"cp \"$FIXTURES\"/safety/%s other.so && LD_PRELOAD=$LIB:./other.so \"$FIXTURES\"/safety/interposed && test -s interposed.samples",
		interposers[_i]);

	assert_contains(output, "sleep gave 1\n");
	assert_contains(output, "undefined symbol: missing\n");
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests,
			    next_library_is_reached_and_its_dlerror_is_kept, 0,
			    G_N_ELEMENTS(interposers));
}
