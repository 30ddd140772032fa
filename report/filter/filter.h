/* Narrows a profile before any view or exporter sees it. */
#ifndef REPORT_FILTER_FILTER_H
#define REPORT_FILTER_FILTER_H

#include "report/model/options.h"

typedef struct Filter Filter;

/* Fails if a pattern, pid or time is malformed. Keeps `options`. */
Filter *filter_create(const Options *options, GError **error);
void filter_destroy(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_destroy)

void filter_apply(const Filter *filter, Profile *profile);

/* Removes system code from the stacks, so that its time goes to its callers. */
void filter_own_code(Profile *profile);

/* Removes pools of threads that only waited, and adds a note that says so. */
void filter_idle_pools(Profile *profile);

#endif
