/* Reads the exports back, with no help from the code that wrote them. */
#ifndef TESTS_EXPORT_DOCUMENTS_H
#define TESTS_EXPORT_DOCUMENTS_H

#include <jansson.h>

/* The data in the HTML report that sampler-report makes from `arguments`. */
json_t *page_data(const char *arguments);

/* The member at a path such as "threads/0/name", which must exist. */
json_t *member(json_t *json, const char *path);

/* Of a list of numbers. */
double sum_of(const json_t *list);

#endif
