/* How often the noise test is wrong, on seeded profiles of an imagined 2 s
 * program, sampled at 250 Hz on a machine whose speed varies from run to run. */
#include "report/base/array.h"
#include "report/diff/comparison.h"
#include "tests/support/suite.h"

#define TRIALS 400
#define PERIOD_NS 4000000
#define SAMPLES_PER_RUN 500
#define FUNCTIONS 20

static double normal(GRand *random)
{
	return sqrt(-2 * log(1 - g_rand_double(random))) *
	       cos(2 * G_PI * g_rand_double(random));
}

/* Function 0 has a fifth of the time and the last has 2.5%, but function 0
 * also has all the `growth`. */
static uint32_t draw_function(GRand *random, double growth)
{
	double place = g_rand_double_range(random, -growth, 1);

	return place < 0 ? 0 : (uint32_t)(FUNCTIONS * place * place);
}

static Profile *imagine(GRand *random, uint32_t runs, double variation,
			double growth)
{
	Profile *profile = profile_create();

	profile->period_ns = PERIOD_NS;
	for (int i = 0; i < FUNCTIONS; i++) {
		g_autofree char *name = g_strdup_printf("f%d", i);

		profile_add_stack(profile, EMPTY_PATH,
				  profile_add_made_up_frame(profile, name));
	}
	for (uint32_t run = 0; run < runs; run++) {
		double samples = SAMPLES_PER_RUN * (1 + growth) *
				 exp(variation * normal(random));

		array_add(profile->runs, &(Run){ 0 });
		array_add(profile->processes,
			  &(Process){ .pid = 1, .rank = -1, .run = run });
		array_add(profile->threads, &(Thread){ .process = run });
		array_add(profile->contexts, &(Context){ .thread = run });
		for (int i = 0; i < samples; i++)
			array_add(profile->samples,
				  &(Sample){ .weight = PERIOD_NS,
					     .stack = 1 + draw_function(random,
									growth),
					     .context = run });
	}
	return profile;
}

typedef struct {
	uint32_t runs;
	/* The standard deviation of a run's time, as a fraction. */
	double variation;
} Setting;

/* Fractions of the trials. */
typedef struct {
	double total_grew;
	double first_changed;
	double another_changed;
} Rates;

static Rates measure(Setting setting, double growth)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(7);
	Rates rates = { 0 };

	for (int trial = 0; trial < TRIALS; trial++) {
		g_autoptr(Profile) base =
			imagine(random, setting.runs, setting.variation, 0);
		g_autoptr(Profile) profile = imagine(random, setting.runs,
						     setting.variation, growth);
		g_autoptr(Comparison) comparison = comparison_create(
			&(Report){ .profile = profile, .base = base }, NULL);

		if (change_size(&comparison->total) > comparison->total.noise)
			rates.total_grew += 1.0 / TRIALS;
		if (change_exceeds_noise(&comparison->functions[0].self))
			rates.first_changed += 1.0 / TRIALS;
		for (int i = 1; i < FUNCTIONS; i++)
			if (change_exceeds_noise(
				    &comparison->functions[i].self))
				rates.another_changed +=
					1.0 / TRIALS / (FUNCTIONS - 1);
	}
	return rates;
}

/* The noisier the machine, the more runs it takes. */
static const Setting settings[] = {
	{ 1, 0.005 }, { 1, 0.03 }, { 2, 0.02 },
	{ 3, 0.035 }, { 5, 0.06 }, { 10, 0.09 },
};

START_TEST(an_unchanged_program_rarely_seems_slower)
{
	Rates rates = measure(settings[_i], 0);

	ck_assert_double_lt(rates.total_grew, 0.05);
	ck_assert_double_lt(rates.another_changed, 0.01);
}
END_TEST

START_TEST(a_regression_of_a_fifth_is_caught_and_placed)
{
	Rates rates = measure(settings[_i], 0.2);

	ck_assert_double_gt(rates.total_grew, 0.95);
	ck_assert_double_gt(rates.first_changed, 0.95);
	ck_assert_double_lt(rates.another_changed, 0.01);
}
END_TEST

START_TEST(several_runs_keep_a_wild_machine_from_tripping_the_gate)
{
	ck_assert_double_lt(measure((Setting){ 3, 0.25 }, 0).total_grew, 0.05);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, an_unchanged_program_rarely_seems_slower, 0,
			    G_N_ELEMENTS(settings));
	tcase_add_loop_test(tests, a_regression_of_a_fifth_is_caught_and_placed,
			    0, G_N_ELEMENTS(settings));
	tcase_add_test(tests,
		       several_runs_keep_a_wild_machine_from_tripping_the_gate);
}
