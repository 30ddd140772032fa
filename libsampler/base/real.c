#include "libsampler/base/real.h"

#include <dlfcn.h>

#include "libsampler/arch/arch.h"

/* The linker gathers every DECLARE_REAL between these. */
extern struct real_function __start_real_functions[], __stop_real_functions[];

void *real_resolve(struct real_function *function)
{
	void *address = dlsym(RTLD_NEXT, function->name);

	/* Before glibc 2.36, RTLD_NEXT prefers the obsolete twin. Asking for
	 * the version outright would skip a sanitizer's wrapper. */
	if (function->version &&
	    address == dlvsym(RTLD_NEXT, function->name, ARCH_LIBC_OLDEST))
		address = dlvsym(RTLD_NEXT, function->name, function->version);
	store_relaxed(&function->address, address);
	return address;
}

void real_resolve_all(void)
{
	for (struct real_function *function = __start_real_functions;
	     function < __stop_real_functions; function++)
		real_address(function);
}
