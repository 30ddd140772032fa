/* Sorted addresses. Debug information is read in its own order, once, and each
 * range in it is looked up among the addresses wanted. */
#ifndef REPORT_SYMBOLS_ADDRESSES_H
#define REPORT_SYMBOLS_ADDRESSES_H

#include <glib.h>
#include <stdint.h>

typedef struct {
	const uint64_t *at;
	size_t count;
} Addresses;

/* `sorted` holds uint64_t. */
static inline Addresses addresses_in(const GArray *sorted)
{
	return (Addresses){ (const uint64_t *)sorted->data, sorted->len };
}

/* The index of the first that is at least `address`; `count` if none is. */
static inline size_t addresses_from(Addresses addresses, uint64_t address)
{
	size_t low = 0, high = addresses.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (addresses.at[middle] < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Sorts addresses, or structures that begin with one. */
static inline int address_compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

#endif
