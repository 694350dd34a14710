#include "tests/tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct launch {
    char command[8192];
    int input[2], output[2];
};

static struct tool tools[256];
static size_t tool_count;

void tool_fixture_open(void)
{
    fixture_open();
    char path[8192];
    snprintf(path, sizeof path, PROGRAMS ":%s", getenv("PATH"));
    setenv("PATH", path, 1);
    assert_equal(chdir(test_domain_folder()), 0);
}

void use_decimal_comma(void)
{
    /* localedef warns of the categories that are left out. */
    assert_shell(0, "printf 'LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                    "END LC_NUMERIC\n' | localedef --force ./comma; test -f comma/LC_NUMERIC");
    setenv("LOCPATH", test_domain_folder(), 1);
    unsetenv("LC_ALL");
    setenv("LC_NUMERIC", "comma", 1);
}

static void launch(void *argument)
{
    const struct launch *how = argument;
    dup2(how->input[0], STDIN_FILENO);
    dup2(how->output[1], STDOUT_FILENO);
    dup2(how->output[1], STDERR_FILENO);
    signal(SIGINT, SIG_DFL);
    child_check(execl("/bin/sh", "sh", "-c", how->command, NULL) == 0);
}

struct tool *tool_start(const char *format, ...)
{
    struct launch how = {.command = "exec "};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(strchr(how.command, 0), sizeof how.command - strlen(how.command), format, arguments);
    va_end(arguments);
    assert_true(tool_count < COUNT(tools));
    assert_true(pipe2(how.input, O_CLOEXEC) == 0 && pipe2(how.output, O_CLOEXEC) == 0);
    struct tool *tool = &tools[tool_count++];
    *tool = (struct tool){.child = child_start(launch, &how),
                          .input = how.input[1],
                          .output = how.output[0],
                          .text = calloc(1, 1)};
    close(how.input[0]);
    close(how.output[1]);
    return tool;
}

/* False at the end of its output. */
static bool read_more(struct tool *tool, const char *awaited)
{
    struct pollfd output = {.fd = tool->output, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&output, 1, PATIENCE / RIDL_MS(1))) != 1)
        check_fail(__FILE__, __LINE__, "waited in vain for '%s' after:\n%s", awaited, tool->text);
    char *text = realloc(tool->text, tool->length + 64 * KIB + 1);
    assert_true(text);
    tool->text = text;
    ssize_t count = read(tool->output, text + tool->length, 64 * KIB);
    assert_true(count >= 0);
    text[tool->length += (size_t)count] = 0;
    return count > 0;
}

const char *tool_await(struct tool *tool, const char *words)
{
    const char *found;
    while (!(found = strstr(tool->text + tool->seen, words)))
        if (!read_more(tool, words))
            check_fail(__FILE__, __LINE__, "it ended without '%s':\n%s", words, tool->text);
    tool->seen = (size_t)(found - tool->text) + strlen(words);
    return tool->text;
}

const char *tool_finish(struct tool *tool, int status)
{
    close(tool->input);
    while (read_more(tool, "the end"))
        continue;
    close(tool->output);
    int actual = child_wait(tool->child);
    if (actual != status)
        check_fail(__FILE__, __LINE__, "wanted exit status %d, got %d after:\n%s", status, actual,
                   tool->text);
    return tool->text;
}

const char *tool_interrupt(struct tool *tool, int status)
{
    kill(tool->child.pid, SIGINT);
    return tool_finish(tool, status);
}
