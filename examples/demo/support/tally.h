/* What arrived on one stream: how much, how fast and how late. It starts as zeros and a name. */
#ifndef EXAMPLES_DEMO_SUPPORT_TALLY_H
#define EXAMPLES_DEMO_SUPPORT_TALLY_H

#include "latency.h"

#include <ridl/status.h>

#include <stdbool.h>

struct tally {
    const char *name;
    const char *transport;
    char channel[512];
    bool failed;
    uint64_t received, lost;
    int64_t first_time, last_time;
    struct latency latency;
};

/* Counts a sample. Call it straight after the take: latency runs from the publish to here. */
void tally_add(struct tally *tally, const void *subscriber, const void *sample);

/* Takes the status that ended the stream, and prints why unless the provider simply left. */
void tally_end(struct tally *tally, ridl_status status);

/* False, with nothing printed, if nothing arrived. */
bool tally_print(const struct tally *tally);

/* Whether the stream came, and ran to its end with no loss. */
bool tally_is_whole(const struct tally *tally);

#endif
