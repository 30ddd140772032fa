#include "tests/report/expect.h"

void assert_prints(const char *command, const char *expected)
{
	g_autofree char *output =
		command_output("%s | tr -s ' ' | sed 's/^ //'", command);

	ck_assert_msg(strcmp(output, expected) == 0, "%s gave:\n%.3000s",
		      command, output);
}

void assert_refuses(const char *command, int status, const char *part)
{
	g_autoptr(Outcome) outcome = command_run("%s", command);

	assert_contains(outcome->err, part);
	ck_assert_msg(outcome->status == status, "%s: status %d", command,
		      outcome->status);
	ck_assert_str_eq(outcome->out, "");
	ck_assert_str_eq(strchr(outcome->err, '\n'), "\n");
}
