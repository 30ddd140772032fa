#include "report/base/pair_index.h"

#include "sampler_format.h"

#define FIRST_CAPACITY 8

/* A slot holds a pair's number plus one. Returns the pair's, or a free one. */
static uint32_t *find_slot(const PairIndex *index, uint64_t first,
			   uint32_t second)
{
	size_t at = checksum_mix(checksum_mix(0, first), second);

	for (;; at++) {
		uint32_t *slot = &index->slots[at & (index->capacity - 1)];

		if (!*slot || (index->pairs[*slot - 1].first == first &&
			       index->pairs[*slot - 1].second == second))
			return slot;
	}
}

static void grow_slots(PairIndex *index)
{
	g_autofree uint32_t *old = index->slots;
	size_t old_capacity = index->capacity;

	index->capacity = MAX(FIRST_CAPACITY, 2 * index->capacity);
	index->slots = g_new0(uint32_t, index->capacity);
	for (size_t at = 0; at < old_capacity; at++) {
		const Pair *pair = old[at] ? &index->pairs[old[at] - 1] : NULL;

		if (pair)
			*find_slot(index, pair->first, pair->second) = old[at];
	}
}

uint32_t pair_index_append(PairIndex *index, uint64_t first, uint32_t second)
{
	if (index->count == index->room) {
		index->room = MAX(FIRST_CAPACITY, 2 * index->room);
		index->pairs = g_renew(Pair, index->pairs, index->room);
	}
	index->pairs[index->count] = (Pair){ first, second };
	return index->count++;
}

uint32_t pair_index_add(PairIndex *index, uint64_t first, uint32_t second)
{
	if (index->slots_used == index->capacity / 2)
		grow_slots(index);

	uint32_t *slot = find_slot(index, first, second);

	if (!*slot) {
		*slot = pair_index_append(index, first, second) + 1;
		index->slots_used++;
	}
	return *slot - 1;
}

uint32_t pair_index_find(const PairIndex *index, uint64_t first,
			 uint32_t second)
{
	return index->slots ? *find_slot(index, first, second) - 1 :
			      PAIR_ABSENT;
}

void pair_index_clear(PairIndex *index)
{
	g_free(index->pairs);
	g_free(index->slots);
	*index = (PairIndex){ 0 };
}
