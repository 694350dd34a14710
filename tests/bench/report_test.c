#include "bench/report/fields.h"
#include "bench/report/statistics.h"
#include "bench/report/targets.h"
#include "bench/report/units.h"

#include <criterion/criterion.h>

static json_t *report;

static void open_report(void)
{
    report = json_pack("{s[] s[]}", "results", "targets");
}

static void close_report(void)
{
    json_decref(report);
}

/* Of 1 to `count`, given out of order. */
static void describe_series(size_t count)
{
    static double values[10000];
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(i * 7919 % count + 1);
    describe_latencies(values, count, report);
}

static json_t *add_result(const struct scenario *scenario, const char *subject, const char *variant,
                          const char *rounds)
{
    json_t *result = json_pack("{ss ss ss so}", "scenario", scenario->name, "subject", subject,
                               "variant", variant, "rounds", json_loads(rounds, 0, NULL));
    json_array_append_new(json_object_get(report, "results"), result);
    return result;
}

static void set_rounds(json_t *result, const char *key, const char *rounds)
{
    json_object_set_new(result, key, json_loads(rounds, 0, NULL));
}

static const json_t *judged(const struct scenario *scenario, const char *what)
{
    json_t *targets = json_object_get(report, "targets");
    json_array_clear(targets);
    targets_judge(scenario, report, NULL);
    for (size_t i = 0; i < json_array_size(targets); i++)
        if (text_is(json_array_get(targets, i), "what", what))
            return json_array_get(targets, i);
    return NULL;
}

static void expect_verdict(const json_t *target, double ratio, bool holds)
{
    cr_assert_not_null(target);
    cr_expect_float_eq(number_at(target, "ratio"), ratio, 1e-9, "%g", number_at(target, "ratio"));
    cr_expect_eq(true_at(target, "holds"), holds);
}

TestSuite(statistics, .init = open_report, .fini = close_report);
TestSuite(targets, .init = open_report, .fini = close_report);

Test(statistics, percentiles_are_by_nearest_rank)
{
    describe_series(10000);
    cr_expect_eq(number_at(report, "samples"), 10000);
    cr_expect_eq(number_at(report, "mean_ns"), 5000.5);
    cr_expect_eq(number_at(report, "p50_ns"), 5000);
    cr_expect_eq(number_at(report, "p99_ns"), 9900);
    cr_expect_eq(number_at(report, "p999_ns"), 9990);
    cr_expect_eq(number_at(report, "max_ns"), 10000);
}

Test(statistics, p999_needs_ten_thousand_samples)
{
    describe_series(9999);
    cr_expect_eq(number_at(report, "p99_ns"), 9900);
    cr_expect_null(json_object_get(report, "p999_ns"));
}

Test(statistics, the_curve_goes_only_as_far_as_the_samples)
{
    describe_series(100);
    json_t *expected =
        json_loads("[[0.0, 1.0], [10.0, 10.0], [25.0, 25.0], [50.0, 50.0], [75.0, 75.0],"
                   "[90.0, 90.0], [95.0, 95.0], [98.0, 98.0], [99.0, 99.0], [100.0, 100.0]]",
                   0, NULL);
    cr_expect(json_equal(json_object_get(report, "curve"), expected));
    json_decref(expected);
}

Test(statistics, a_size_just_below_the_next_unit_fits_its_column)
{
    cr_expect_eq(strcmp(bytes_cell(999 << 10).text, "999 KiB"), 0);
    cr_expect_eq(strcmp(bytes_cell(1003 << 10).text, "0.98 MiB"), 0);
}

Test(statistics, one_sample_is_every_percentile)
{
    describe_series(1);
    cr_expect_eq(number_at(report, "p50_ns"), 1);
    cr_expect_eq(number_at(report, "p99_ns"), 1);
}

