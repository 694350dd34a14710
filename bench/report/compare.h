/* Two runs, result by result. A virtual machine moves its CPUs between near and far cores, so a
 * round is compared only with rounds whose floor was alike. */
#ifndef RIDL_BENCH_REPORT_COMPARE_H
#define RIDL_BENCH_REPORT_COMPARE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Prints the changes. False if one is a regression, or if no result could be compared. */
bool compare_reports(FILE *file, const json_t *old, const json_t *new);

#endif
