/* Signal-safe. */
#include "libsampler/count/pool.h"

#include "libsampler/base/sys.h"
#include "libsampler/record/thread.h"

#define KNOWN_THREAD (-1)

static pid_t caller_as_owner(void)
{
	long tid = thread_current ? 0 : SYS(gettid);

	return tid > 0 ? (pid_t)tid : KNOWN_THREAD;
}

static bool is_free(pid_t owner)
{
	return owner == 0 ||
	       (owner > 0 && SYS(tgkill, SYS(getpid), owner, 0) == -ESRCH);
}

void *pool_acquire(struct pool *pool, size_t size)
{
	pid_t self = caller_as_owner();

	for (struct pooled *item = pool_first(pool); item;
	     item = pool_next(item)) {
		pid_t owner = item->owner;

		if (is_free(owner) &&
		    atomic_compare_exchange_strong(&item->owner, &owner, self))
			return item;
	}

	struct pooled *item = sys_map(size);

	if (!item)
		return NULL;
	item->owner = self;
	item->next = pool->first;
	while (!atomic_compare_exchange_weak(&pool->first, &item->next, item))
		continue;
	return item;
}

void pool_release(struct pooled *item)
{
	item->owner = 0;
}

void pool_release_others(struct pool *pool, struct pooled *own)
{
	for (struct pooled *item = pool_first(pool); item;
	     item = pool_next(item))
		item->owner = item == own ? caller_as_owner() : 0;
}
