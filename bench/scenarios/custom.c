#include "bench/scenarios/custom.h"

#include "bench/scenarios/paced.h"
#include "bench/subjects/contract.h"

#include <stdio.h>

enum {
    FEWEST_MESSAGES = 8, /* in a turn */
    TURNS_PER_SECOND = 4,
    TURN_BYTES = 64 << 20,     /* when nothing else bounds a turn */
    MOST_READ_BYTES = 1 << 30, /* so that a turn ends even if its rate cannot be kept */
    QUEUE_BYTES = 1 << 20,
    SHALLOWEST = 4,
    DEEPEST = 256
};

static const struct scenario paced_workload = {
    SOURCE_AND_READERS,
    .series = {LATENCY_SERIES},
    .warm_up = LEARNING_PERIODS,
};

static unsigned turn_count(double wanted, unsigned most)
{
    if (wanted < FEWEST_MESSAGES)
        return FEWEST_MESSAGES;
    return wanted < most ? (unsigned)wanted : most;
}

static struct scenario choose_roles(const struct workload *workload, bool calls, size_t bytes)
{
    double unpaced = (double)TURN_BYTES / (double)bytes;
    if (workload->rate_hz == 0 && !calls) {
        struct scenario flood = pose_throughput;
        flood.count = turn_count(unpaced, flood.count);
        flood.warm_up = turn_count(unpaced / 4, flood.warm_up);
        return flood;
    }
    struct scenario paced = paced_workload;
    double wanted = workload->rate_hz > 0 ? workload->rate_hz / TURNS_PER_SECOND : unpaced;
    double most = (double)MOST_READ_BYTES / (double)bytes / workload->readers;
    paced.count = turn_count(wanted < most ? wanted : most, MAX_SAMPLES);
    if (calls) {
        paced.series[0] = (struct series){NULL, "round_trip", "a whole call", tally_send, "data"};
    } else if (workload->bytes) {
        paced.series[0] = (struct series)HAND_OFF_SERIES;
        paced.series[1] = (struct series)WHOLE_SERIES;
    }
    return paced;
}

static const char *summarise(const struct workload *workload, size_t bytes)
{
    static char summary[512];
    char rate[32] = "back to back";
    if (workload->rate_hz > 0)
        snprintf(rate, sizeof rate, "at %g Hz", workload->rate_hz);
    const char *message = workload->bytes ? "an Image" : "a PoseStamped";
    snprintf(summary, sizeof summary, "%s, %zu bytes, %s, to %u reader%s",
             workload->contract ? workload->contract : message, bytes, rate, workload->readers,
             workload->readers == 1 ? "" : "s");
    return summary;
}

const struct scenario *custom_scenario(const struct workload *workload)
{
    struct traffic traffic = {
        .kind = workload->bytes ? MESSAGE_FRAME : MESSAGE_POSE,
        .width = workload->bytes,
        .height = 1,
        .pixel_bytes = 1,
        .period_ns = workload->rate_hz > 0 ? (int64_t)(1e9 / workload->rate_hz) : 0,
    };
    size_t bytes = workload->bytes ? workload->bytes : POSE_BYTES;
    if (workload->contract)
        bytes =
            contract_choose(workload->contract, workload->bytes, workload->readers, &traffic.kind);

    static struct scenario scenario;
    scenario = choose_roles(workload, is_call(traffic.kind), bytes);
    scenario.name = "custom";
    scenario.summary = summarise(workload, bytes);
    scenario.targets = NULL;
    scenario.contract = workload->contract;
    scenario.contract_bytes = bytes;
    scenario.whole = workload->bytes > 0;
    scenario.seconds = 20;
    scenario.depth = DEEPEST;
    while (scenario.depth > SHALLOWEST && scenario.depth * bytes > QUEUE_BYTES)
        scenario.depth /= 2;
    static const enum waiting waits[] = {WAIT_SLEEP, WAIT_SPIN, WAIT_AUTO};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        scenario.shapes[i] = (struct shape){.variant = wait_name(waits[i]),
                                            .traffic = traffic,
                                            .wait = waits[i],
                                            .readers = workload->readers,
                                            .jitter_percent = workload->jitter_percent};
    return &scenario;
}
