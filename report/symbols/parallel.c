#include "report/symbols/parallel.h"

#include <glib.h>
#include <stdatomic.h>

/* Beyond this, page faults and memory leave little to gain. */
#define MAX_WORKERS 16

typedef struct {
	atomic_size_t next;
	atomic_uint next_worker;
	size_t count;
	Job *job;
	void *data;
} Jobs;

unsigned int parallel_workers(size_t count)
{
	return CLAMP(count, 1, MIN(g_get_num_processors(), MAX_WORKERS));
}

static void work(Jobs *jobs, unsigned int worker)
{
	size_t index;

	while ((index = jobs->next++) < jobs->count)
		jobs->job(index, worker, jobs->data);
}

static void *help(void *data)
{
	Jobs *jobs = data;

	work(jobs, jobs->next_worker++);
	return NULL;
}

void parallel_run(size_t count, unsigned int workers, Job *job, void *data)
{
	Jobs jobs = {
		.next_worker = 1, .count = count, .job = job, .data = data
	};
	GThread *helpers[MAX_WORKERS] = { 0 };

	for (unsigned int i = 1; i < workers; i++)
		helpers[i] = g_thread_try_new("symbols", help, &jobs, NULL);
	work(&jobs, 0);
	for (unsigned int i = 1; i < workers; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);
}
