/* The table of options, which parsing and --help both read. */
#ifndef REPORT_CLI_SETTINGS_H
#define REPORT_CLI_SETTINGS_H

#include "report/cli/request.h"

typedef struct Setting Setting;

/* `value` is NULL if the option has none. */
typedef bool Setter(Request *request, const Setting *setting, char *value,
		    GError **error);

struct Setting {
	/* NULL in a row that only heads a section of the help. */
	const char *name;
	/* What the help calls its value. In brackets, it may be left out. */
	const char *value;
	Setter *set;
	/* Of its field in the Request, for setters that serve several. */
	size_t offset;
	const char *help;
	char letter;
};

/* Every Setting, with one for each view. */
GArray *settings_create(void);

/* Frees the lists that settings have made. */
void settings_clear(Request *request);

#endif
