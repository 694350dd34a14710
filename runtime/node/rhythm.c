#include "runtime/node/rhythm.h"

#include <stdlib.h>

enum {
    FEWEST_BEATS = 4,
    PHASE_BEATS = 3,
    /* A window opens this long before its beat: a few spreads, and a margin for the timer, which is
     * the less exact the longer it has slept. The spin costs about as much. */
    SPREADS_OF_LEAD = 3,
    PERIODS_PER_MARGIN = 150,
    PERIODS_PER_LONGEST_LEAD = 32,
};

#define LEAST_MARGIN RIDL_US(8)
#define LONGEST_LEAD RIDL_US(1000)

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t median_of(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_times);
    return values[count / 2];
}

/* Age 0 is the newest. */
static int64_t beat(const struct rhythm *rhythm, size_t age)
{
    return rhythm->beats[(rhythm->count - 1 - age) % RHYTHM_BEATS];
}

static struct window next_window(const struct rhythm *rhythm)
{
    int64_t values[RHYTHM_BEATS];
    size_t intervals = MIN(rhythm->count, RHYTHM_BEATS) - 1;
    for (size_t i = 0; i < intervals; i++)
        values[i] = beat(rhythm, i) - beat(rhythm, i + 1);
    int64_t period = median_of(values, intervals);
    for (size_t i = 0; i < intervals; i++)
        values[i] = llabs(values[i] - period);
    int64_t spread = median_of(values, intervals);

    int64_t longest_lead = MIN(period / PERIODS_PER_LONGEST_LEAD, LONGEST_LEAD);
    if (spread >= longest_lead)
        return (struct window){0};
    for (size_t i = 0; i < PHASE_BEATS; i++)
        values[i] = beat(rhythm, i) + (int64_t)(i + 1) * period;
    int64_t due = median_of(values, PHASE_BEATS);
    int64_t lead =
        MIN(SPREADS_OF_LEAD * spread + LEAST_MARGIN + period / PERIODS_PER_MARGIN, longest_lead);
    return (struct window){due - lead, due + lead};
}

struct window rhythm_forecast(struct rhythm *rhythm)
{
    if (rhythm->count != rhythm->forecast_count && rhythm->count >= FEWEST_BEATS) {
        rhythm->forecast = next_window(rhythm);
        rhythm->forecast_count = rhythm->count;
    }
    return rhythm->forecast;
}
