/* The report for people, on standard output. Each part is printed as soon as it is known. */
#ifndef RIDL_BENCH_REPORT_TABLE_H
#define RIDL_BENCH_REPORT_TABLE_H

#include "bench/scenarios/scenario.h"

#include <jansson.h>

void table_print_setting(const json_t *report);
void table_print_scenario(const json_t *report, const struct scenario *scenario);
void table_print_verdicts(const json_t *report);

#endif
