/* A bounded reader for unwind tables. After a read past the end, `failed` is
 * set and every value is 0.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_UNWIND_DWARF_CURSOR_H
#define LIBSAMPLER_UNWIND_DWARF_CURSOR_H

#include <string.h>

#include "libsampler/base/base.h"
#include "sampler_format.h"

struct dwarf_cursor {
	const uint8_t *at, *end;
	bool failed;
};

static inline bool cursor_skip(struct dwarf_cursor *cursor, uint64_t size)
{
	if (unlikely(size > (uint64_t)(cursor->end - cursor->at))) {
		cursor->at = cursor->end;
		cursor->failed = true;
		return false;
	}
	cursor->at += size;
	return true;
}

#define cursor_read(cursor, type)                                   \
	({                                                          \
		type read_ = 0;                                     \
		if (cursor_skip(cursor, sizeof(type)))              \
			memcpy(&read_, (cursor)->at - sizeof(type), \
			       sizeof(type));                       \
		read_;                                              \
	})

static inline uint64_t cursor_uleb(struct dwarf_cursor *cursor)
{
	uint64_t value;

	if (likely(varint_get(&cursor->at, cursor->end, &value)))
		return value;
	cursor->failed = true;
	return 0;
}

static inline int64_t cursor_sleb(struct dwarf_cursor *cursor)
{
	const uint8_t *start = cursor->at;
	uint64_t value = cursor_uleb(cursor);
	size_t bits = 7 * (size_t)(cursor->at - start);

	if (bits > 0 && bits < 64 && value >> (bits - 1))
		value |= UINT64_MAX << bits;
	return (int64_t)value;
}

#endif
