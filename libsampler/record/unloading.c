/* Signal-safe. */
#include "libsampler/record/unloading.h"

#include "libsampler/record/extension.h"

struct news {
	enum unload_step step;
	const void *module;
};

/* A destructor may call dlclose() in its turn. */
static THREAD_LOCAL int own_calls;
static atomic_int all_calls;

static void tell_each(void *argument)
{
	const struct news *news = argument;

	extensions_call(unload, news->step, news->module);
}

static void tell(enum unload_step step, const void *module)
{
	if (extensions)
		thread_work_undisturbed(tell_each,
					&(struct news){ step, module });
}

void unloading_begin(void)
{
	all_calls++;
	own_calls++;
	tell(UNLOAD_BEGINS, NULL);
	modules_unloading_begin();
}

void unloading_finalized(const void *module)
{
	if (own_calls > 0 && module)
		tell(UNLOAD_FINALIZED, module);
}

void unloading_end(void)
{
	modules_unloading_end();
	tell(UNLOAD_ENDED, NULL);
	own_calls--;
	all_calls--;
}

int unloading_count(void)
{
	return all_calls;
}

void unloading_forget_others(void)
{
	all_calls = own_calls;
}
