#include "arguments.h"

#include <argp.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

char **parse_arguments(int argc, char **argv, const char *names, const char *help)
{
    setlinebuf(stdout);
    argp_program_version = "ridl examples " RIDL_VERSION;
    argp_err_exit_status = EXIT_USAGE;
    int first;
    if (argp_parse(&(struct argp){.args_doc = names, .doc = help}, argc, argv, 0, &first, NULL))
        errx(EXIT_FAILURE, "out of memory");

    int wanted = names != NULL;
    for (const char *letter = names; letter && *letter; letter++)
        wanted += *letter == ' ';
    if (argc - first != wanted)
        errx(EXIT_USAGE, "it takes %s; see --help", names ? names : "no arguments");
    return argv + first;
}

double parse_number(const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(value))
        errx(EXIT_USAGE, "'%s' is not a number; see --help", text);
    return value;
}
