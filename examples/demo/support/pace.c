#include "pace.h"

#include <ridl/node.h>

#include <errno.h>
#include <math.h>
#include <time.h>

enum {
    NS_PER_SECOND = 1000000000
};

struct pace pace_start(double rate_hz, double seconds)
{
    return (struct pace){.rate_hz = rate_hz,
                         .start = ridl_monotonic_ns(),
                         .total = llround(fmax(1, rate_hz * seconds))};
}

bool pace_next(struct pace *pace)
{
    if (pace->ticks == pace->total)
        return false;
    pace->seconds = (double)pace->ticks++ / pace->rate_hz;
    int64_t due = pace->start + llround(pace->seconds * NS_PER_SECOND);
    struct timespec until = {.tv_sec = due / NS_PER_SECOND, .tv_nsec = due % NS_PER_SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
    return true;
}

builtin_interfaces_Time wall_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (builtin_interfaces_Time){.sec = (int32_t)now.tv_sec, .nanosec = (uint32_t)now.tv_nsec};
}
