/* The reader's private state, shared by its files:
 *   reader.c   take, release, and the lane's life
 *   mapping.c  the writer's memory, which the control thread maps and unmaps */
#ifndef RIDL_TRANSPORT_RING_READER_H
#define RIDL_TRANSPORT_RING_READER_H

#include "transport/ring/memory.h"
#include "transport/ring/patience.h"

/* The user thread reads one only for a sample that it pins, so never while it is being replaced. */
struct mapped_slab {
    _Atomic uint16_t id; /* stored last */
    uint32_t slot_size, slot_count;
    _Atomic uint32_t depth; /* also read for samples that are not pinned */
    struct ring_memory memory;
};

struct ring_reader {
    struct lane_reader lane;
    const struct ring_shared *ring;
    struct ring_block *block;
    uint32_t capacity;
    struct lane_demand demand;
    bool writer_sleeps;

    /* The user thread's own. */
    uint64_t cursor;
    uint64_t lost;      /* since the last sample taken */
    ring_word previous; /* its stamp, which has the guess */
    struct patience patience;
    bool cursor_fenced;
    bool guess_was_right;
    uint32_t woken_at; /* the value of writer_sleeps that was last answered */

    atomic_bool resend_asked;
    atomic_bool depths_differ; /* among the slabs that it has seen */
    uint32_t last_depth;
    struct lane_peer *peer;
    struct ring_sources sources;
    struct ring_memory ring_memory, block_memory;
    struct mapped_slab slabs[RING_MAX_SLABS];
};

/* mapping.c */
ridl_status mapping_accept_offer(struct ring_reader *reader, const struct lane_note *note,
                                 struct packet_fds *fds);
ridl_status mapping_receive(struct lane_reader *lane, const struct lane_note *note,
                            struct packet_fds *fds);
void mapping_close(struct ring_reader *reader);

#endif
