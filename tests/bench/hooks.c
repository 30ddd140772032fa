/* hooks WORK THREADS: the nanoseconds that a round of WORK takes on each of
 * THREADS threads at once, in the median trial. counting.sh builds it in many ways. */
#include <pthread.h>
#include <sampler.h>

#include "tests/fixtures/work.h"

#define ROUNDS 5000000
#define TRIALS 9

static __thread volatile int sink;

OWN_FRAME static void one_call(void)
{
	sink = 0;
}

/* A function with many callers, and an indirect call with many targets. */
#define TARGET(number)                              \
	OWN_FRAME static void target_##number(void) \
	{                                           \
		one_call();                         \
	}
#define EIGHT(each, high)                                                     \
	each(high##0) each(high##1) each(high##2) each(high##3) each(high##4) \
		each(high##5) each(high##6) each(high##7)
#define ADDRESS(number) target_##number,

/* clang-format off */
EIGHT(TARGET, 1) EIGHT(TARGET, 2)
static void (*const targets[])(void) = { EIGHT(ADDRESS, 1) EIGHT(ADDRESS, 2) };
/* clang-format on */

OWN_FRAME static void no_zone(void)
{
	sink = 0;
}

OWN_FRAME static void one_zone(void)
{
	SAMPLER_SCOPE("inner");
	sink = 0;
}

OWN_FRAME static void direct(void)
{
	for (int round = 0; round < ROUNDS; round++)
		one_call();
}

OWN_FRAME static void indirect(void)
{
	for (int round = 0; round < ROUNDS / 2; round++)
		targets[round % 16]();
}

OWN_FRAME static void empty(void)
{
	for (int round = 0; round < ROUNDS; round++)
		no_zone();
}

OWN_FRAME static void zones(void)
{
	SAMPLER_SCOPE("outer");
	for (int round = 0; round < ROUNDS; round++)
		one_zone();
}

OWN_FRAME static void buckets(void)
{
	sampler_bucket bucket = sampler_bucket_named("bucket");

	for (int round = 0; round < ROUNDS; round++)
		bucket = sampler_bucket_switch(bucket);
}

OWN_FRAME static void allocations(void)
{
	for (int round = 0; round < ROUNDS; round++)
		sampler_note_alloc(32);
}

static void (*chosen)(void);

static int compare_times(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void *time_trials(void *result)
{
	double taken[TRIALS];

	for (int trial = 0; trial < TRIALS; trial++) {
		double start = thread_seconds();

		chosen();
		taken[trial] = thread_seconds() - start;
	}
	qsort(taken, TRIALS, sizeof(*taken), compare_times);
	*(double *)result = taken[TRIALS / 2] * 1e9 / ROUNDS;
	return NULL;
}

#define CHOOSE(work) chosen = strcmp(argv[1], #work) == 0 ? (work) : chosen

int main(int argc, char **argv)
{
	double own, other = 0;
	pthread_t thread;

	require(argc == 3);
	CHOOSE(direct);
	CHOOSE(indirect);
	CHOOSE(empty);
	CHOOSE(zones);
	CHOOSE(buckets);
	CHOOSE(allocations);
	require(chosen);

	int has_two = strcmp(argv[2], "2") == 0;

	require(!has_two ||
		pthread_create(&thread, NULL, time_trials, &other) == 0);
	time_trials(&own);
	if (has_two)
		pthread_join(thread, NULL);
	printf("%.3f\n", own > other ? own : other);
}
