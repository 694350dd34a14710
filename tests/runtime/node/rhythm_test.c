#include "runtime/node/rhythm.h"
#include "tests/support/checks.h"

#include <stdlib.h>

#define PERIOD RIDL_MS(1)

static struct rhythm rhythm;
static int64_t schedule = RIDL_MS(5000);
static unsigned seed = 1;

/* Publishes on a fixed schedule, and gives how many of the samples came within their window. */
static int publish(int count, int64_t period, int64_t jitter)
{
    int foreseen = 0;
    for (int i = 0; i < count; i++) {
        schedule += period;
        int64_t time = schedule - jitter + rand_r(&seed) % (2 * jitter + 1);
        struct window window = rhythm_forecast(&rhythm);
        foreseen += window.start <= time && time < window.end;
        assert_true(window.end - window.start <= RIDL_MS(2));
        rhythm_note(&rhythm, time);
    }
    return foreseen;
}

Test(rhythm, a_steady_stream_is_learnt_in_four_samples)
{
    assert_equal(publish(4, PERIOD, 0), 0);
    assert_equal(publish(100, PERIOD, 0), 100);
    struct window window = rhythm_forecast(&rhythm);
    assert_true(window.end - window.start < PERIOD / 20);
}

Test(rhythm, a_little_jitter_widens_the_window)
{
    publish(16, 33 * PERIOD, 33 * PERIOD / 100);
    assert_true(publish(1000, 33 * PERIOD, 33 * PERIOD / 100) > 950);
}

Test(rhythm, an_erratic_stream_has_no_window)
{
    publish(16, PERIOD, PERIOD / 4);
    int windows = 0;
    for (int i = 0; i < 1000; i++) {
        publish(1, PERIOD, PERIOD / 4);
        windows += rhythm_forecast(&rhythm).end != 0;
    }
    assert_true(windows < 20);
}

Test(rhythm, a_new_rate_is_learnt_in_eight_samples)
{
    for (int64_t factor = 1; factor < 3000; factor *= 7) {
        publish(16, PERIOD, 0);
        publish(8, factor * PERIOD / 3, 0);
        assert_equal(publish(20, factor * PERIOD / 3, 0), 20);
    }
}

Test(rhythm, one_late_sample_changes_nothing_and_a_pause_costs_two)
{
    publish(16, PERIOD, 0);
    schedule += PERIOD;
    rhythm_note(&rhythm, schedule + PERIOD / 2);
    assert_equal(publish(20, PERIOD, 0), 20);
    schedule += 1000 * PERIOD + PERIOD / 3;
    assert_equal(publish(20, PERIOD, 0), 18);
}

Test(rhythm, a_burst_is_one_beat)
{
    int foreseen = 0;
    for (int burst = 0; burst < 24; burst++) {
        foreseen += publish(1, 10 * PERIOD, 0);
        for (int i = 1; i < 10; i++)
            rhythm_note(&rhythm, schedule + i * RIDL_US(100));
    }
    assert_equal(foreseen, 20);
}

Test(rhythm, times_from_a_broken_clock_do_not_overflow)
{
    for (int i = 0; i < 100; i++) {
        rhythm_note(&rhythm, i % 2 ? INT64_MAX - rand_r(&seed) % 1000 : INT64_MIN);
        assert_equal(rhythm_forecast(&rhythm).end, 0);
    }
}
