#include "runtime/node/gauge.h"

#include "transport/os/clock.h"

#include <ridl/inspect.h>

#include <stdlib.h>
#include <sys/param.h>

/* So that the timings spread over most of a second, and are not all taken beside a survey. */
#define TIMING_PAUSE RIDL_MS(50)

void gauge_time(struct gauge *gauge, int64_t published)
{
    int64_t latency = clock_now() - published;
    gauge->timings[gauge->timed % GAUGE_TIMINGS] = MAX(latency, 0);
    bool is_enough = ++gauge->timed - gauge->reported >= GAUGE_TIMINGS;
    gauge->time_after = is_enough ? 0 : (uint64_t)time_after(published, TIMING_PAUSE);
}

static int by_value(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t gauge_latency(struct gauge *gauge)
{
    uint32_t timed = gauge->timed, count = MIN(timed - gauge->reported, GAUGE_TIMINGS);
    int64_t timings[GAUGE_TIMINGS];
    for (uint32_t i = 0; i < count; i++)
        timings[i] = gauge->timings[(timed - 1 - i) % GAUGE_TIMINGS];
    qsort(timings, count, sizeof *timings, by_value);
    if (count)
        gauge->latency = timings[count / 2];
    gauge->reported = timed;
    atomic_compare_exchange_strong(&gauge->time_after, &(uint64_t){0}, 1);
    return timed ? gauge->latency : RIDL_UNKNOWN;
}
