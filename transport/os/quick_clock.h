/* clock_now for one thread that reads it very often. Reading the real clock waits for all earlier
 * loads, which makes a hand-off half as slow again. This one counts processor ticks for up to
 * 20 microseconds after each real reading, and so stays within 100 ns of the truth. */
#ifndef RIDL_TRANSPORT_OS_QUICK_CLOCK_H
#define RIDL_TRANSPORT_OS_QUICK_CLOCK_H

#include "transport/os/cpu.h"

/* Starts as zeros. */
struct quick_clock {
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    uint64_t reach;       /* the ticks for which the anchor serves */
    uint64_t ns_per_tick; /* times 2^32 */
    uint64_t base_ticks;  /* an older reading, to measure the rate against */
    int64_t base_ns;
};

int64_t quick_clock_anchor(struct quick_clock *clock);

static inline int64_t quick_clock_now(struct quick_clock *clock)
{
    uint64_t ticks = cpu_ticks() - clock->anchor_ticks;
    if (UNLIKELY(ticks >= clock->reach))
        return quick_clock_anchor(clock);
    return clock->anchor_ns + (int64_t)(ticks * clock->ns_per_tick >> 32);
}

#endif
