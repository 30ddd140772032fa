/* Chooses the flags for gcc or clang. */
#ifndef RUN_CC_COMPILER_H
#define RUN_CC_COMPILER_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
	bool calls, lines;
} Counting;

/* `words` is the user's command. The caller frees the result. */
GStrv compiler_command(char **words, Counting counting, GError **error);

#endif
