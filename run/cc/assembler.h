/* Stands between the compiler and its assembler. */
#ifndef RUN_CC_ASSEMBLER_H
#define RUN_CC_ASSEMBLER_H

#include <glib.h>

/* Returns the real assembler's command, which the caller frees. If counters were
 * added to the input, the result has become standard input. */
GStrv assembler_command(char **arguments, GError **error);

#endif
