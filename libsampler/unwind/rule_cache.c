/* Signal-safe, except for rule_cache_init(). */
#include "libsampler/unwind/rule_cache.h"

#include "libsampler/unwind/cfi.h"

#define WORD ((int32_t)sizeof(uint64_t))
#define FRAME_SIZE_SHIFT (RULE_KIND_BITS + RULE_SAVED_FP_BITS)

_Atomic uint64_t rule_cache[1 << RULE_INDEX_BITS];
static uintptr_t coroutine_return_address;

void rule_cache_init(void)
{
	coroutine_return_address = arch_coroutine_return_address();
}

static bool fits(int64_t bytes, int bits)
{
	return bytes > 0 && bytes % WORD == 0 && bytes / WORD < 1 << bits;
}

static uint32_t condense(const struct cfi_row *row)
{
	const struct cfi_rules *rules = &row->rules;
	struct cfi_rule pc = rules->registers[REGISTER_PC];
	struct cfi_rule fp = rules->registers[REGISTER_FP];
	bool saves_fp = fp.how == CFI_AT_OFFSET &&
			fits(-(int64_t)fp.value, RULE_SAVED_FP_BITS);

	if (pc.how == CFI_UNDEFINED)
		return RULE_OUTERMOST;
	if (row->is_signal_frame || rules->cfa.how != CFI_IS_OFFSET ||
	    (rules->cfa_register != REGISTER_SP &&
	     rules->cfa_register != REGISTER_FP) ||
	    !fits(rules->cfa.value, RULE_BITS - FRAME_SIZE_SHIFT) ||
	    pc.how != CFI_AT_OFFSET || pc.value != -WORD ||
	    rules->registers[REGISTER_SP].how != CFI_SAME ||
	    (fp.how != CFI_SAME && !saves_fp))
		return RULE_COMPLEX;

	return (rules->cfa_register == REGISTER_SP ? RULE_FROM_SP :
						     RULE_FROM_FP) |
	       (uint32_t)(saves_fp ? -fp.value / WORD : 0) << RULE_KIND_BITS |
	       (uint32_t)(rules->cfa.value / WORD) << FRAME_SIZE_SHIFT;
}

uint32_t rule_learn(const struct mapping *mapping, uintptr_t address)
{
	uint64_t key = rule_key(mapping, address);
	struct cfi_row row;
	enum cfi_result result = cfi_find_row(mapping, address, &row);
	uint32_t rule = RULE_COMPLEX;

	if (address + 1 == coroutine_return_address ||
	    modules_is_loader_entry(address))
		rule = RULE_OUTERMOST;
	else if (result == CFI_FOUND)
		rule = condense(&row);
	else if (result == CFI_ABSENT)
		rule = RULE_NO_TABLE;
	store_relaxed(rule_slot(key), key << RULE_INDEX_BITS | rule);
	return rule;
}
