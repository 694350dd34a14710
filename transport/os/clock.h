#ifndef RIDL_TRANSPORT_OS_CLOCK_H
#define RIDL_TRANSPORT_OS_CLOCK_H

#include <ridl/status.h>

#include <time.h>

static inline int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Deadlines are times on clock_now, or RIDL_FOREVER. */
static inline int64_t time_after(int64_t start, int64_t timeout)
{
    int64_t end;
    return __builtin_add_overflow(start, timeout, &end) ? RIDL_FOREVER : end;
}

static inline int64_t deadline_after(int64_t timeout)
{
    return timeout == RIDL_FOREVER ? RIDL_FOREVER : time_after(clock_now(), timeout);
}

static inline struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
}

#endif
