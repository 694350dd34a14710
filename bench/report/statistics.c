#include "bench/report/statistics.h"

#include <stdlib.h>

enum {
    FEWEST_FOR_P999 = 10000
};

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double percentile(const double *sorted, size_t count, unsigned per_mille)
{
    return sorted[(count * per_mille + 999) / 1000 - 1];
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return percentile(values, count, 500);
}

void describe_latencies(double *values_ns, size_t count, json_t *result)
{
    json_object_set_new(result, "samples", json_integer((json_int_t)count));
    json_object_set_new(result, "p50_ns", json_real(median(values_ns, count)));
    json_object_set_new(result, "p99_ns", json_real(percentile(values_ns, count, 990)));
    if (count >= FEWEST_FOR_P999)
        json_object_set_new(result, "p999_ns", json_real(percentile(values_ns, count, 999)));
    json_object_set_new(result, "max_ns", json_real(values_ns[count - 1]));
}
