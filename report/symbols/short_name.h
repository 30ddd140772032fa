/* Drops parameters and template arguments from demangled names. The caller
 * frees the result. */
#ifndef REPORT_SYMBOLS_SHORT_NAME_H
#define REPORT_SYMBOLS_SHORT_NAME_H

/* `name` has no return type. */
char *short_name_cxx(const char *name);
char *short_name_rust(const char *name);
char *short_name_d(const char *name);

#endif
