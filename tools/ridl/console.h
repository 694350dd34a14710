/* The terminal and its signals. Numbers print as in the C locale, whatever the user's. */
#ifndef RIDL_TOOLS_RIDL_CONSOLE_H
#define RIDL_TOOLS_RIDL_CONSOLE_H

#include <ridl/status.h>

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The longest that a command blocks between two looks at should_stop. */
#define STOP_INTERVAL RIDL_MS(50)

/* As fprintf. Control characters other than newline and tab, characters that hide or reorder text,
 * and bytes that are not UTF-8 come out as <U+001B> or <FF>. */
__attribute__((format(printf, 2, 3))) void print_safely(FILE *stream, const char *format, ...);

/* A line on standard error, terminal-safe, after "ridl echo: ". */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
__attribute__((format(printf, 1, 0))) void vsay(const char *format, va_list arguments);

/* The same, and they give EXIT_FAILURE. The second says ridl_last_error. */
__attribute__((format(printf, 1, 2))) int complain(const char *format, ...);
int complain_of_ridl(void);

/* Gives `memory`, or ends the program if that is NULL. */
__attribute__((returns_nonnull)) void *need_memory(void *memory);

/* From now on a closed pipe ends the program at once, with success. */
void console_open(void);

/* Flushes standard output, and gives `status` unless writing has failed. */
int console_close(int status);

/* For a command that has something to finish. From now on Ctrl-C, SIGTERM, SIGHUP and a closed pipe
 * only make should_stop true, and interrupt a system call. Ctrl-C again ends the program. */
void catch_stop_signals(void);
bool should_stop(void);

/* Sleeps until a time on the clock of ridl_monotonic_ns. False if should_stop came first. */
bool sleep_until(int64_t time);

#endif
