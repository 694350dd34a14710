#include "tests/support/checks.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <seccomp.h>
#include <string.h>

void check_status(ridl_status actual, ridl_status expected, const char *words, const char *file,
                  int line)
{
    if (actual != expected || (words && !strstr(ridl_last_error(), words)))
        cr_assert_fail("%s:%d: wanted %s \"%s\", got %s \"%s\"", file, line,
                       ridl_status_name(expected), words ? words : "", ridl_status_name(actual),
                       ridl_last_error());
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
