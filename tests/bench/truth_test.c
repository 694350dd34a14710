/* A fault of a known size must show at that size. Load can only add time, so the fastest sample
 * is held between the fault's size and twice that, which no halving or doubling would meet. */
#include "bench/harness/machine.h"
#include "tests/bench/faulty.h"
#include "tests/bench/program.h"

#define ONCE FAULTY "--rounds 1 "

static double ms_at(const json_t *figures, double percent)
{
    const json_t *curve = json_object_get(figures, "curve");
    for (size_t i = 0; i < json_array_size(curve); i++)
        if (item_at(json_array_get(curve, i), 0) == percent)
            return item_at(json_array_get(curve, i), 1) / 1e6;
    cr_assert_fail("the curve has no point at %g%%", percent);
    return 0;
}

static void expect_delays(const json_t *figures, unsigned count)
{
    double fastest = ms_at(figures, 0);
    cr_expect(fastest >= count * DELAY_MS && fastest < (count ? 2 * count : 1) * DELAY_MS,
              "%g ms is not %u delays: %s", fastest, count, output);
}

TestSuite(truth, .init = set_up, .fini = tear_down, .timeout = 240);

Test(truth, a_delay_shows_in_half_a_round_trip_and_in_a_call)
{
    run_for_report(FAULTY
                   "--rounds 8 --subject slow-publish --scenario pose-pingpong --wait sleep");
    expect_delays(find_result("slow-publish", "sleep"), 1);
    run_for_report(FAULTY "--rounds 8 --subject slow-publish --scenario query-roundtrip");
    expect_delays(find_result("slow-publish", "query"), 1);
    expect_delays(find_result("slow-publish", "pose"), 2);
}

Test(truth, a_slow_publish_shows_in_the_hand_off_and_a_slow_loan_only_in_the_whole_time)
{
    run_for_report(ONCE
                   "--subject slow-publish --subject slow-loan --size 4K --rate 40 --wait sleep");
    const json_t *publish = find_result("slow-publish", "sleep");
    const json_t *loan = find_result("slow-loan", "sleep");
    expect_delays(publish, 1);
    expect_delays(json_object_get(publish, "whole"), 1);
    expect_delays(loan, 0);
    expect_delays(json_object_get(loan, "whole"), 1);
}

Test(truth, a_delay_shows_in_the_writers_time_with_any_number_of_readers)
{
    run_for_report(ONCE "--subject slow-loan --scenario depth-fanout --wait sleep");
    expect_delays(find_result("slow-loan", "1 reader, sleep"), 1);
    expect_delays(find_result("slow-loan", "16 readers, sleep"), 1);
}

Test(truth, the_pipeline_adds_up_its_hand_offs_and_counts_each_loss_once)
{
    run_for_report(ONCE "--subject slow-publish --subject drops --scenario pipeline --wait sleep");
    /* Copying frames through pipes takes time of its own, so there is no upper bound. */
    const json_t *slow = find_result("slow-publish", "sleep");
    cr_expect_geq(ms_at(slow, 0), 2 * DELAY_MS);
    cr_expect_gt(ms_at(json_object_get(slow, "whole"), 0), ms_at(slow, 0));
    /* One of 15 frames of each camera, and 50 of 499 poses. */
    const json_t *lossy = find_result("drops", "sleep");
    cr_expect_eq(number_at(lossy, "lost"), 1 + 1 + 50);
    cr_expect_eq(number_at(lossy, "received"), 14 + 14 + 449);
}

Test(truth, a_stall_counts_against_every_message_that_it_delays)
{
    run_for_report(FAULTY "--rounds 3 --subject stalls --scenario pose-1khz --wait sleep");
    /* Of a turn's 100 poses, the nth after the stall's start is n ms less late. */
    const json_t *result = find_result("stalls", "sleep");
    cr_expect_geq(ms_at(result, 100), STALL_MS);
    cr_expect_geq(ms_at(result, 75), STALL_MS - 25);
    cr_expect_geq(ms_at(result, 50), STALL_MS - 50);
    expect_delays(result, 0);
}

