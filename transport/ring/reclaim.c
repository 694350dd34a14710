/* The writer's half of "Holding" in layout.h. */
#include "transport/ring/writer.h"

#include <sys/param.h>

/* A bit for each pinned sequence number, modulo its size. It spares most slots the exact check. */
enum {
    FILTER_BITS = 4096
};
struct pin_filter {
    uint64_t words[FILTER_BITS / 64];
};

static void filter_add(struct pin_filter *filter, uint64_t sequence)
{
    filter->words[sequence % FILTER_BITS / 64] |= UINT64_C(1) << sequence % 64;
}

static bool filter_has(const struct pin_filter *filter, uint64_t sequence)
{
    return filter->words[sequence % FILTER_BITS / 64] >> sequence % 64 & 1;
}

/* Pin 0 is the cursor, and the holds follow. They must be read in that order, since a take moves
 * a pin from the cursor to a hold. Acquires what reader.c's take and release did before. */
static uint64_t pin_of(const struct lane_seat *seat, uint32_t pin)
{
    return atomic_load_explicit(pin ? &seat->block->holds[pin - 1] : &seat->block->cursor,
                                memory_order_acquire);
}

static bool is_pinned(const struct ring_writer *writer, uint64_t sequence)
{
    for (uint32_t i = 0; i < writer->seat_count; i++)
        for (uint32_t pin = 0; pin <= writer->seats[i]->demand.max_holds; pin++)
            if (pin_of(writer->seats[i], pin) == sequence)
                return true;
    return false;
}

void slot_free(struct slot *slot)
{
    slot->free = true;
    slot->slab->busy--;
    struct size_class *class = slot->slab->class;
    if (slot->slab->stale)
        return;
    class->free_count++;
    if (!class->next_free)
        class->next_free = slot;
}

static void retire(struct ring_writer *writer, const struct size_class *class, uint32_t keep)
{
    uint64_t history = writer->config.history;
    uint64_t owed_from = writer->head > history ? writer->head - history : 1;
    uint64_t wanted_from = owed_from;
    for (uint32_t i = 0; i < writer->seat_count; i++) {
        uint64_t cursor = pin_of(writer->seats[i], 0);
        wanted_from = MIN(wanted_from, cursor);
        if (writer->seats[i]->demand.lossless)
            owed_from = MIN(owed_from, cursor);
    }

    struct slot *slot;
    while ((slot = writer->live.oldest) && slot->sequence < owed_from &&
           (slot->sequence < wanted_from || class->live_count > keep)) {
        writer->live.oldest = slot->younger;
        slot->slab->class->live_count--;
        writer->tail = slot->sequence + 1;
        queue_push(&writer->retired, slot);
    }
    if (!slot)
        writer->live.end = &writer->live.oldest;
}

static void free_unpinned(struct ring_writer *writer)
{
    struct pin_filter filter = {{0}};
    for (uint32_t i = 0; i < writer->seat_count; i++)
        for (uint32_t pin = 0; pin <= writer->seats[i]->demand.max_holds; pin++)
            filter_add(&filter, pin_of(writer->seats[i], pin));

    struct slot *slot = writer->retired.oldest;
    writer->retired = (struct slot_queue){.end = &writer->retired.oldest};
    while (slot) {
        struct slot *younger = slot->younger;
        if (slot->is_kept ||
            (filter_has(&filter, slot->sequence) && is_pinned(writer, slot->sequence)))
            queue_push(&writer->retired, slot);
        else
            slot_free(slot);
        slot = younger;
    }
}

/* A reader that has a guess took the sample before it, so if that one is retired, W1 has shown the
 * reader's cursor on it or past it. */
bool may_be_polled(const struct ring_writer *writer, const struct slab *slab)
{
    if (slab->last_guessed > writer->tail)
        return true;
    for (uint32_t i = 0; i < writer->seat_count; i++) {
        uint64_t cursor = pin_of(writer->seats[i], 0);
        if (cursor >= slab->first_guessed && cursor <= slab->last_guessed)
            return true;
    }
    return false;
}

void reclaim(struct ring_writer *writer, const struct size_class *class, uint32_t keep)
{
    atomic_thread_fence(memory_order_seq_cst); /* with the one in seats_admit */
    seats_refresh(writer);
    if (writer->has_taps)
        taps_update_cursors(writer);
    retire(writer, class, keep);
    atomic_store_explicit(&writer->ring->tail, writer->tail, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst); /* W1, with R1 */
    free_unpinned(writer);
}
