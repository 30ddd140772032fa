/* How far a figure may move between two sets of runs by chance alone. */
#ifndef REPORT_DIFF_NOISE_H
#define REPORT_DIFF_NOISE_H

#include <stdbool.h>
#include <stdint.h>

/* One figure, such as a function's self time, over one side's runs. */
typedef struct {
	uint32_t runs;
	/* For one run. */
	double mean;
	/* The sum of the runs' squared distances from the mean. */
	double scatter;
	/* Of the mean, from sampling alone. */
	double sampling_variance;
} Estimate;

/* The largest difference of the means that is put down to chance. `timed`
 * figures also vary with the speed of the machine, which bytes do not. */
double noise_between(const Estimate *before, const Estimate *after, bool timed);

#endif
