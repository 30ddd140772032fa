/* Amounts in the units that people read. */
#ifndef REPORT_BASE_UNITS_H
#define REPORT_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_SECOND INT64_C(1000000000)

typedef struct {
	const char *name;
	/* In nanoseconds or bytes. */
	double size;
} Unit;

/* The largest unit that `amount` holds at least one of. */
Unit unit_for(double amount, bool is_bytes);

/* A short string that is returned by value, so nothing need free it. */
typedef struct {
	char text[48];
} Phrase;

/* "4.00 ms", "12.5 MB". */
Phrase phrase_amount(double amount, bool is_bytes);

/* "1 thread", "1,000 threads". */
Phrase phrase_count(uint64_t count, const char *one, const char *many);

#endif
