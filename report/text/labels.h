/* Names for the functions in one text view: short, unless that would make two
 * of them look alike. */
#ifndef REPORT_TEXT_LABELS_H
#define REPORT_TEXT_LABELS_H

#include "report/model/report.h"

typedef struct Labels Labels;

Labels *labels_create(const Report *report);
void labels_destroy(Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Labels, labels_destroy)

/* Add every function that will be shown before asking for any label. */
void labels_add(Labels *labels, const Function *function);

/* Printable text, which the caller frees. */
char *labels_get(const Labels *labels, const Function *function);

#endif
