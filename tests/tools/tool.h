/* The ridl command, as a user runs it. In a TOOL_SUITE our programs are on PATH and the test's
 * folder is the current one, so `assert_shell(0, "ridl list")` works. */
#ifndef RIDL_TESTS_TOOLS_TOOL_H
#define RIDL_TESTS_TOOLS_TOOL_H

#include "tests/runtime/contracts/dynamic.h"
#include "tests/support/shell.h"

#define TOOL_SUITE(name) TestSuite(name, .init = tool_fixture_open, .fini = fixture_close)

void tool_fixture_open(void);

/* Puts a locale that writes 1,5 in the environment. */
void use_decimal_comma(void);

/* One command that runs beside the test. It may have redirections, but is no pipeline. */
struct tool {
    struct child child;
    int input, output; /* its standard input, and both of its other streams */
    char *text;        /* all that has been read from it */
    size_t length, seen;
};

/* It lasts as long as the test. */
__attribute__((format(printf, 1, 2))) struct tool *tool_start(const char *format, ...);

/* Reads until `words` come, after those last awaited. Gives all of its output so far. */
const char *tool_await(struct tool *tool, const char *words);

/* Closes its input, reads to the end, and fails the test unless it exits with `status`. Gives all
 * of its output. */
const char *tool_finish(struct tool *tool, int status);

/* Ctrl-C, and then the same. */
const char *tool_interrupt(struct tool *tool, int status);

#endif
