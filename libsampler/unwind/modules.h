/* The executable and shared objects that samples have landed in. A module is
 * a build of a file, wherever it is loaded. Its id and everything derived from
 * it stay valid after it is unloaded, and a replacement gets another id.
 * Signal-safe: everything but modules_init(); never waits. */
#ifndef LIBSAMPLER_UNWIND_MODULES_H
#define LIBSAMPLER_UNWIND_MODULES_H

#include "libsampler/base/base.h"

#define MODULE_ID_BITS 13
#define MODULE_LIMIT (1 << MODULE_ID_BITS)
#define MODULE_MAX_BUILD_ID 32
#define MODULE_MAX_SEGMENTS 8

struct address_range {
	uintptr_t start, end;
};

/* Addresses are the ELF file's own. */
struct module {
	_Atomic uint64_t fingerprint;
	/* For the writer: the stream that this module was last described in. */
	uint64_t described_in;
	struct address_range extent, code;
	uintptr_t build_id_address;
	uint8_t build_id[MODULE_MAX_BUILD_ID];
	uint8_t build_id_size;
	uint8_t flags;
	uintptr_t unwind_table;
	struct address_range readable[MODULE_MAX_SEGMENTS];
	uintptr_t first_bias;
	const char *path;
	uint64_t file_size, file_mtime;
};

/* Where a module's code is just now. */
struct mapping {
	uintptr_t start, size, bias;
	uint32_t id;
};

/* A module id and an address in it, in one word. Module 0 is no module. */
#define PLACE_ADDRESS_BITS 48

static inline uint64_t place_make(uint32_t module, uintptr_t address)
{
	return (uint64_t)module << PLACE_ADDRESS_BITS | address;
}

static inline uint32_t place_module(uint64_t place)
{
	return (uint32_t)(place >> PLACE_ADDRESS_BITS);
}

static inline uintptr_t place_address(uint64_t place)
{
	return place & ((UINT64_C(1) << PLACE_ADDRESS_BITS) - 1);
}

static inline bool mapping_holds(const struct mapping *mapping,
				 uintptr_t address)
{
	return address - mapping->start < mapping->size;
}

extern struct module first_modules[];

void modules_init(void);

/* Finds the module whose code holds `address`. */
bool modules_find(uintptr_t address, struct mapping *mapping);

struct module *modules_get(uint32_t id);

/* The end of the readable memory at `address`, or 0 if it is not the module's. */
uintptr_t mapping_readable_end(const struct mapping *mapping,
			       uintptr_t address);

/* Whether `address` is in the loader's entry code, which has no unwind rules. */
bool modules_is_loader_entry(uintptr_t address);

/* dlclose() unmaps a module before the loader forgets it. Between these calls
 * a module's memory is checked before it is read; and for good, in a child that
 * was forked between them. */
void modules_unloading_begin(void);
void modules_unloading_end(void);

#endif
