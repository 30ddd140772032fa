/* Spreads independent jobs over the processors. */
#ifndef REPORT_SYMBOLS_PARALLEL_H
#define REPORT_SYMBOLS_PARALLEL_H

#include <stddef.h>

/* `worker` is below the number of workers, and runs one job at a time. */
typedef void Job(size_t index, unsigned int worker, void *data);

/* How many workers can be kept busy with `count` jobs; at least 1. */
unsigned int parallel_workers(size_t count);

/* Starts jobs 0 to `count` - 1 in order, and returns when all are done. The
 * calling thread is worker 0, and does them all if no thread can be started. */
void parallel_run(size_t count, unsigned int workers, Job *job, void *data);

#endif
