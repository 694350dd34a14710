#include "tests/support/shell.h"

#include "tests/support/checks.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>

#define JOIN_STREAMS "exec 2>&1; "

const char *check_shell(const char *file, int line, int status, const char *format, ...)
{
    char command[8192] = JOIN_STREAMS;
    char *typed = command + strlen(JOIN_STREAMS);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(typed, sizeof command - strlen(JOIN_STREAMS), format, arguments);
    va_end(arguments);

    static char *output;
    static size_t capacity;
    FILE *pipe = popen(command, "re");
    assert_true(pipe);
    const char *text = getdelim(&output, &capacity, '\0', pipe) > 0 ? output : "";
    int how = pclose(pipe);
    if (!WIFEXITED(how) || WEXITSTATUS(how) != status)
        check_fail(file, line, "wanted exit status %d, got wait status %#x from: %s\n%s", status,
                   (unsigned)how, typed, text);
    return text;
}
