#include "tests/export/documents.h"

#include "tests/support/command.h"
#include "tests/support/suite.h"

json_t *page_data(const char *arguments)
{
	return command_json(
		"sampler-report --format=html %s | sed -n "
		"'s|^<script type=\"application/json\" id=\"profile\">\\([^<]*\\)</script>$|\\1|p'",
		arguments);
}

json_t *member(json_t *json, const char *path)
{
	g_auto(GStrv) steps = g_strsplit(path, "/", 0);

	for (char **step = steps; *step; step++)
		json = json_is_array(json) ?
			       json_array_get(json, g_ascii_strtoull(
							    *step, NULL, 10)) :
			       json_object_get(json, *step);
	ck_assert_msg(json, "no member \"%s\"", path);
	return json;
}

double sum_of(const json_t *list)
{
	double sum = 0;

	for (size_t i = 0; i < json_array_size(list); i++)
		sum += json_number_value(json_array_get(list, i));
	return sum;
}
