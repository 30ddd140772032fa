#include "report/html/data.h"

#include "report/model/profile.h"
#include "report/text/escape.h"

static void begin_value(Data *data, const char *key)
{
	if (data->needs_comma)
		putc_unlocked(',', data->out);
	if (key)
		fprintf(data->out, "\"%s\":", key);
	data->needs_comma = true;
}

void data_open(Data *data, const char *key, char bracket)
{
	begin_value(data, key);
	putc_unlocked(bracket, data->out);
	data->needs_comma = false;
}

void data_close(Data *data, char bracket)
{
	putc_unlocked(bracket, data->out);
	data->needs_comma = true;
}

/* Several times as fast as fprintf, and most of a large page is numbers. */
void data_number(Data *data, const char *key, int64_t number)
{
	char digits[sizeof("18446744073709551615")];
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
	size_t count = 0;

	begin_value(data, key);
	if (number < 0)
		putc_unlocked('-', data->out);
	do {
		digits[count++] = (char)('0' + rest % 10);
		rest /= 10;
	} while (rest);
	while (count)
		putc_unlocked(digits[--count], data->out);
}

void data_id(Data *data, const char *key, uint32_t id)
{
	data_number(data, key, id == NO_ID ? -1 : (int64_t)id);
}

void data_text(Data *data, const char *key, const char *text)
{
	g_autofree char *json = text ? escape_json(text) : g_strdup("null");

	begin_value(data, key);
	for (const char *at = json; *at; at++) {
		if (*at == '<')
			fputs("\\u003c", data->out);
		else
			putc_unlocked(*at, data->out);
	}
}
