#include "tally.h"

#include <ridl/ridl.h>

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

void tally_add(struct tally *tally, const void *subscriber, const void *sample)
{
    int64_t now = ridl_monotonic_ns();
    ridl_sample_info info = ridl_info(subscriber, sample);
    if (tally->received++ == 0) {
        tally->first_time = now;
        snprintf(tally->channel, sizeof tally->channel, "%s", ridl_channel(subscriber));
    }
    tally->transport = ridl_transport(subscriber);
    tally->last_time = now;
    tally->lost += info.lost;
    latency_add(&tally->latency, now - info.publish_time);
}

void tally_end(struct tally *tally, ridl_status status)
{
    tally->failed = status != RIDL_PEER_LOST || tally->received == 0;
    if (tally->failed)
        warnx("%s: %s", tally->name, ridl_last_error());
}

bool tally_print(const struct tally *tally)
{
    if (tally->received == 0)
        return false;
    printf("%s\n", tally->name);
    printf("  channel    %s\n", tally->channel);
    printf("  transport  %s\n", tally->transport);
    printf("  samples    %" PRIu64 " received, %" PRIu64 " lost\n", tally->received, tally->lost);
    double seconds = (double)(tally->last_time - tally->first_time) / 1e9;
    if (seconds > 0)
        printf("  rate       %.1f Hz\n", (double)(tally->received - 1) / seconds);
    printf("  latency    p50 %.1f us, p90 %.1f us, p99 %.1f us, max %.1f us\n",
           latency_percentile_us(&tally->latency, 50), latency_percentile_us(&tally->latency, 90),
           latency_percentile_us(&tally->latency, 99), latency_percentile_us(&tally->latency, 100));
    return true;
}

bool tally_is_whole(const struct tally *tally)
{
    return !tally->failed && tally->lost == 0;
}
