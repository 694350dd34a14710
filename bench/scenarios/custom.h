/* A user's own workload. */
#ifndef RIDL_BENCH_SCENARIOS_CUSTOM_H
#define RIDL_BENCH_SCENARIOS_CUSTOM_H

#include "bench/scenarios/scenario.h"

struct workload {
    const char *contract; /* NULL: a pose, or with `bytes` a frame */
    uint32_t bytes;
    double rate_hz; /* 0: back to back */
    unsigned jitter_percent;
    uint32_t readers;
};

/* Static storage. Dies if the contract cannot be had, or cannot carry the workload. */
const struct scenario *custom_scenario(const struct workload *workload);

#endif
