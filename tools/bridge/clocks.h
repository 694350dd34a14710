/* Which other bridges are in touch, and how to read their times. Thread-safe.
 *
 * Each bridge beats out its monotonic clock. One that hears a beat learns the most by which its own
 * clock can be ahead, since the beat took some time to come, and says so in its own beats. With
 * that the first bridge turns the other's times into its own. They come out early by the network's
 * delay and never late, so nothing looks fresher than it is, however the clocks are set. */
#ifndef RIDL_TOOLS_BRIDGE_CLOCKS_H
#define RIDL_TOOLS_BRIDGE_CLOCKS_H

#include <ridl/ridl.h>

#define BEAT_PERIOD RIDL_MS(100)

bool clocks_open(int64_t silence);
void clocks_beat(void);

uint64_t own_bridge(void);
int64_t link_timeout(void);

/* Each has heard the other within the link timeout, and can read its times. */
bool is_in_touch(uint64_t bridge);

/* False if it is not in touch. RIDL_FOREVER stays as it is. */
bool to_own_time(uint64_t bridge, int64_t *time);

#endif
