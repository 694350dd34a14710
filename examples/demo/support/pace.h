/* A sensor's clock. Ticks keep to a fixed schedule, so a late one does not delay the rest. */
#ifndef EXAMPLES_DEMO_SUPPORT_PACE_H
#define EXAMPLES_DEMO_SUPPORT_PACE_H

#include "builtin_interfaces/msg/Time.h"

#include <stdbool.h>
#include <stdint.h>

struct pace {
    double seconds; /* from the first tick to this one */
    double rate_hz;
    int64_t start, ticks, total;
};

struct pace pace_start(double rate_hz, double seconds);

/* Sleeps until the next tick. False when there are no more; there is always a first. */
bool pace_next(struct pace *pace);

builtin_interfaces_Time wall_time(void);

#endif
