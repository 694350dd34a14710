#include "bench/harness/progress.h"

#include "bench/harness/machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static int64_t next_due;

void progress_show(const char *format, ...)
{
    bool terminal = isatty(STDERR_FILENO);
    progress_clear();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    if (!terminal)
        fputc('\n', stderr);
    next_due = now_ns() + (terminal ? 250 : 5000) * INT64_C(1000000);
}

void progress_round(const char *scenario, unsigned round, int64_t left_ns)
{
    if (round == 1 || now_ns() >= next_due)
        progress_show("%s: round %u, about %.0f s to go", scenario, round, (double)left_ns / 1e9);
}

void progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}
