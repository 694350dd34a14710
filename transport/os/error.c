#include "transport/os/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static _Thread_local char text[ERROR_TEXT_SIZE];
static _Thread_local const char *last_error = "";

const char *ridl_status_name(ridl_status status)
{
#define NAME(name) #name,
    static const char *const names[] = {RIDL_STATUSES(NAME)};
#undef NAME
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *ridl_last_error(void)
{
    return last_error;
}

__attribute__((format(printf, 1, 0))) static void record(const char *format, va_list arguments)
{
    int error = errno;
    char sentence[ERROR_TEXT_SIZE]; /* the arguments may point into `text` */
    vsnprintf(sentence, sizeof sentence, format, arguments);
    /* It may quote a peer's or a file's text, and is likely to be printed. */
    for (char *at = sentence; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    last_error = memcpy(text, sentence, strlen(sentence) + 1);
    errno = error;
}

ridl_status fail(ridl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(format, arguments);
    va_end(arguments);
    return status;
}

void fail_name_limit(int error)
{
    static const struct {
        int error;
        __rlimit_resource_t resource;
        const char *name;
    } limits[] = {
        {EMFILE, RLIMIT_NOFILE, "RLIMIT_NOFILE (ulimit -n)"},
        {ETOOMANYREFS, RLIMIT_NOFILE, "RLIMIT_NOFILE (ulimit -n)"},
        {ENOMEM, RLIMIT_AS, "RLIMIT_AS (ulimit -v)"},
        {EFBIG, RLIMIT_FSIZE, "RLIMIT_FSIZE (ulimit -f)"},
        {EAGAIN, RLIMIT_NPROC, "RLIMIT_NPROC (ulimit -u)"},
    };
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        struct rlimit limit;
        if (limits[i].error == error && getrlimit(limits[i].resource, &limit) == 0 &&
            limit.rlim_cur != RLIM_INFINITY)
            fail(RIDL_SYSTEM, "%s; %s is %llu", last_error, limits[i].name,
                 (unsigned long long)limit.rlim_cur);
    }
}

ridl_status fail_errno(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(format, arguments);
    va_end(arguments);
    int error = errno;
    char meaning[128];
    fail(RIDL_SYSTEM, "%s: %s", text, strerror_r(error, meaning, sizeof meaning));
    fail_name_limit(error);
    errno = error;
    return RIDL_SYSTEM;
}

ridl_status fail_static(ridl_status status, const char *sentence)
{
    last_error = sentence;
    return status;
}
