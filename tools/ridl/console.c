#include "tools/ridl/console.h"

#include "tools/text/text.h"

#include <ridl/node.h>

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>
#include <unistr.h>

static atomic_bool stop_asked, pipe_closed;
static _Atomic int64_t first_interrupt;

__attribute__((format(printf, 2, 0))) static void vprint_safely(FILE *stream, const char *format,
                                                                va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    need_memory(length < 0 ? NULL : text);
    const uint8_t *run = (uint8_t *)text, *at = run, *end = at + length;
    while (at < end) {
        ucs4_t code;
        int size = u8_mbtoucr(&code, at, (size_t)(end - at));
        if (size > 0 && (code == '\n' || code == '\t' || text_is_visible(code))) {
            at += size;
            continue;
        }
        fwrite(run, 1, (size_t)(at - run), stream);
        fprintf(stream, size > 0 ? "<U+%04X>" : "<%02X>", size > 0 ? code : *at);
        run = at += MAX(size, 1);
    }
    fwrite(run, 1, (size_t)(at - run), stream);
    free(text);
}

void print_safely(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_safely(stream, format, arguments);
    va_end(arguments);
}

void vsay(const char *format, va_list arguments)
{
    fflush(stdout);
    flockfile(stderr);
    fprintf(stderr, "%s: ", program_invocation_name);
    vprint_safely(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsay(format, arguments);
    va_end(arguments);
}

int complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsay(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int complain_of_ridl(void)
{
    return complain("%s", ridl_last_error());
}

void *need_memory(void *memory)
{
    if (memory)
        return memory;
    fprintf(stderr, "%s: out of memory\n", program_invocation_name);
    exit(EXIT_FAILURE);
}

static void handle(int signal, void (*handler)(int signal))
{
    sigaction(signal, &(struct sigaction){.sa_handler = handler}, NULL);
}

static void end_quietly(int signal)
{
    (void)signal;
    _exit(EXIT_SUCCESS);
}

void console_open(void)
{
    handle(SIGPIPE, end_quietly);
}

int console_close(int status)
{
    errno = 0;
    if ((fflush(stdout) == 0 && !ferror(stdout)) || pipe_closed)
        return status;
    return complain("cannot write the output%s%s", errno ? ": " : "", errno ? strerror(errno) : "");
}

static void ask_to_stop(int signal)
{
    stop_asked = true;
    if (signal == SIGPIPE)
        pipe_closed = true;
    if (signal != SIGINT)
        return;
    /* timeout(1) and the like send one interrupt twice: to the process, and to its group. */
    int64_t now = ridl_monotonic_ns();
    if (!first_interrupt)
        first_interrupt = now;
    if (now - first_interrupt > RIDL_MS(200)) {
        handle(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

void catch_stop_signals(void)
{
    struct sigaction hang_up;
    sigaction(SIGHUP, NULL, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) /* nohup */
        handle(SIGHUP, ask_to_stop);
    handle(SIGINT, ask_to_stop);
    handle(SIGTERM, ask_to_stop);
    handle(SIGPIPE, ask_to_stop);
}

bool should_stop(void)
{
    return atomic_load_explicit(&stop_asked, memory_order_relaxed);
}

bool sleep_until(int64_t time)
{
    for (int64_t left; !should_stop() && (left = time - ridl_monotonic_ns()) > 0;)
        nanosleep(&(struct timespec){.tv_nsec = MIN(left, STOP_INTERVAL)}, NULL);
    return !should_stop();
}
