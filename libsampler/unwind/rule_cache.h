/* Nearly every frame unwinds by a rule that fits in a few bits. This is the
 * process-wide cache of those rules. An entry is one word, so it is never seen
 * half written, and its key names a module's build, so it is never stale.
 * Signal-safe: everything but rule_cache_init(); never waits. */
#ifndef LIBSAMPLER_UNWIND_RULE_CACHE_H
#define LIBSAMPLER_UNWIND_RULE_CACHE_H

#include "libsampler/unwind/modules.h"

enum rule_kind {
	RULE_UNKNOWN,
	/* The frame's top is rule_frame_size() above this register. The return
	 * address is just under the top, and the caller's frame pointer, if it
	 * was saved, is rule_saved_fp() under it. */
	RULE_FROM_SP,
	RULE_FROM_FP,
	RULE_OUTERMOST,
	RULE_NO_TABLE,
	/* The tables must be interpreted each time. */
	RULE_COMPLEX,
};

#define RULE_BITS 30
#define RULE_KIND_BITS 3
#define RULE_SAVED_FP_BITS 7
#define RULE_KEY_BITS 48
#define RULE_INDEX_BITS (RULE_KEY_BITS - (64 - RULE_BITS))

extern _Atomic uint64_t rule_cache[1 << RULE_INDEX_BITS];

static inline enum rule_kind rule_kind(uint32_t rule)
{
	return (enum rule_kind)(rule & ((1 << RULE_KIND_BITS) - 1));
}

static inline uintptr_t rule_saved_fp(uint32_t rule)
{
	return (rule >> RULE_KIND_BITS & ((1 << RULE_SAVED_FP_BITS) - 1)) *
	       sizeof(uint64_t);
}

static inline uintptr_t rule_frame_size(uint32_t rule)
{
	return (rule >> (RULE_KIND_BITS + RULE_SAVED_FP_BITS)) *
	       sizeof(uint64_t);
}

/* Multiplying by an odd number permutes the keys, so the index and the rest of
 * the product together identify one. Code segments are smaller than 4 GiB. */
static inline uint64_t rule_key(const struct mapping *mapping,
				uintptr_t address)
{
	uint64_t key = (uint64_t)mapping->id << 32 |
		       (uint32_t)(address - mapping->start);

	return key * (UINT64_C(0x9e3779b97f4b) << (64 - RULE_KEY_BITS));
}

static inline _Atomic uint64_t *rule_slot(uint64_t key)
{
	return &rule_cache[key >> (64 - RULE_INDEX_BITS)];
}

void rule_cache_init(void);
uint32_t rule_learn(const struct mapping *mapping, uintptr_t address);

static inline uint32_t rule_find(const struct mapping *mapping,
				 uintptr_t address)
{
	uint64_t key = rule_key(mapping, address);
	uint64_t rule = load_relaxed(rule_slot(key)) ^ key << RULE_INDEX_BITS;

	if (likely(rule - 1 < (1 << RULE_BITS) - 1))
		return (uint32_t)rule;
	return rule_learn(mapping, address);
}

#endif
