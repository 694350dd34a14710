/* One subject at one shape: what its turns measured, and the results that are made of that. */
#ifndef RIDL_BENCH_HARNESS_ROW_H
#define RIDL_BENCH_HARNESS_ROW_H

#include "bench/harness/team.h"

/* Starts as zeros, but for the first two. */
struct row {
    struct team *team;
    size_t shape;
    struct {
        struct samples all;
        struct samples p50s, p99s; /* of each round */
    } series[MAX_SERIES];
    struct samples cpu_percents;
    struct spent *spent;
    uint64_t received, lost;
    unsigned full_rounds;
    bool settled; /* it plays no further round */
};

/* Blocks for one turn of its team, and keeps what was measured. Only a `full` round, which every
 * row plays, adds to the percentiles, so that those of all rows are of the same rounds. */
void row_play(struct row *row, bool full);

/* The result for one series, if the scenario is from cold, and otherwise for all. The caller owns
 * it. */
json_t *row_describe(struct row *row, size_t series);

void row_free(struct row *row);

#endif
