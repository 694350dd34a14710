#include "bench/report/fields.h"
#include "bench/report/statistics.h"
#include "bench/report/targets.h"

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

static json_t *add_result(const struct scenario *scenario, const char *subject, int bytes,
                          const char *rounds)
{
    json_t *result = json_pack("{ss ss si so}", "scenario", scenario->name, "subject", subject,
                               "bytes", bytes, "rounds", json_loads(rounds, 0, NULL));
    json_array_append_new(json_object_get(report, "results"), result);
    return result;
}

static const json_t *judged(const struct scenario *scenario, const char *against)
{
    json_t *targets = json_object_get(report, "targets");
    json_array_clear(targets);
    targets_judge(scenario, report);
    for (size_t i = 0; i < json_array_size(targets); i++)
        if (text_is(json_array_get(targets, i), "against", against))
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

Test(statistics, one_sample_is_every_percentile)
{
    describe_series(1);
    cr_expect_eq(number_at(report, "p50_ns"), 1);
    cr_expect_eq(number_at(report, "p99_ns"), 1);
}

Test(targets, a_ratio_is_the_median_of_the_rounds_ratios)
{
    /* The machine turned slow within the middle round. The ratio of the medians would be 0.5. */
    add_result(&pose_pingpong, "iceoryx", 80, "[1000, 1000, 1000, 4000, 4000]");
    add_result(&pose_pingpong, "ridl/shm", 80, "[100, 110, 500, 500, 600]");
    const json_t *target = judged(&pose_pingpong, "iceoryx");
    expect_verdict(target, 0.125, true);
    const json_t *quartiles = json_object_get(target, "quartiles");
    cr_expect_float_eq(item_at(quartiles, 0), 0.11, 1e-9);
    cr_expect_float_eq(item_at(quartiles, 1), 0.15, 1e-9);
}

Test(targets, a_low_floor_is_met_by_the_slack)
{
    add_result(&pose_pingpong, "floor", 64, "[60, 60, 60]");
    add_result(&pose_pingpong, "ridl/shm", 80, "[120, 135, 200]");
    const json_t *target = judged(&pose_pingpong, "floor");
    expect_verdict(target, 2.25, true);
    cr_expect_eq(number_at(target, "excess_ns"), 75);
}

Test(targets, a_high_floor_is_met_by_the_ratio)
{
    add_result(&pose_pingpong, "floor", 64, "[300, 300, 300]");
    add_result(&pose_pingpong, "ridl/shm", 80, "[400, 450, 900]");
    expect_verdict(judged(&pose_pingpong, "floor"), 1.5, true);
}

Test(targets, beyond_both_ratio_and_slack_is_a_miss)
{
    add_result(&pose_pingpong, "floor", 64, "[100, 100, 100]");
    add_result(&pose_pingpong, "ridl/shm", 80, "[110, 176, 180]");
    expect_verdict(judged(&pose_pingpong, "floor"), 1.76, false);
}

Test(targets, a_rate_must_be_high_and_lose_nothing)
{
    json_t *peer = add_result(&pose_throughput, "iceoryx", 80, "[1, 2, 1]");
    json_t *ours = add_result(&pose_throughput, "ridl/shm", 80, "[9, 16, 7]");
    expect_verdict(judged(&pose_throughput, "iceoryx"), 8, true);
    json_object_set_new(ours, "lost", json_integer(1));
    expect_verdict(judged(&pose_throughput, "iceoryx"), 8, false);
    json_object_del(ours, "lost");
    json_object_set_new(peer, "rounds", json_pack("[iii]", 2, 2, 1));
    expect_verdict(judged(&pose_throughput, "iceoryx"), 7, false);
}

Test(targets, flatness_is_between_the_two_sizes_furthest_apart)
{
    /* Each is within 1.25 of the smallest, but not of the other. */
    add_result(&depth_pingpong, "ridl/shm", 1, "[100, 500, 100]");
    add_result(&depth_pingpong, "ridl/shm", 2, "[120, 600, 600]");
    add_result(&depth_pingpong, "ridl/shm", 3, "[80, 400, 80]");
    const json_t *target = judged(&depth_pingpong, "ridl/shm");
    expect_verdict(target, 1.5, false);
    cr_expect_eq(number_at(target, "bytes"), 2);
    cr_expect_eq(number_at(target, "against_bytes"), 3);
    cr_expect_eq(json_array_size(json_object_get(report, "targets")), 1);
}

Test(targets, a_call_is_divided_by_its_own_reference_of_the_same_rounds)
{
    add_result(&pose_pingpong, "ridl/shm", 80, "[1, 1, 1]");
    json_object_set_new(add_result(&query_roundtrip, "floor", 64, "[2, 2, 2]"), "reference",
                        json_true());
    add_result(&query_roundtrip, "ridl/shm", 80, "[110, 600, 700]");
    json_t *pose = add_result(&query_roundtrip, "ridl/shm", 80, "[100, 500, 100]");
    json_object_update_new(pose, json_pack("{sb ss}", "reference", true, "exchange", "pose"));
    const json_t *target = judged(&query_roundtrip, "ridl/shm");
    expect_verdict(target, 1.2, true);
    cr_expect_str_eq(text_at(target, "against_exchange"), "pose");

    /* Only the call is judged, even where the reference is the slower. */
    json_object_set_new(pose, "rounds", json_pack("[iii]", 220, 1200, 1400));
    expect_verdict(judged(&query_roundtrip, "ridl/shm"), 0.5, true);
    json_object_set_new(pose, "rounds", json_pack("[iii]", 100, 400, 100));
    expect_verdict(judged(&query_roundtrip, "ridl/shm"), 1.5, false);
}

Test(targets, a_peer_that_did_not_run_gives_no_verdict)
{
    add_result(&pose_pingpong, "iceoryx", 80, "[1000]");
    add_result(&pose_throughput, "ridl/shm", 80, "[9]");
    const json_t *target = judged(&pose_throughput, "iceoryx");
    cr_assert_not_null(target);
    cr_expect_null(json_object_get(target, "ratio"));
    cr_expect_null(json_object_get(target, "holds"));
}
