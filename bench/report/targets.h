#ifndef RIDL_BENCH_REPORT_TARGETS_H
#define RIDL_BENCH_REPORT_TARGETS_H

#include "bench/scenarios/scenario.h"

#include <jansson.h>

/* Judges each ridl subject in the report's `results` by the scenario's targets, and adds to its
 * `targets`. One whose other subject did not run has no ratio and no verdict. The results that
 * leave a verdict within the noise are added to the list `unsettled`, unless that is NULL. */
void targets_judge(const struct scenario *scenario, json_t *report, json_t *unsettled);

/* One word, with NOISE_NOTE's mark if it applies; "" if the target was not measured. */
const char *target_verdict(const json_t *target);

#define NOISE_NOTE "within the noise (marked ?), so another run may judge otherwise"

struct verdicts {
    size_t held, missed, unmeasured;
    size_t noisy; /* of those that held or missed */
};

/* Of one scenario, or with NULL of all. */
struct verdicts targets_count(const json_t *report, const char *scenario);

/* Whether something other than --load took much of the workers' CPUs. */
bool scenario_was_disturbed(const json_t *report, const char *scenario);

#define DISTURBED_NOTE                                                                             \
    "Other work took over a fifth of the floor's CPU time, so distrust these figures."

#endif
