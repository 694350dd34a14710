/* Percentiles are by nearest rank, so each is a value that was measured. `count` is never 0. */
#ifndef RIDL_BENCH_REPORT_STATISTICS_H
#define RIDL_BENCH_REPORT_STATISTICS_H

#include <jansson.h>

/* Starts as zeros. The caller frees `values`. */
struct samples {
    double *values;
    size_t count, room;
};

void samples_add(struct samples *samples, double value);

/* The least value that this many thousandths of the values do not exceed. */
double percentile(const double *sorted, size_t count, unsigned per_mille);

/* Leaves the values sorted. */
double median(double *values, size_t count);

/* Sets a result's `samples`, mean, percentiles, maximum and `curve`. Leaves the values sorted. */
void describe_latencies(double *values_ns, size_t count, json_t *result);

#endif
