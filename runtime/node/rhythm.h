/* When a periodic stream's next sample is due, from the times at which its last few were published.
 * It goes by medians, so one late sample changes nothing, and a new rate is learnt in eight. */
#ifndef RIDL_RUNTIME_NODE_RHYTHM_H
#define RIDL_RUNTIME_NODE_RHYTHM_H

#include <ridl/status.h>

#include <stddef.h>
#include <sys/param.h>

enum {
    RHYTHM_BEATS = 16
};

/* A sample that follows another this closely is part of the same beat. */
#define RHYTHM_BURST RIDL_US(150)

/* The span in which it is worth spinning. Zeros: there is none. */
struct window {
    int64_t start, end;
};

/* Starts as zeros. */
struct rhythm {
    int64_t last_time;
    uint64_t count, forecast_count;
    struct window forecast; /* as of forecast_count beats */
    int64_t beats[RHYTHM_BEATS];
};

static inline void rhythm_note(struct rhythm *rhythm, int64_t published_at)
{
    /* A peer's word, so sums and differences must not overflow. */
    published_at = MIN(MAX(published_at, 0), INT64_MAX / 8);
    if (published_at - rhythm->last_time > RHYTHM_BURST)
        rhythm->beats[rhythm->count++ % RHYTHM_BEATS] = published_at;
    rhythm->last_time = published_at;
}

/* Around the next beat. There is none for a stream that is new, or too erratic for a window that
 * costs 3% of its period. */
struct window rhythm_forecast(struct rhythm *rhythm);

/* Of an odd or even count above 0. Sorts the values. */
int64_t median_of(int64_t *values, size_t count);

#endif
