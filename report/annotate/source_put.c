#include "report/annotate/forms.h"

void source_put(const Report *report, const char *text, size_t length,
		FILE *out)
{
	if (!report->options->width) {
		fwrite(text, 1, length, out);
		return;
	}
	while (length > 0) {
		const char *tab = memchr(text, '\t', length);
		size_t size = tab ? (size_t)(tab - text) : length;
		g_autofree char *part = g_utf8_make_valid(text, size);
		g_autofree char *printable = escape_printable(part);

		fprintf(out, "%s%s", printable, tab ? "\t" : "");
		size += tab != NULL;
		text += size;
		length -= size;
	}
}
