#ifndef EXAMPLES_COMMON_ARGUMENTS_H
#define EXAMPLES_COMMON_ARGUMENTS_H

/* Answers --help and --version, and gives one argument for each word of `names`, such as "X Y",
 * which may be NULL. Any other count ends the program. Also makes printed lines show at once. */
char **parse_arguments(int argc, char **argv, const char *names, const char *help);

/* Ends the program unless `text` is a finite number. */
double parse_number(const char *text);

#endif
