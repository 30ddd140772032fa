/* Works for SECONDS at the end of call chains DEPTH frames deep, libc's three
 * included. Each frame is a different function from its caller.
 *
 *     call_chains DEPTH SECONDS */
#include "tests/fixtures/work.h"

#define OUTER_FRAMES 4

typedef void link_function(long depth);
static link_function *const links[16];

#define LINK(n)                                           \
	OWN_FRAME static void link_##n(long depth)        \
	{                                                 \
		if (depth > 1)                            \
			links[((n) + 1) % 16](depth - 1); \
		else                                      \
			spin(1000000);                    \
	}
#define EACH(apply)                                                      \
	apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6)   \
		apply(7) apply(8) apply(9) apply(10) apply(11) apply(12) \
			apply(13) apply(14) apply(15)
#define NAME(n) link_##n,

EACH(LINK)

static link_function *const links[16] = { EACH(NAME) };

int main(int count, char **arguments)
{
	require(count == 3);

	long depth = strtol(arguments[1], NULL, 10) - OUTER_FRAMES;
	double end = seconds_by(CLOCK_MONOTONIC) + strtod(arguments[2], NULL);

	for (unsigned int seed = 1; seconds_by(CLOCK_MONOTONIC) < end;)
		links[rand_r(&seed) % 16](depth);
	return 0;
}
