#include "bench/report/statistics.h"

#include "bench/harness/process.h"

#include <stdlib.h>

enum {
    FEWEST_FOR_P999 = 10000
};

void samples_add(struct samples *samples, double value)
{
    if (samples->count == samples->room) {
        samples->room = 2 * samples->room + 64;
        samples->values = checked(reallocarray(samples->values, samples->room, sizeof value));
    }
    samples->values[samples->count++] = value;
}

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

/* A point of the tail is given only if a sample lies beyond it. */
static json_t *curve(const double *sorted, size_t count)
{
    static const size_t parts[] = {0,    1000, 2500, 5000, 7500, 9000, 9500, 9800,
                                   9900, 9950, 9980, 9990, 9995, 9998, 9999};
    json_t *points = json_array();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        size_t rank = (count * parts[i] + 9999) / 10000;
        if (rank < count)
            json_array_append_new(
                points, json_pack("[ff]", (double)parts[i] / 100, sorted[rank ? rank - 1 : 0]));
    }
    json_array_append_new(points, json_pack("[ff]", 100.0, sorted[count - 1]));
    return points;
}

void describe_latencies(double *values_ns, size_t count, json_t *result)
{
    json_object_set_new(result, "samples", json_integer((json_int_t)count));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values_ns[i];
    json_object_set_new(result, "mean_ns", json_real(sum / (double)count));
    json_object_set_new(result, "p50_ns", json_real(median(values_ns, count)));
    json_object_set_new(result, "p99_ns", json_real(percentile(values_ns, count, 990)));
    if (count >= FEWEST_FOR_P999)
        json_object_set_new(result, "p999_ns", json_real(percentile(values_ns, count, 999)));
    json_object_set_new(result, "max_ns", json_real(values_ns[count - 1]));
    json_object_set_new(result, "curve", curve(values_ns, count));
}
