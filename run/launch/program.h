/* Looks at a program before it is run. */
#ifndef RUN_LAUNCH_PROGRAM_H
#define RUN_LAUNCH_PROGRAM_H

#include <glib.h>

/* The file that execvp would run. Otherwise NULL, with errno set. */
char *program_find(const char *name);

/* Why the loader will not preload anything into it, or NULL. */
char *program_find_obstacle(const char *path);

gboolean program_links_address_sanitizer(const char *path);

#endif
