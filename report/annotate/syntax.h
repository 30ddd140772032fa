/* Enough of each language's syntax to add comments to a file without changing
 * what it compiles to. */
#ifndef REPORT_ANNOTATE_SYNTAX_H
#define REPORT_ANNOTATE_SYNTAX_H

#include "report/annotate/source.h"

#define NO_PLACE SIZE_MAX

typedef struct Syntax Syntax;

/* By the file's extension; that of C and C++ unless it is known to be another. */
const Syntax *syntax_of(const char *path);

/* A comment that says `text`, whatever that holds. The caller frees it. */
char *syntax_comment(const Syntax *syntax, const char *text);

/* For each line, the last offset at which a space and a comment can go; or
 * NO_PLACE, as in the middle of a long string. The caller frees the array. */
size_t *syntax_places(const Syntax *syntax, const SourceText *text);

#endif
