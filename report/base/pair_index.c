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

static void grow(PairIndex *index)
{
	index->capacity = MAX(FIRST_CAPACITY, 2 * index->capacity);
	index->pairs = g_renew(Pair, index->pairs, index->capacity / 2);
	g_free(index->slots);
	index->slots = g_new0(uint32_t, index->capacity);
	for (uint32_t id = 0; id < index->count; id++)
		*find_slot(index, index->pairs[id].first,
			   index->pairs[id].second) = id + 1;
}

uint32_t pair_index_add(PairIndex *index, uint64_t first, uint32_t second)
{
	if (index->count == index->capacity / 2)
		grow(index);

	uint32_t *slot = find_slot(index, first, second);

	if (!*slot) {
		index->pairs[index->count] = (Pair){ first, second };
		*slot = ++index->count;
	}
	return *slot - 1;
}

uint32_t pair_index_find(const PairIndex *index, uint64_t first,
			 uint32_t second)
{
	return index->count ? *find_slot(index, first, second) - 1 :
			      PAIR_ABSENT;
}

void pair_index_clear(PairIndex *index)
{
	g_free(index->pairs);
	g_free(index->slots);
	*index = (PairIndex){ 0 };
}
