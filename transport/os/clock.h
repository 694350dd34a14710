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
static inline int64_t deadline_after(int64_t timeout)
{
    if (timeout == RIDL_FOREVER)
        return RIDL_FOREVER;
    int64_t deadline;
    return __builtin_add_overflow(clock_now(), timeout, &deadline) ? RIDL_FOREVER : deadline;
}

static inline struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
}

#endif
