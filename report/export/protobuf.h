/* Appends fields in the protocol buffer wire format. */
#ifndef REPORT_EXPORT_PROTOBUF_H
#define REPORT_EXPORT_PROTOBUF_H

#include <glib.h>
#include <stdint.h>

/* One element of a packed list of numbers. */
void protobuf_add_element(GString *list, uint64_t number);

/* Leaves out a zero, which is what a missing field reads as. */
void protobuf_add_number(GString *message, unsigned int field, uint64_t number);

void protobuf_add_bytes(GString *message, unsigned int field, const char *bytes,
			size_t size);

/* Adds a message or a packed list, and empties it for reuse. */
void protobuf_move_into(GString *message, unsigned int field, GString *inner);

#endif