Test(targets, a_ratio_is_the_median_of_the_rounds_ratios)
{
    /* The machine turned slow within the middle round. The ratio of the medians would be 0.5. */
    add_result(&pose_pingpong, "iceoryx", "spin", "[1000, 1000, 1000, 4000, 4000]");
    add_result(&pose_pingpong, "ridl/shm", "spin", "[100, 110, 500, 500, 600]");
    const json_t *target = judged(&pose_pingpong, "spin: p50 / iceoryx");
    expect_verdict(target, 0.125, true);
    const json_t *quartiles = json_object_get(target, "quartiles");
    cr_expect_float_eq(item_at(quartiles, 0), 0.11, 1e-9);
    cr_expect_float_eq(item_at(quartiles, 1), 0.15, 1e-9);
}

Test(targets, of_two_middle_rounds_the_worse_is_shown_and_judged)
{
    add_result(&pose_pingpong, "iceoryx", "spin", "[100, 100]");
    add_result(&pose_pingpong, "ridl/shm", "spin", "[10, 30]");
    expect_verdict(judged(&pose_pingpong, "spin: p50 / iceoryx"), 0.3, false);
    add_result(&pose_throughput, "iceoryx", "spin", "[1, 1]");
    add_result(&pose_throughput, "ridl/shm", "spin", "[7, 9]");
    expect_verdict(judged(&pose_throughput, "spin: rate / iceoryx"), 7, false);
}

static void expect_noise(const char *ours, const char *verdict)
{
    json_array_clear(json_object_get(report, "results"));
    add_result(&pose_1khz, "iceoryx2", "spin", "[100, 100, 100, 100, 100, 100, 100, 100, 100]");
    add_result(&pose_1khz, "ridl/shm", "spin", ours);
    const char *found = target_verdict(judged(&pose_1khz, "spin: p50 / iceoryx2"));
    cr_expect_str_eq(found, verdict, "%s: %s", ours, found);
}

Test(targets, a_verdict_is_within_the_noise_unless_many_rounds_or_a_wide_margin_back_it)
{
    expect_noise("[1, 1]", "holds?");
    expect_noise("[20, 25, 30]", "holds");
    expect_noise("[20, 30, 45]", "holds?");
    expect_noise("[51, 60, 70]", "missed?");
    expect_noise("[80, 90, 99]", "MISSED");
    expect_noise("[20, 30, 45, 49, 49, 49]", "holds");
    expect_noise("[20, 30, 45, 49, 49, 49, 51, 51, 60]", "holds?");
    expect_noise("[51, 51, 51, 51, 51, 90]", "MISSED");
}

Test(targets, any_close_peer_unsettles_a_verdict_unless_another_clearly_beats_us)
{
    json_t *ours = add_result(&pose_1khz, "ridl/shm", "sleep", "[100, 100, 100, 100]");
    add_result(&pose_1khz, "iceoryx", "sleep", "[120, 120, 120]");
    json_t *close = add_result(&pose_1khz, "zeromq", "sleep", "[80, 200, 200, 200]");
    json_t *unsettled = json_array();
    targets_judge(&pose_1khz, report, unsettled);
    cr_expect(json_array_size(unsettled) == 2 && json_array_get(unsettled, 0) == ours &&
              json_array_get(unsettled, 1) == close);
    json_decref(unsettled);
    /* Only the rounds that both played are divided. */
    const json_t *target = judged(&pose_1khz, "sleep: p50 / iceoryx");
    cr_expect_str_eq(target_verdict(target), "holds?");
    cr_expect_eq(number_at(target, "rounds"), 3);
    add_result(&pose_1khz, "iceoryx2", "sleep", "[50, 50, 50]");
    cr_expect_str_eq(target_verdict(judged(&pose_1khz, "sleep: p50 / iceoryx2")), "MISSED");
}

Test(targets, a_floor_that_could_not_spin_shows_other_work_unless_that_was_asked_for)
{
    json_t *floor = add_result(&pose_pingpong, "floor", "spin", "[50]");
    json_object_update_new(floor, json_pack("{ss si}", "wait", "spin", "cpu_percent", 190));
    cr_expect_not(scenario_was_disturbed(report, "pose-pingpong"));
    json_object_set_new(floor, "cpu_percent", json_integer(110));
    cr_expect(scenario_was_disturbed(report, "pose-pingpong"));
    cr_expect_not(scenario_was_disturbed(report, "pose-1khz"));
    json_object_set_new(report, "machine", json_pack("{si}", "load", 4));
    cr_expect_not(scenario_was_disturbed(report, "pose-pingpong"));
    json_object_del(report, "machine");
    set_rounds(floor, "cpu_rounds", "[100]"); /* a paced sender sleeps */
    cr_expect_not(scenario_was_disturbed(report, "pose-pingpong"));
}

