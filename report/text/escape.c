#include "report/text/escape.h"

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

static bool is_plain_ascii(const char *text)
{
	while (g_ascii_isprint(*text))
		text++;
	return !*text;
}

static bool is_control(gunichar character)
{
	/* These two ranges reorder the text around them. */
	return g_unichar_iscntrl(character) ||
	       (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

char *escape_printable(const char *text)
{
	if (is_plain_ascii(text))
		return g_strdup(text);

	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *printable = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (character == '\n' || character == '\t')
			g_string_append(printable,
					character == '\n' ? "\\n" : "\\t");
		else if (is_control(character))
			g_string_append_printf(printable, "\\u%04x", character);
		else
			g_string_append_unichar(printable, character);
	}
	return g_string_free(printable, FALSE);
}

char *escape_json(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	json_t *string = json_string_nocheck(valid);
	char *quoted = json_dumps(string, JSON_ENCODE_ANY);

	json_decref(string);
	return quoted;
}

char *escape_csv(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *field = g_string_new(valid);
	char first = valid[strspn(valid, " \t\r\n")];

	if (first && strchr("=+-@", first))
		g_string_prepend_c(field, '\'');
	/* Some locales' spreadsheets split on semicolons or tabs. */
	if (strpbrk(valid, ",;\"\t\r\n")) {
		g_string_replace(field, "\"", "\"\"", 0);
		g_string_prepend_c(field, '"');
		g_string_append_c(field, '"');
	}
	return g_string_free(field, FALSE);
}

unsigned int text_width(const char *text)
{
	unsigned int width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar character = g_utf8_get_char(text);

		if (character < 0x80)
			width++;
		else if (!g_unichar_iszerowidth(character))
			width += g_unichar_iswide(character) ? 2 : 1;
	}
	return width;
}
