/* Numbers the names of zones and buckets, from 1.
 * Signal-safe: everything here; never waits. */
#ifndef LIBSAMPLER_API_NAMES_H
#define LIBSAMPLER_API_NAMES_H

#include "libsampler/base/base.h"
#include "sampler_format.h"

/* Ids are below this. */
#define NAME_LIMIT 16384
/* Longer names are cut, here and in counter units. */
#define NAME_MAX_SIZE 1024

/* 0 if there is no room for another, which the profile then says. */
uint32_t names_add(enum name_kind kind, const char *name);

/* How much of `name`, which may be NULL, is kept. */
size_t name_size(const char *name);

/* Ids in use are below this. */
uint32_t names_end(enum name_kind kind);

#endif
