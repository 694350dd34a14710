#ifndef RIDL_BENCH_REPORT_TARGETS_H
#define RIDL_BENCH_REPORT_TARGETS_H

#include "bench/scenarios/scenario.h"

#include <jansson.h>

/* Judges each ridl subject in the report's `results` by the scenario's targets, and adds to its
 * `targets`. One whose other subject did not run has no ratio and no verdict. */
void targets_judge(const struct scenario *scenario, json_t *report);

#endif
