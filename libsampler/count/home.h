/* Which loaded object holds an address.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_COUNT_HOME_H
#define LIBSAMPLER_COUNT_HOME_H

#include <dlfcn.h>

#include "libsampler/unwind/modules.h"

/* For code or data: the loader's record of the object, or NULL. */
static inline const struct link_map *home_of(const void *address)
{
	struct dl_find_object object;

	return _dl_find_object((void *)address, &object) == 0 ?
		       object.dlfo_link_map :
		       NULL;
}

static inline uint64_t place_of(uintptr_t code)
{
	struct mapping mapping;

	return modules_find(code, &mapping) ?
		       place_make(mapping.id, code - mapping.bias) :
		       place_address(code);
}

#endif
