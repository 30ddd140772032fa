#include "report/export/protobuf.h"

#include "sampler_format.h"

enum wire_type { WIRE_VARINT = 0, WIRE_LENGTH = 2 };

void protobuf_add_element(GString *list, uint64_t number)
{
	uint8_t bytes[FORMAT_MAX_VARINT];
	const uint8_t *end = varint_put(bytes, number);

	for (const uint8_t *byte = bytes; byte < end; byte++)
		g_string_append_c(list, (char)*byte);
}

void protobuf_add_number(GString *message, unsigned int field, uint64_t number)
{
	if (!number)
		return;
	protobuf_add_element(message, field << 3 | WIRE_VARINT);
	protobuf_add_element(message, number);
}

void protobuf_add_bytes(GString *message, unsigned int field, const char *bytes,
			size_t size)
{
	protobuf_add_element(message, field << 3 | WIRE_LENGTH);
	protobuf_add_element(message, size);
	g_string_append_len(message, bytes, (gssize)size);
}

void protobuf_move_into(GString *message, unsigned int field, GString *inner)
{
	protobuf_add_bytes(message, field, inner->str, inner->len);
	g_string_truncate(inner, 0);
}
