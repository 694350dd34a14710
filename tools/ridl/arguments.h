/* Options, through argp. Whatever is wrong here ends the program with EXIT_USAGE. */
#ifndef RIDL_TOOLS_RIDL_ARGUMENTS_H
#define RIDL_TOOLS_RIDL_ARGUMENTS_H

#include <argp.h>
#include <stdint.h>

enum {
    EXIT_USAGE = 2
};

/* As argp_parse, and a mistyped option gets a suggestion. */
void parse_arguments(const struct argp *grammar, int argc, char **argv, void *input);

/* With those of its children, and --help. */
typedef void option_visitor(const struct argp_option *option, void *user);
void each_option(const struct argp *grammar, option_visitor *visit, void *user);

/* Terminal-safe, unlike argp_error. */
__attribute__((noreturn, format(printf, 1, 2))) void usage_error(const char *format, ...);

/* For a parser whose first operand is a channel. It takes that, and insists on it. */
error_t parse_address(int key, const char *argument, const char **address);

/* `option`, such as "--count", is for the error. */
uint64_t parse_count(const char *option, const char *text, uint64_t least, uint64_t most);

/* A number above 0. */
double parse_positive(const char *option, const char *text);

/* Nanoseconds, from "0", "1.5" (seconds), "200ms", "10s", "5m" or "2h". */
int64_t parse_duration(const char *option, const char *text);

#endif
