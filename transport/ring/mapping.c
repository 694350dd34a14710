#include "transport/ring/reader.h"

#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <string.h>

static ridl_status read_body(const struct lane_note *note, enum ring_note_kind kind,
                             struct ring_note *body)
{
    memcpy(body, note->body, sizeof *body);
    if (body->version != RING_VERSION)
        return fail(RIDL_MISMATCH, "the other end has version %u of the ring, and this one %d",
                    body->version, RING_VERSION);
    return note->kind == kind ? RIDL_OK : fail(RIDL_INVALID, "the writer sent a note out of turn");
}

ridl_status mapping_accept_offer(struct ring_reader *reader, const struct lane_note *note,
                                 struct packet_fds *fds)
{
    struct ring_note offer;
    ridl_status status = read_body(note, RING_NOTE_OFFER, &offer);
    if (status != RIDL_OK)
        return status;
    if (fds->count < 2 || __builtin_popcount(offer.capacity) != 1 ||
        ring_shared_size(offer.capacity) > offer.length)
        return fail(RIDL_INVALID, "the writer's ring does not fit its memory");

    struct region *block = &reader->block_memory.region;
    *block = (struct region){.fd = packet_fds_take(fds, fds->count - 1),
                             .lease = -1,
                             .length = ring_block_size(reader->demand.max_holds)};
    status = region_map(block, true, &reader->block_memory.start);
    fd_close(&block->fd);
    if (status == RIDL_OK)
        status = ring_memory_accept(&offer, fds, reader->sources, &reader->ring_memory);
    if (status != RIDL_OK)
        return status;

    reader->lane.source = ring_source_name(reader->ring_memory.source);
    reader->ring = reader->ring_memory.start;
    reader->block = reader->block_memory.start;
    reader->capacity = offer.capacity;
    reader->writer_sleeps = offer.writer_sleeps;
    reader->cursor = reader->block->cursor;
    return RIDL_OK;
}

static ridl_status replace_memory(struct ring_reader *reader, struct mapped_slab *slab,
                                  const struct ring_note *body, struct packet_fds *fds)
{
    atomic_store_explicit(&slab->id, RING_NO_SLAB, memory_order_relaxed);
    /* The writer returns a slab only after it has seen the cursor pass it. This acquires the same
     * move_cursor within this process, and with it the user thread's last look at the slab. */
    atomic_load_explicit(&reader->block->cursor, memory_order_acquire);
    reader->lane.shared_bytes -= slab->memory.start ? slab->memory.region.length : 0;
    ring_memory_close(&slab->memory);
    if (body->id == RING_NO_SLAB)
        return RIDL_OK;
    ridl_status status = ring_memory_accept(body, fds, reader->sources, &slab->memory);
    reader->lane.shared_bytes += status == RIDL_OK ? body->length : 0;
    return status;
}

static bool slots_fit(const struct ring_reader *reader, const struct mapped_slab *slab,
                      const struct ring_note *body)
{
    return slab->memory.start && slab->id == RING_NO_SLAB &&
           body->index == body->id % RING_MAX_SLABS && body->slot_size % RING_APART == 0 &&
           body->slot_size > 0 &&
           (uint64_t)body->slot_size * body->slot_count <= slab->memory.region.length &&
           body->depth > 0 && body->depth < reader->capacity;
}

ridl_status mapping_receive(struct lane_reader *lane, const struct lane_note *note,
                            struct packet_fds *fds)
{
    struct ring_reader *reader = (struct ring_reader *)lane;
    bool is_mapped = note->kind == RING_NOTE_DIVISION;
    struct ring_note body;
    ridl_status status = read_body(note, is_mapped ? RING_NOTE_DIVISION : RING_NOTE_SLAB, &body);
    if (status != RIDL_OK)
        return status;
    if (body.index >= RING_MAX_SLABS)
        return fail(RIDL_INVALID, "the writer has too many slabs");

    atomic_store_explicit(&reader->resend_asked, false, memory_order_relaxed);
    struct mapped_slab *slab = &reader->slabs[body.index];
    status = is_mapped ? RIDL_OK : replace_memory(reader, slab, &body, fds);
    if (status != RIDL_OK || body.id == RING_NO_SLAB || body.slot_count == 0)
        return status;
    if (!slots_fit(reader, slab, &body))
        return fail(RIDL_INVALID, "the writer's slab does not fit its memory");
    slab->slot_size = body.slot_size;
    slab->slot_count = body.slot_count;
    slab->depth = body.depth;
    if (reader->last_depth && reader->last_depth != body.depth)
        reader->depths_differ = true;
    reader->last_depth = body.depth;
    atomic_store_explicit(&slab->id, body.id, memory_order_release); /* to reader.c's locate */
    reader->lane.source = ring_source_name(slab->memory.source);
    return RIDL_OK;
}

void mapping_close(struct ring_reader *reader)
{
    for (size_t i = 0; i < RING_MAX_SLABS; i++)
        ring_memory_close(&reader->slabs[i].memory);
    ring_memory_close(&reader->ring_memory);
    ring_memory_close(&reader->block_memory);
}
