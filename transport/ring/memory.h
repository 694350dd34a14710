/* A ring's pieces of shared memory: getting them from a source, and passing them on in notes. */
#ifndef RIDL_TRANSPORT_RING_MEMORY_H
#define RIDL_TRANSPORT_RING_MEMORY_H

#include "transport/ring/layout.h"
#include "transport/ring/ring.h"

struct ring_memory {
    struct region region;
    enum ring_source source;
    void *start; /* NULL: there is none */
};

/* A writer's way to more memory. */
struct ring_supply {
    struct transport_host *host;
    const char *channel;
    struct ring_sources sources;
    int64_t shunned_until[RING_SOURCE_COUNT];
    struct ring_excuse {
        char text[sizeof((struct lane_survey *)NULL)->fallback];
    } excuse; /* why the first source last gave nothing */
};

const char *ring_source_name(enum ring_source source);

/* Memory for `*count` units, or for as few as `fewest` if a source has no larger piece. */
ridl_status ring_memory_create(struct ring_supply *supply, size_t unit, uint32_t *count,
                               uint32_t fewest, struct ring_memory *memory);

/* Only if that source has a piece of about this length. */
ridl_status ring_memory_create_spare(const struct ring_supply *supply, enum ring_source source,
                                     size_t length, struct ring_memory *memory);

/* Sends `body`, filled in with where `memory` lies if that is not NULL. `last_fd` may be -1. */
ridl_status ring_note_send(const struct lane_peer *peer, enum ring_note_kind kind,
                           struct ring_note body, const struct ring_memory *memory, int last_fd);

/* Maps, read-only, the memory that a note brought, if it is from one of `sources`. */
ridl_status ring_memory_accept(const struct ring_note *body, struct packet_fds *fds,
                               struct ring_sources sources, struct ring_memory *memory);

void ring_memory_close(struct ring_memory *memory);

#endif
