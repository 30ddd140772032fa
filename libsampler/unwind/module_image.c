/* Signal-safe. */
#include "libsampler/unwind/module_image.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "libsampler/arch/arch.h"
#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/base/text.h"

#define PAGE_START(address) ((address) & ~(ARCH_PAGE_SIZE - 1))
/* Of a module with no build ID, this much of the unwind table is hashed. */
#define HASHED_TABLE_SIZE 512

/* Enough for a few hundred; further paths take a page each. */
LARGE char module_paths[32 << 10];
static atomic_size_t paths_used;

bool module_image_at(uintptr_t start, struct module_image *image)
{
	const ElfW(Ehdr) *header = (const void *)start;

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) >
		    ARCH_PAGE_SIZE)
		return false;
	image->segments = (const void *)(start + header->e_phoff);
	image->segment_count = header->e_phnum;
	for (size_t i = 0; i < image->segment_count; i++) {
		if (image->segments[i].p_type == PT_LOAD) {
			image->bias =
				start - PAGE_START(image->segments[i].p_vaddr);
			return true;
		}
	}
	return false;
}

static void read_build_id(const ElfW(Phdr) * segment, uintptr_t bias,
			  struct module *module)
{
	size_t alignment = segment->p_align == 8 ? 8 : 4;
	uintptr_t end = bias + segment->p_vaddr + segment->p_memsz;

	for (uintptr_t at = bias + segment->p_vaddr;
	     at + sizeof(ElfW(Nhdr)) <= end;) {
		const ElfW(Nhdr) *note = (const void *)at;
		uintptr_t value =
			roundup(at + sizeof(*note) + note->n_namesz, alignment);

		if (value + note->n_descsz > end)
			return;
		if (note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    memcmp(note + 1, ELF_NOTE_GNU, note->n_namesz) == 0 &&
		    note->n_descsz <= MODULE_MAX_BUILD_ID) {
			module->build_id_address = value - bias;
			module->build_id_size = (uint8_t)note->n_descsz;
			memcpy(module->build_id, (const void *)value,
			       note->n_descsz);
		}
		at = roundup(value + note->n_descsz, alignment);
	}
}

static void widen(struct address_range *range, struct address_range part)
{
	range->start = range->end ? MIN(range->start, part.start) : part.start;
	range->end = MAX(range->end, part.end);
}

uint64_t module_image_read(const struct module_image *image,
			   struct module *module)
{
	size_t table_size = 0;
	size_t readable = 0;

	for (size_t i = 0; i < image->segment_count; i++) {
		const ElfW(Phdr) *segment = &image->segments[i];
		struct address_range range = {
			segment->p_vaddr, segment->p_vaddr + segment->p_memsz
		};

		if (segment->p_type == PT_NOTE) {
			read_build_id(segment, image->bias, module);
		} else if (segment->p_type == PT_GNU_EH_FRAME) {
			module->unwind_table = segment->p_vaddr;
			table_size = segment->p_memsz;
		} else if (segment->p_type == PT_LOAD) {
			widen(&module->extent, range);
			if (segment->p_flags & PF_X)
				widen(&module->code, range);
			if (segment->p_flags & PF_R &&
			    readable < MODULE_MAX_SEGMENTS)
				module->readable[readable++] = range;
		}
	}
	module->extent.start = PAGE_START(module->extent.start);
	module->first_bias = image->bias;
	if (module->build_id_size > 0)
		return text_hash(0, module->build_id, module->build_id_size) |
		       1;

	uint64_t hash = text_hash(0, image->name, strlen(image->name));

	hash = text_hash(hash, image->segments,
			 image->segment_count * sizeof(*image->segments));
	return text_hash(hash,
			 (const void *)(image->bias + module->unwind_table),
			 MIN(table_size, HASHED_TABLE_SIZE)) |
	       1;
}

static bool read_link(const char *link, struct text *path)
{
	long length =
		SYS(readlinkat, AT_FDCWD, link, path->data, path->capacity - 1);

	path->length = (size_t)MAX(length, 0);
	path->data[path->length] = '\0';
	return length > 0;
}

/* The working folder may have changed since a relative name was opened, but
 * the kernel knows which file lies behind the module's first segment. */
static bool ask_kernel_for_path(const struct module_image *image,
				const struct module *module, struct text *path)
{
	char buffer[64];
	struct text link = TEXT_IN(buffer);

	text_add(&link, "/proc/self/map_files/");
	text_add_number(&link, image->bias + module->extent.start, 16, 0);
	text_add(&link, "-");
	text_add_number(
		&link,
		roundup(image->bias + module->readable[0].end, ARCH_PAGE_SIZE),
		16, 0);
	return read_link(link.data, path);
}

static void find_path(const struct module_image *image,
		      const struct module *module, struct text *path)
{
	if (text_equal(image->name, MODULE_OWN_PROGRAM)) {
		read_link(MODULE_OWN_PROGRAM, path);
		return;
	}
	if (image->name[0] != '/' &&
	    !text_equal(image->name, MODULE_VDSO_NAME)) {
		if (ask_kernel_for_path(image, module, path))
			return;
		if (SYS(getcwd, path->data, path->capacity) > 0) {
			path->length = strlen(path->data);
			text_add(path, "/");
		}
	}
	text_add(path, image->name);
}

void module_image_locate_file(const struct module_image *image,
			      struct module *module)
{
	char buffer[PATH_MAX];
	struct text path = TEXT_IN(buffer);
	struct stat status = { 0 };

	find_path(image, module, &path);

	size_t offset = atomic_fetch_add(&paths_used, path.length + 1);
	char *room = offset + path.length < sizeof(module_paths) ?
			     module_paths + offset :
			     sys_map(path.length + 1);

	module->path = room ? memcpy(room, buffer, path.length) : "";
	if (module->build_id_size == 0 &&
	    SYS(newfstatat, AT_FDCWD, buffer, &status) == 0) {
		module->file_size = status.st_size;
		module->file_mtime = timespec_to_ns(status.st_mtim);
	}
}
