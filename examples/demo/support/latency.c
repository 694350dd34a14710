#include "latency.h"

#include <math.h>

void latency_add(struct latency *latency, int64_t ns)
{
    latency->count++;
    latency->worst_ns = fmax(latency->worst_ns, (double)ns);
    latency->buckets[lround(100 * log(fmax(1, (double)ns)))]++;
}

double latency_percentile_us(const struct latency *latency, double percent)
{
    uint64_t rank = (uint64_t)ceil((double)latency->count * percent / 100);
    if (rank >= latency->count)
        return latency->worst_ns / 1e3;
    int bucket = 0;
    for (uint64_t seen = latency->buckets[0]; seen < rank; seen += latency->buckets[bucket])
        bucket++;
    return fmin(exp(bucket / 100.0), latency->worst_ns) / 1e3;
}
