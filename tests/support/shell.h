/* Commands, as a user would type them. */
#ifndef RIDL_TESTS_SUPPORT_SHELL_H
#define RIDL_TESTS_SUPPORT_SHELL_H

/* Runs a command with /bin/sh, and fails the test unless it exits with `status`. Gives what it
 * wrote to both streams, which is valid until the next call. */
#define assert_shell(status, ...) check_shell(__FILE__, __LINE__, status, __VA_ARGS__)

__attribute__((format(printf, 4, 5))) const char *check_shell(const char *file, int line,
                                                              int status, const char *format, ...);

#endif
