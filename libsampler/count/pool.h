/* Memory that one thread at a time counts in, with no lock and no atomic
 * operation. It passes to another thread as it is, and is never unmapped, so any
 * thread may read all of it.
 * Signal-safe: everything here; never waits. */
#ifndef LIBSAMPLER_COUNT_POOL_H
#define LIBSAMPLER_COUNT_POOL_H

#include <sys/types.h>

#include "libsampler/base/base.h"

/* First in each item. */
struct pooled {
	struct pooled *next;
	/* 0: nobody. -1: a thread whose end will be announced. Otherwise the id
	 * of a thread that the library does not know. */
	_Atomic pid_t owner;
};

struct pool {
	struct pooled *_Atomic first;
};

/* A free item, or a new one full of zeros, or NULL. */
void *pool_acquire(struct pool *pool, size_t size);
void pool_release(struct pooled *item);

/* In a child of fork: frees all but `own`, which may be NULL. */
void pool_release_others(struct pool *pool, struct pooled *own);

/* These go through every item, free or not. */

static inline void *pool_first(const struct pool *pool)
{
	return pool->first;
}

static inline void *pool_next(const void *item)
{
	return ((const struct pooled *)item)->next;
}

#endif