Test(truth, loss_is_counted_exactly)
{
    run_for_report(FAULTY "--rounds 2 --subject drops --scenario pose-throughput");
    /* A starved turn is cut short, so the count comes from what arrived. */
    const json_t *result = find_result("drops", "spin");
    double lost = number_at(result, "lost"), sent = number_at(result, "received") + lost;
    cr_expect_gt(lost, 0);
    cr_expect_float_eq(lost, sent / DROPPED_EVERY, 1);

    /* Of 108 poses; the fifth is of the warm-up. */
    run_for_report(ONCE "--subject drops --scenario pose-1khz --wait sleep");
    result = find_result("drops", "sleep");
    cr_expect_eq(number_at(result, "lost"), 11);
    cr_expect_eq(number_at(result, "received"), 97);
    cr_expect_eq(number_at(result, "samples"), 90);
}

Test(truth, a_transports_cpu_is_counted_and_the_pacing_is_not)
{
    run_for_report(FAULTY "--rounds 3 --subject burns --scenario pose-1khz --wait sleep");
    /* Of a millisecond. The pacing would add up to a quarter. */
    double burnt = BURN_US / 10.0;
    double found = number_at(find_result("burns", "sleep"), "transport_cpu_percent");
    cr_expect(found > burnt * 0.6 && found < burnt * 1.6, "%g%%: %s", found, output);
}

Test(truth, throughput_is_no_more_than_a_slow_reader_can_take)
{
    int64_t start = now_ns();
    run_for_report(ONCE "--subject burns --rate max --wait sleep");
    double seconds = (double)(now_ns() - start) / 1e9;
    const json_t *result = find_result("burns", "sleep");
    cr_expect_leq(number_at(result, "msgs_per_s"), 1e6 / BURN_US);
    /* At least half of a turn is timed. */
    cr_expect_geq(number_at(result, "msgs_per_s"), number_at(result, "received") / 2 / seconds);
}

Test(truth, jitter_moves_the_sends)
{
    run_for_report(ONCE "--subject hates-rhythm --rate 200 --jitter 50 --wait sleep");
    cr_expect_eq(number_at(find_result("hates-rhythm", "sleep"), "rate_hz"), RHYTHM_HZ);
}

Test(truth, a_corrupted_payload_fails_the_run)
{
    need_two_cpus();
    expect_run(ONCE "--scenario pose-pingpong --subject wrong-position", 1, "position.z is wrong");
    expect_run(ONCE "--scenario pose-throughput --subject wrong-string", 1, "a string is wrong");
    expect_run(ONCE "--scenario depth-pingpong --subject wrong-pixel", 1, "last pixel is wrong");
    expect_run(ONCE "--scenario depth-30hz --subject wrong-middle --wait sleep", 1,
               "a pixel is wrong");
    expect_run(ONCE "--size 1001 --subject wrong-pixel --wait sleep", 1, "a pixel is wrong");
    expect_run(ONCE "--scenario pose-1khz --subject wrong-position --wait sleep", 1,
               "position.z is wrong");
    expect_run(ONCE "--scenario pose-1khz --subject repeats --wait sleep", 1,
               "twice or out of order");
    expect_run(ONCE "--scenario pose-throughput --subject repeats", 1, "twice or out of order");
    expect_nothing_left();
}

Test(truth, a_corrupted_request_or_another_calls_answer_fails_the_run)
{
    need_two_cpus();
    expect_run(ONCE "--scenario query-roundtrip --subject wrong-position", 1,
               "position.z is wrong");
    expect_run(ONCE "--scenario query-roundtrip --subject wrong-answer", 1, "the wrong answer");
    expect_run(ONCE "--scenario command-roundtrip --subject wrong-answer", 1, "the wrong answer");
    expect_nothing_left();
}
