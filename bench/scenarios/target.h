#ifndef RIDL_BENCH_SCENARIOS_TARGET_H
#define RIDL_BENCH_SCENARIOS_TARGET_H

#include <stdbool.h>

enum figure {
    FIGURE_P50,
    FIGURE_P99,
    FIGURE_WHOLE, /* the p50 of a whole frame's time */
    FIGURE_CPU,   /* the transport's */
    FIGURE_RATE,
    FIGURE_LOST
};

/* For `against`, beside the name of a subject. */
#define ITSELF "itself"
#define BEST_PEER "best peer" /* of all that are neither ridl nor the floor */
#define ANY_SUBJECT "any subject"
/* For `against_variant`. */
#define ANY_OTHER "any other"

/* A limit on a figure of ridl's, or on its ratio to another's: at least for a rate, and otherwise
 * at most. Where it covers several pairs of results, the worst counts. */
struct target {
    const char *subject; /* NULL: each transport that runs the ring */
    const char *variant; /* NULL: each */
    enum figure figure;
    const char *against;         /* NULL: the limit is on the figure itself */
    const char *against_variant; /* NULL: the same */
    double limit;                /* a list ends at a p50 limited to 0 */
    double slack_ns;             /* being no more than this much slower is enough too */
    bool loaded;                 /* it is about a machine with busy processes */
};

#endif
