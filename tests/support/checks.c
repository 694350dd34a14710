#include "tests/support/checks.h"

#include "tests/support/child.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <seccomp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void check_fail(const char *file, int line, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!is_child() && gettid() == getpid())
        cr_assert_fail("%s:%d: %s", file, line, text);
    dprintf(STDERR_FILENO, "%s:%d: in a child or thread: %s\n", file, line, text);
    _exit(1);
}

void check_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line)
{
    if (actual != expected)
        check_fail(file, line, "%s is %" PRId64 ", not %" PRId64, text, actual, expected);
}

void check_same_text(const char *actual, const char *expected, const char *file, int line)
{
    if (!actual || strcmp(actual, expected) != 0)
        check_fail(file, line, "wanted \"%s\", got \"%s\"", expected, actual ? actual : "(null)");
}

void check_contains(const char *text, const char *words, const char *file, int line)
{
    if (!text || !strstr(text, words))
        check_fail(file, line, "no \"%s\" in \"%s\"", words, text ? text : "(null)");
}

void check_status(ridl_status actual, ridl_status expected, const char *words, const char *file,
                  int line)
{
    if (actual != expected || (words && !strstr(ridl_last_error(), words)))
        check_fail(file, line, "wanted %s \"%s\", got %s \"%s\"", ridl_status_name(expected),
                   words ? words : "", ridl_status_name(actual), ridl_last_error());
}

void pause_or_fail(int64_t deadline, const char *awaited, const char *file, int line)
{
    if (clock_now() > deadline)
        check_fail(file, line, "%s never came true", awaited);
    usleep(1000);
}

void deny_system_call(const char *name)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int call = seccomp_syscall_resolve_name(name);
    cr_assert_eq(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), call, 0), 0);
    int error = seccomp_load(filter);
    seccomp_release(filter);
    if (error)
        cr_skip_test("this host has no seccomp");
}

rlim_t set_soft_limit(__rlimit_resource_t resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    if (setrlimit(resource, &(struct rlimit){value, limit.rlim_max}) != 0)
        cr_skip_test("this host's hard limit is too low");
    return limit.rlim_cur;
}

timer_t thread_timer(void (*handler)(int signal))
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = gettid();
    timer_t timer;
    assert_equal(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    return timer;
}

size_t open_fd_count(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

bool has_hung_up(int socket)
{
    struct pollfd state = {.fd = socket};
    return poll(&state, 1, 0) == 1 && (state.revents & POLLHUP);
}

bool all_bytes_are(const void *memory, size_t size, unsigned char value)
{
    const unsigned char *bytes = memory;
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}
