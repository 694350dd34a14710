#ifndef RIDL_BENCH_HARNESS_RUN_H
#define RIDL_BENCH_HARNESS_RUN_H

#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

struct run {
    const struct subject *const *subjects;
    size_t subject_count;
    const struct machine *machine;
    const char *folder;
    unsigned waits; /* each `enum waiting` that is to run */
    /* Between these two, rounds go on while the next would end in time. Paced ones have no most,
     * since their samples are few. */
    unsigned fewest_rounds, most_rounds;
    double seconds;        /* for each scenario; negative: its own */
    double settle_seconds; /* likewise, for verdicts within the noise */
};

/* Sets every subject up, interleaves them in rounds, and adds to the report's `results` and
 * `skipped`. No process of it is left when this returns. */
void run_scenario(const struct run *run, const struct scenario *scenario, json_t *report);

#endif
