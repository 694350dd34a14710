#include "transport/os/quick_clock.h"

#include "transport/os/clock.h"

#define REACH RIDL_US(20)
#define SHORTEST_BASE RIDL_MS(1)
#define LONGEST_BASE RIDL_MS(1000)
/* A reading that took longer was interrupted, and its ticks do not match its time. */
#define CLEAN_READING 100

SENDING int64_t quick_clock_anchor(struct quick_clock *clock)
{
    int64_t before = clock_now();
    clock->reach = 0;
    /* A slow stream gains nothing from an anchor, and should not pay for one. */
    bool frequent = before - clock->anchor_ns < 2 * REACH;
    clock->anchor_ns = before;
    if (!frequent)
        return before;

    uint64_t ticks = cpu_ticks();
    if (clock_now() - before > CLEAN_READING)
        return before;
    clock->anchor_ticks = ticks;

    int64_t span = before - clock->base_ns;
    if (span >= SHORTEST_BASE) {
        bool measurable = span < LONGEST_BASE && ticks > clock->base_ticks;
        clock->ns_per_tick = measurable ? ((uint64_t)span << 32) / (ticks - clock->base_ticks) : 0;
        clock->base_ticks = ticks;
        clock->base_ns = before;
    }
    if (clock->ns_per_tick)
        clock->reach = ((uint64_t)REACH << 32) / clock->ns_per_tick;
    return before;
}
