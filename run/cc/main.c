/* sampler-cc runs a compiler with the flags for counting. To count lines it has
 * the compiler run it again, under the name "as". */
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "run/cc/assembler.h"
#include "run/cc/compiler.h"
#include "run/common/status.h"

static bool is_assembler(const char *name)
{
	g_autofree char *last_part = g_path_get_basename(name);

	return strcmp(last_part, "as") == 0;
}

static gboolean read_count(const char *option, const char *value, gpointer data,
			   GError **error)
{
	Counting *counting = data;

	(void)option;
	counting->calls |= strcmp(value, "calls") == 0;
	counting->lines |= strcmp(value, "lines") == 0;
	if (strcmp(value, "calls") == 0 || strcmp(value, "lines") == 0)
		return TRUE;
	g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
		    "--count must be calls or lines, not '%s'", value);
	return FALSE;
}

static GStrv command_from_options(int count, char **arguments, GError **error)
{
	Counting counting = { 0 };
	gboolean version = FALSE;
	const GOptionEntry entries[] = {
		{ "count", 0, 0, G_OPTION_ARG_CALLBACK, read_count,
		  "What to count: lines (the default) or calls", "WHAT" },
		{ "version", 0, 0, G_OPTION_ARG_NONE, &version,
		  "Show the version", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context =
		g_option_context_new("COMPILER [ARGUMENT...]");
	GOptionGroup *group = g_option_group_new("", "", "", &counting, NULL);

	g_option_group_add_entries(group, entries);
	g_option_context_set_main_group(context, group);
	g_option_context_set_summary(
		context,
		"Run gcc or clang so that the program's calls and lines can be counted.");
	g_option_context_set_description(
		context,
		"Run the program with sampler-run. See sampler-cc(1).");
	/* What follows the compiler's name is the compiler's. */
	g_option_context_set_strict_posix(context, TRUE);
	if (!g_option_context_parse(context, &count, &arguments, error))
		return NULL;
	if (version) {
		puts("sampler-cc " SAMPLER_VERSION);
		return NULL;
	}
	arguments += g_strcmp0(arguments[1], "--") == 0 ? 2 : 1;
	if (!*arguments) {
		g_set_error(
			error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
			"no compiler to run; try: sampler-cc gcc -o app app.c");
		return NULL;
	}
	counting.lines |= !counting.calls;
	return compiler_command(arguments, counting, error);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	setlocale(LC_CTYPE, "");

	g_auto(GStrv) command =
		is_assembler(argv[0]) ?
			assembler_command(argv + 1, &error) :
			command_from_options(argc, argv, &error);

	if (error) {
		fprintf(stderr, "sampler-cc: %s\n", error->message);
		return EXIT_OWN_FAILURE;
	}
	if (!command)
		return 0;
	execvp(command[0], command);
	return status_of_failed_exec("sampler-cc", command[0]);
}