Test(targets, a_low_floor_is_met_by_the_slack)
{
    add_result(&pose_pingpong, "floor", "spin", "[60, 60, 60]");
    add_result(&pose_pingpong, "ridl/shm", "spin", "[120, 135, 200]");
    const json_t *target = judged(&pose_pingpong, "spin: p50 / floor");
    expect_verdict(target, 2.25, true);
    cr_expect_eq(number_at(target, "excess_ns"), 75);
}

Test(targets, a_high_floor_is_met_by_the_ratio)
{
    add_result(&pose_pingpong, "floor", "spin", "[300, 300, 300]");
    add_result(&pose_pingpong, "ridl/shm", "spin", "[400, 450, 900]");
    expect_verdict(judged(&pose_pingpong, "spin: p50 / floor"), 1.5, true);
}

Test(targets, beyond_both_ratio_and_slack_is_a_miss)
{
    add_result(&pose_pingpong, "floor", "spin", "[100, 100, 100]");
    add_result(&pose_pingpong, "ridl/shm", "spin", "[110, 176, 180]");
    expect_verdict(judged(&pose_pingpong, "spin: p50 / floor"), 1.76, false);
}

Test(targets, a_rate_must_be_high_and_lose_nothing)
{
    json_t *peer = add_result(&pose_throughput, "iceoryx", "spin", "[1, 2, 1]");
    json_t *ours = add_result(&pose_throughput, "ridl/shm", "spin", "[9, 16, 7]");
    expect_verdict(judged(&pose_throughput, "spin: rate / iceoryx"), 8, true);
    json_object_set_new(ours, "lost", json_integer(1));
    expect_verdict(judged(&pose_throughput, "spin: rate / iceoryx"), 8, false);
    json_object_del(ours, "lost");
    json_object_set_new(peer, "rounds", json_pack("[iii]", 2, 2, 1));
    expect_verdict(judged(&pose_throughput, "spin: rate / iceoryx"), 7, false);
}

Test(targets, flatness_is_between_the_two_sizes_furthest_apart)
{
    /* Each is within 1.25 of the smallest, but not of the other. */
    add_result(&depth_pingpong, "ridl/shm", "1", "[100, 500, 100]");
    add_result(&depth_pingpong, "ridl/shm", "2", "[120, 600, 600]");
    add_result(&depth_pingpong, "ridl/shm", "3", "[80, 400, 80]");
    const json_t *target = judged(&depth_pingpong, "2: p50 / its 3");
    expect_verdict(target, 1.5, false);
    cr_expect(text_is(target, "variant", "2") && text_is(target, "against_variant", "3"));
}

Test(targets, a_call_is_divided_by_its_own_reference_of_the_same_rounds)
{
    add_result(&pose_pingpong, "ridl/shm", "spin", "[1, 1, 1]");
    add_result(&query_roundtrip, "floor", "pose", "[2, 2, 2]");
    add_result(&query_roundtrip, "ridl/shm", "query", "[110, 600, 700]");
    json_t *pose = add_result(&query_roundtrip, "ridl/shm", "pose", "[100, 500, 100]");
    const json_t *target = judged(&query_roundtrip, "query: p50 / its pose");
    expect_verdict(target, 1.2, true);
    cr_expect_str_eq(text_at(target, "against_variant"), "pose");

    /* Only the call is judged, even where the reference is the slower. */
    json_object_set_new(pose, "rounds", json_pack("[iii]", 220, 1200, 1400));
    expect_verdict(judged(&query_roundtrip, "query: p50 / its pose"), 0.5, true);
    json_object_set_new(pose, "rounds", json_pack("[iii]", 100, 400, 100));
    expect_verdict(judged(&query_roundtrip, "query: p50 / its pose"), 1.5, false);
}

