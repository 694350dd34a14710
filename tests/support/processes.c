#include "tests/support/processes.h"

#include "tests/support/checks.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* What follows `field` in a status file, until the next call. NULL if the process has gone. */
static const char *read_field(const char *path, const char *field)
{
    static char text[8192];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *line = strstr(text, field);
    return line ? line + strlen(field) : NULL;
}

pid_t process_child(pid_t parent)
{
    glob_t files;
    assert_equal(glob("/proc/[0-9]*/status", GLOB_NOSORT, NULL, &files), 0);
    pid_t child = 0;
    for (size_t i = 0; parent && !child && i < files.gl_pathc; i++) {
        const char *value = read_field(files.gl_pathv[i], "PPid:");
        if (value && strtol(value, NULL, 10) == parent && strstr(value, "VmRSS:"))
            child = (pid_t)strtol(files.gl_pathv[i] + strlen("/proc/"), NULL, 10);
    }
    globfree(&files);
    return child;
}

int64_t process_status(pid_t pid, const char *field)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    const char *value = read_field(path, field);
    assert_true(value);
    return strtoll(value, NULL, 10);
}

int64_t process_descriptors(pid_t pid)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", pid);
    glob_t files;
    assert_equal(glob(pattern, GLOB_NOSORT, NULL, &files), 0);
    int64_t count = (int64_t)files.gl_pathc;
    globfree(&files);
    return count;
}

int64_t process_cpu_time(pid_t pid)
{
    clockid_t clock;
    struct timespec time;
    assert_equal(clock_getcpuclockid(pid, &clock), 0);
    assert_equal(clock_gettime(clock, &time), 0);
    return RIDL_MS(1000) * time.tv_sec + time.tv_nsec;
}
