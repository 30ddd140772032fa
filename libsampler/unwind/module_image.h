/* Describes a loaded ELF object from its headers in memory.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_UNWIND_MODULE_IMAGE_H
#define LIBSAMPLER_UNWIND_MODULE_IMAGE_H

#include <link.h>

#include "libsampler/unwind/modules.h"

#define MODULE_OWN_PROGRAM "/proc/self/exe"
#define MODULE_VDSO_NAME "[vdso]"

struct module_image {
	const ElfW(Phdr) * segments;
	size_t segment_count;
	uintptr_t bias;
	/* As the loader knows it, which may be relative or empty. */
	const char *name;
};

/* Fills in all but the name from the ELF header at `start`. */
bool module_image_at(uintptr_t start, struct module_image *image);

/* Fills in the layout and build ID. Returns a number, never 0, that differs
 * between builds. */
uint64_t module_image_read(const struct module_image *image,
			   struct module *module);

/* Fills in the path, and the size and time of a file with no build ID. */
void module_image_locate_file(const struct module_image *image,
			      struct module *module);

#endif