Test(targets, a_peer_that_did_not_run_gives_no_verdict)
{
    add_result(&pose_pingpong, "iceoryx", "spin", "[1000]");
    add_result(&pose_throughput, "ridl/shm", "spin", "[9]");
    const json_t *target = judged(&pose_throughput, "rate / iceoryx");
    cr_assert_not_null(target);
    cr_expect_null(json_object_get(target, "ratio"));
    cr_expect_null(json_object_get(target, "holds"));
}

Test(targets, the_best_peer_waits_as_we_do_and_is_neither_ridl_nor_the_floor)
{
    add_result(&pose_1khz, "floor", "sleep", "[10]");
    add_result(&pose_1khz, "ridl/socket", "sleep", "[20]");
    add_result(&pose_1khz, "zeromq", "spin", "[30]");
    add_result(&pose_1khz, "iceoryx2", "sleep", "[200]");
    add_result(&pose_1khz, "iceoryx", "sleep", "[100]");
    add_result(&pose_1khz, "ridl/shm", "sleep", "[120]");
    add_result(&pose_1khz, "ridl/shm", "auto", "[1]");
    expect_verdict(judged(&pose_1khz, "sleep: p50 / iceoryx"), 1.2, false);
    expect_verdict(judged(&pose_1khz, "auto: p50 / floor sleep"), 0.1, true);
}

Test(targets, each_figure_has_its_own_rounds)
{
    json_t *peer = add_result(&depth_30hz, "iceoryx", "sleep", "[100]");
    json_t *ours = add_result(&depth_30hz, "ridl/shm", "sleep", "[100]");
    set_rounds(peer, "rounds_p99", "[200]");
    set_rounds(ours, "rounds_p99", "[400]");
    set_rounds(peer, "cpu_rounds", "[2]");
    set_rounds(ours, "cpu_rounds", "[1]");
    set_rounds(peer, "whole", "{\"rounds\": [1000]}");
    set_rounds(ours, "whole", "{\"rounds\": [3000]}");
    expect_verdict(judged(&depth_30hz, "sleep: p99 / iceoryx"), 2, false);
    expect_verdict(judged(&depth_30hz, "sleep: CPU / iceoryx"), 0.5, true);
    expect_verdict(judged(&depth_30hz, "sleep: whole / iceoryx"), 3, false);
}

Test(targets, a_limit_on_the_figure_itself_is_each_transports_own)
{
    add_result(&startup, "ridl/shm", "cold", "[4e7, 6e7, 7e7]");
    const json_t *target = judged(&startup, "cold: p50");
    cr_expect(text_is(target, "measured", "60 ms") && text_is(target, "limit", "<= 50 ms"));
    cr_expect(json_is_false(json_object_get(target, "holds")));
    add_result(&startup, "ridl/iceoryx", "cold", "[4e7, 6e7, 7e7]");
    cr_expect(true_at(judged(&startup, "cold: p50"), "holds"));
}

Test(targets, loss_in_any_variant_is_a_miss)
{
    add_result(&pipeline, "ridl/shm", "sleep", "[1]");
    cr_expect(true_at(judged(&pipeline, "lost"), "holds"));
    json_object_set_new(add_result(&pipeline, "ridl/shm", "auto", "[1]"), "lost", json_integer(2));
    const json_t *target = judged(&pipeline, "auto: lost");
    cr_expect(number_at(target, "value") == 2 && json_is_false(json_object_get(target, "holds")));
}

Test(targets, the_tail_of_auto_is_judged_only_under_load)
{
    set_rounds(add_result(&pose_1khz, "ridl/shm", "sleep", "[1]"), "rounds_p99", "[100]");
    set_rounds(add_result(&pose_1khz, "ridl/shm", "auto", "[1]"), "rounds_p99", "[120]");
    cr_expect(text_is(judged(&pose_1khz, "auto: p99 / its sleep"), "measured", "needs --load 4"));
    json_object_set_new(report, "machine", json_pack("{si}", "load", 4));
    expect_verdict(judged(&pose_1khz, "auto: p99 / its sleep"), 1.2, false);
}
