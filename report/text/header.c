#include "report/text/escape.h"
#include "report/text/style.h"

/* Of a command line, when no terminal sets the width. */
#define COMMAND_WIDTH 200

static void append_count(GString *line, uint64_t count, const char *many)
{
	if (count > 1)
		g_string_append_printf(line, ", %s",
				       phrase_count(count, "", many).text);
}

static void describe_total(GString *line, const Report *report)
{
	static const char *const clocks[] = {
		[SAMPLE_CLOCK_CPU] = "CPU time",
		[SAMPLE_CLOCK_USER] = "user CPU time",
		[SAMPLE_CLOCK_WALL] = "wall time",
	};
	const Profile *profile = report->profile;
	const Summary *summary = report->summary;
	bool is_bytes = profile->metric == METRIC_BYTES;
	double total = (double)summary->total.weight;

	g_string_append(line, phrase_amount(total, is_bytes).text);
	if (profile->filtered_weight)
		g_string_append_printf(
			line, " (filtered from %s)",
			phrase_amount(total + (double)profile->filtered_weight,
				      is_bytes)
				.text);
	g_string_append_printf(line, " of %s",
			       is_bytes ? "allocation" :
					  clocks[profile->clock]);
	if (!is_bytes && profile->clock == SAMPLE_CLOCK_WALL)
		g_string_append_printf(
			line, " (%s running, %s waiting)",
			phrase_amount((double)summary->running.weight, false)
				.text,
			phrase_amount((double)summary->total.waiting, false)
				.text);
}

static char *describe_samples(const Report *report)
{
	const Summary *summary = report->summary;
	bool is_bytes = report->profile->metric == METRIC_BYTES;
	GString *line = g_string_new(NULL);

	describe_total(line, report);
	g_string_append_printf(
		line, " in %s",
		phrase_count(summary->total.samples, "sample", "samples").text);
	if (summary->running.samples)
		g_string_append_printf(
			line,
			summary->total.waiting ? ", running ones of %s" :
						 " of %s",
			phrase_amount(summary->sample_weight, is_bytes).text);
	if (summary->rate > 0)
		g_string_append_printf(line, " (%.0f Hz)", summary->rate);
	if (summary->threads > summary->processes)
		append_count(line, summary->threads, "threads");
	append_count(line, summary->processes, "processes");
	append_count(line, report->profile->runs->len, "runs");
	return g_string_free(line, FALSE);
}

void header_write(const Report *report, FILE *out)
{
	const Summary *summary = report->summary;
	unsigned int width = report->options->width;

	if (summary->command) {
		g_autofree char *command = escape_printable(summary->command);
		g_autofree char *shown =
			style_shorten(command, width ? width : COMMAND_WIDTH);
		g_autofree char *samples = describe_samples(report);

		style_put(report, STYLE_BOLD, shown, out);
		fprintf(out, "\n%s\n", samples);
	}
	for (unsigned int i = 0; i < summary->health->len; i++) {
		g_autofree char *note =
			escape_printable(summary->health->pdata[i]);

		style_put(report, STYLE_WARNING, "note:", out);
		fprintf(out, " %s\n", note);
	}
	if (summary->command || summary->health->len)
		fputc('\n', out);
}
