/* Percentiles of latency to within 1%, in memory that does not grow. It starts as zeros. */
#ifndef EXAMPLES_DEMO_SUPPORT_LATENCY_H
#define EXAMPLES_DEMO_SUPPORT_LATENCY_H

#include <stdint.h>

struct latency {
    uint64_t count;
    double worst_ns;
    uint64_t buckets[4400]; /* 1% apart, and enough for any int64_t */
};

void latency_add(struct latency *latency, int64_t ns);
double latency_percentile_us(const struct latency *latency, double percent);

#endif
