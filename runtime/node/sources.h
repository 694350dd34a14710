/* The links that a user thread reads from, as it last saw them under the control lock. So it takes
 * that lock only after the endpoint has changed. For one thread at a time. */
#ifndef RIDL_RUNTIME_NODE_SOURCES_H
#define RIDL_RUNTIME_NODE_SOURCES_H

#include "runtime/node/link.h"
#include "transport/os/cpu.h"

/* It begins a zeroed block of the owner's `size`. */
struct source {
    struct link *link;
    struct lane_reader *readers[RIDL_ROLE_COUNT]; /* NULL: not open yet, or stopped */
    bool gone; /* once its lanes are found empty after this was set, nothing more can come */
    bool is_finished;
    bool was_read; /* the owner's */
    struct source *prev, *next;
};

struct sources {
    struct endpoint *endpoint;
    size_t size;
    bool wants_newest; /* a link that is gone is not read once a later one is ready */
    size_t most;       /* active at once; the others wait their turn, oldest first */

    struct source *active;   /* a circle; whose turn it is comes first */
    struct source *finished; /* read to their end, but perhaps with samples still held */
    size_t count;
    bool must_look;
    bool was_refused; /* the last look gave a refusal, and the user has had it */
    uint64_t missed;  /* samples of links that are over; the owner clears it */
};

/* With none active, this gives the endpoint's refusal, each time. */
RARE ridl_status sources_look(struct sources *sources);

static inline ridl_status sources_refresh(struct sources *sources)
{
    if (UNLIKELY(sources->must_look ||
                 atomic_load_explicit(&sources->endpoint->changed, memory_order_relaxed)))
        return sources_look(sources);
    return RIDL_OK;
}

/* Gives up its link, and tells both ends the last error. It is then gone, at the next look. */
RARE void source_fail(const struct source *source, ridl_status status);

static inline ridl_status source_take(const struct source *source, ridl_role role, uint32_t hold,
                                      unsigned spins, struct lane_sample *sample)
{
    struct lane_reader *reader = source->readers[role];
    ridl_status status = reader ? reader->ops->take(reader, hold, spins, sample) : RIDL_TIMEOUT;
    if (UNLIKELY(status != RIDL_OK && status != RIDL_TIMEOUT))
        source_fail(source, status);
    return status;
}

/* Before an empty lane is taken as proof that nothing more was published. */
static inline void source_catch_up(const struct source *source, ridl_role role)
{
    struct lane_reader *reader = source->readers[role];
    if (reader && reader->ops->catch_up)
        reader->ops->catch_up(reader);
}

/* Works on a stopped lane too. */
static inline void source_release(const struct source *source, ridl_role role, uint32_t hold)
{
    struct lane_reader *reader = source->link->lanes[role].reader;
    reader->ops->release(reader, hold);
}

/* For a call that may block, and is about to give a refusal. From the second time on this waits a
 * little, so that a loop which just calls again does not take a whole core. */
RARE void sources_pace_refusal(struct sources *sources, int64_t timeout);

/* Has every active lane ring the doorbell at its next sample. */
void sources_arm(const struct sources *sources);

/* Moves it from the active to the finished. */
RARE void sources_finish(struct sources *sources, struct source *source);

/* For a finished one with nothing held. The caller frees it. */
RARE void sources_let_go(struct sources *sources, struct source *source);

/* Likewise, but closes the link at once: for an owner that closes the lanes it wrote, too. */
RARE void sources_drop(struct sources *sources, struct source *source);

/* After the endpoint's links are closed. `free_source` frees each. */
void sources_close(struct sources *sources, void (*free_source)(void *source));

#endif
