#include "tests/consumers/agreement.h"

#include <math.h>

#include "tests/support/command.h"
#include "tests/support/suite.h"

/* Theirs less ours, for all the functions of one name. */
typedef struct {
	double self;
	double total;
	int namesakes;
} Gap;

static Gap *gap_for(GHashTable *gaps, const char *name)
{
	if (!g_hash_table_contains(gaps, name))
		g_hash_table_insert(gaps, g_strdup(name), g_new0(Gap, 1));
	return g_hash_table_lookup(gaps, name);
}

static double our_weight(const json_t *row, const char *part)
{
	g_autofree char *bytes = g_strconcat(part, "_bytes", NULL);
	g_autofree char *seconds = g_strconcat(part, "_seconds", NULL);

	return json_object_get(row, bytes) ?
		       report_number(row, bytes) :
		       round(report_number(row, seconds) * 1e9);
}

void assert_agreement(const char *reading, const char *arguments, double unit)
{
	g_autoptr(json_t) ours =
		command_json("sampler-report --format=json %s", arguments);
	g_autoptr(GHashTable) gaps =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_auto(GStrv) lines = g_strsplit(reading, "\n", 0);
	json_t *rows = json_object_get(ours, "functions"), *row;
	double their_sum = 0;

	ck_assert_uint_gt(json_array_size(rows), 0);
	for (char **line = lines; *line && **line; line++) {
		char *rest;
		double self = g_ascii_strtod(*line, &rest);
		double total = g_ascii_strtod(rest, &rest);

		gap_for(gaps, rest + 1)->self += self;
		gap_for(gaps, rest + 1)->total += total;
		their_sum += self;
	}
	for (size_t i = 0; (row = json_array_get(rows, i)); i++) {
		Gap *gap = gap_for(
			gaps, json_string_value(json_object_get(row, "name")));

		gap->self -= our_weight(row, "self");
		gap->total -= our_weight(row, "total");
		gap->namesakes++;
	}

	ck_assert_double_eq_tol(their_sum, our_weight(ours, "total"), 1);
	for (size_t i = 0; (row = json_array_get(rows, i)); i++) {
		const char *name =
			json_string_value(json_object_get(row, "name"));
		const Gap *gap = gap_for(gaps, name);

		ck_assert_msg(fabs(gap->self) <= unit * gap->namesakes,
			      "%s: self is out by %g", name, gap->self);
		/* Readers merge namesakes, and one may call another. */
		ck_assert_msg(
			gap->namesakes > 1 ||
				fabs(gap->total) <=
					unit * sqrt(json_array_size(rows)),
			"%s: total is out by %g", name, gap->total);
	}
}

void real_record(void)
{
	command_require(
		"sampler-run -q -o real.samples \"$FIXTURES\"/export/word_index");
}
