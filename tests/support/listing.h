/* Annotated source for a file whose every line was counted. */
#ifndef TESTS_SUPPORT_LISTING_H
#define TESTS_SUPPORT_LISTING_H

#include "report/model/options.h"

/* Holds whatever might end or begin a comment or a string, in any language. */
#define AWKWARD_MARKER "*/ /* /*/ *) (* (*) +/ \" ' {| {a| `\n\\"

/* Line N of the existing file `name` ran N - 1 times, and line 2 took 5 ms, in
 * a function that starts there. The caller frees the listing. */
char *listing_of(const char *name, Options options);

/* Runs `command` beside the file `name`, then beside its listing, made with
 * AWKWARD_MARKER. Both must print the same. */
void listing_check_equivalent(const char *name, const char *text,
			      const char *command);

#endif
