#include "report/base/units.h"

#include <glib.h>
#include <inttypes.h>

#define UNIT_COUNT 4

Unit unit_for(double amount, bool is_bytes)
{
	static const char *const names[2][UNIT_COUNT] = {
		{ "ns", "us", "ms", "s" },
		{ "B", "kB", "MB", "GB" },
	};
	Unit unit = { names[is_bytes][0], 1 };

	/* What would be rounded to 1000.0 moves up too. */
	for (int i = 1; i < UNIT_COUNT && amount >= 999.95 * unit.size; i++)
		unit = (Unit){ names[is_bytes][i], 1000 * unit.size };
	return unit;
}

Phrase phrase_amount(double amount, bool is_bytes)
{
	Unit unit = unit_for(amount, is_bytes);
	double scaled = amount / unit.size;
	int decimals = unit.size == 1 ? 0 : scaled < 100 ? 2 : 1;
	Phrase phrase;

	g_snprintf(phrase.text, sizeof(phrase.text), "%.*f %s", decimals,
		   scaled, unit.name);
	return phrase;
}

Phrase phrase_count(uint64_t count, const char *one, const char *many)
{
	g_autoptr(GString) digits = g_string_new(NULL);
	Phrase phrase;

	g_string_printf(digits, "%" PRIu64, count);
	for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
		g_string_insert_c(digits, at, ',');
	g_snprintf(phrase.text, sizeof(phrase.text), "%s %s", digits->str,
		   count == 1 ? one : many);
	return phrase;
}
