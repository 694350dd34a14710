/* The domain's time: the wall clock, or a recording's while a player drives it. */
#ifndef RIDL_CLOCK_H
#define RIDL_CLOCK_H

#include <ridl/node.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Nanoseconds since 1970. It can stand still or jump back while a player drives it, so time
 * intervals with ridl_monotonic_ns. With a NULL node it is the wall clock. Thread-safe. A node's
 * first call maps a page; later ones neither lock nor enter the kernel. */
RIDL_API int64_t ridl_now(const ridl_node *node);

typedef struct ridl_clock ridl_clock;

/* Takes the right to drive the domain's time, or gives RIDL_EXISTS if another has it. Blocks for
 * the broker's answer, 5 s at most. The node owns the clock. When it is closed, by ridl_close or by
 * its process's death, the time is the wall clock's again. */
RIDL_API ridl_status ridl_clock_open(ridl_node *node, ridl_clock **clock);

/* Once this returns, every node's ridl_now counts on from `time`, at `rate` seconds a second. A
 * rate of 0 holds it still. For one thread at a time. Never waits for a peer, and is cheap enough
 * to call for each sample. */
RIDL_API ridl_status ridl_clock_set(ridl_clock *clock, int64_t time, double rate);

#ifdef __cplusplus
}
#endif

#endif
