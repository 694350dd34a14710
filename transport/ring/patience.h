/* When a spinning reader should look for its next sample.
 *
 * Each look takes the slot's lines from the writer, which must fetch them back before it can go
 * on. That matters only while samples come less than a microsecond apart, in two ways:
 * - In a tight exchange it doubles the hand-off. So the reader learns how long after it begins to
 *   wait the sample is complete, and looks only then.
 * - In a flood, a reader that has caught up holds the writer to its own pace. So it pauses, and
 *   takes the backlog at full speed. */
#ifndef RIDL_TRANSPORT_RING_PATIENCE_H
#define RIDL_TRANSPORT_RING_PATIENCE_H

#include "transport/os/quick_clock.h"

/* Times are nanoseconds; roughly so for delays, which correct themselves. */
enum {
    TURNS_PER_NS = 2,
    /* Up at each look that was early, down at each that was not: four in five are on time. With a
     * larger step up, the two ends of an exchange drive each other's delays higher. */
    DELAY_UP = 12,
    DELAY_DOWN = 3,
    LONGEST_DELAY = 800,

    FLOOD_GAP = 400,
    FLOOD_SAMPLES = 8,
    FLOOD_PAUSE = 2000,
    MOST_DOUBT = 10,
};
_Static_assert(DELAY_UP % DELAY_DOWN == 0, "the delay comes down to exactly 0");

/* Starts as zeros. */
struct patience {
    struct quick_clock clock;
    int32_t delay;
    int64_t began_at; /* this wait; 0 if it had no delay */
    bool last_was_waiting;

    int64_t last_published_at;
    uint32_t run;   /* samples in a row that came within FLOOD_GAP */
    uint32_t doubt; /* pauses in a row that found no backlog; each doubles the run that is needed */
    bool is_pausing;
};

static inline void patience_before_look(struct patience *patience)
{
    int32_t delay = patience->is_pausing ? FLOOD_PAUSE : patience->delay;
    patience->began_at = delay ? quick_clock_now(&patience->clock) : 0;
    /* Reading the clock in this loop would make its end too coarse. */
    for (int32_t turns = delay * TURNS_PER_NS; turns > 0; turns--)
        __asm__ volatile("");
}

static inline void patience_after_early_look(struct patience *patience)
{
    patience->last_was_waiting = false;
    patience->delay = patience->delay < LONGEST_DELAY ? patience->delay + DELAY_UP : 0;
}

static inline void patience_after_nothing(struct patience *patience)
{
    patience->delay = 0;
    patience->is_pausing = false;
}

/* For a sample that the first look found. False if it came during the delay, as it was meant to. */
static inline bool patience_was_waiting(struct patience *patience, int64_t published_at)
{
    bool was_waiting =
        !patience->began_at || patience->is_pausing || published_at < patience->began_at;
    /* One may be chance, such as a scan of the readers before this wait. Two are a backlog. */
    if (was_waiting && patience->last_was_waiting)
        patience->delay = 0;
    else if (patience->delay)
        patience->delay -= DELAY_DOWN;
    patience->last_was_waiting = was_waiting;
    return was_waiting;
}

static inline void patience_after_sample(struct patience *patience, int64_t published_at,
                                         bool has_backlog)
{
    if (UNLIKELY(patience->is_pausing))
        patience->doubt = has_backlog ? 0 : patience->doubt + (patience->doubt < MOST_DOUBT);
    patience->run = published_at - patience->last_published_at < FLOOD_GAP ? patience->run + 1 : 0;
    patience->last_published_at = published_at;
    patience->is_pausing = !has_backlog && patience->run >= (uint32_t)FLOOD_SAMPLES
                                                                << patience->doubt;
    if (UNLIKELY(patience->is_pausing))
        patience->run = 0;
}

#endif
