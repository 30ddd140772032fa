/* How a tool that runs another program says that it could not. */
#ifndef RUN_COMMON_STATUS_H
#define RUN_COMMON_STATUS_H

/* As env(1) has them. */
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Explains errno on stderr, and returns the status for it. */
int status_of_failed_exec(const char *tool, const char *program);

#endif
