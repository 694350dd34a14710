/* A tap's half of "Holding" in layout.h. It pins with a hold, not with its cursor, since a lossless
 * tap's cursor is the far reader's. */
#include "transport/ring/writer.h"

uint64_t ring_tap_head(const struct ring_tap *tap)
{
    /* Acquires what writer.c's publish released. */
    return atomic_load_explicit(&tap->writer->ring->head, memory_order_acquire);
}

/* For a pinned sample. Gives the greatest depth that any sample of the lane may have. */
static uint32_t describe(const struct ring_tap *tap, ring_word word, struct tapped_sample *sample)
{
    uint32_t asked = tap->seat->demand.depth, deepest = 0;
    pthread_mutex_lock(&tap->writer->lock);
    for (const struct slab *slab = tap->writer->slabs; slab; slab = slab->next) {
        deepest = MAX(deepest, slab->depth);
        if (slab->id != ring_word_slab(word))
            continue;
        const struct slot *slot = &slab->slots[ring_word_slot(word)];
        *sample = (struct tapped_sample){slot->shared->sample, tap->next, slot->shared->time,
                                         slot->size, asked ? asked : slab->depth};
    }
    pthread_mutex_unlock(&tap->writer->lock);
    return asked ? asked : deepest;
}

bool ring_tap_hold(struct ring_tap *tap, uint32_t hold, struct tapped_sample *sample)
{
    const struct ring_writer *writer = tap->writer;
    struct ring_block *block = tap->seat->block;
    bool is_lossy = !tap->seat->demand.lossless, has_skipped = false;
    for (uint64_t head; (head = ring_tap_head(tap)) > tap->next;) {
        atomic_store_explicit(&block->holds[hold], tap->next, memory_order_release);
        atomic_thread_fence(memory_order_seq_cst); /* R1, with W1 */
        uint64_t tail = atomic_load_explicit(&writer->ring->tail, memory_order_relaxed);
        ring_word word = atomic_load_explicit(
            &writer->ring->descriptors[tap->next & (writer->capacity - 1)], memory_order_acquire);
        if (tail > tap->next || ring_word_lead(word, tap->next) != 0) {
            tap->next = MAX(tail, MAX(head, writer->capacity) - writer->capacity + 2);
            continue;
        }
        uint32_t depth = describe(tap, word, sample);
        /* Only once, or a writer that is faster than this loop would starve it. */
        if (is_lossy && !has_skipped && head - tap->next > depth) {
            tap->next = head - depth;
            has_skipped = true;
            continue;
        }
        tap->next++;
        if (is_lossy)
            atomic_store_explicit(&block->cursor, tap->next, memory_order_release);
        return true;
    }
    return false;
}

void ring_tap_release_all(struct ring_tap *tap)
{
    /* Releases the reads of the samples to reclaim.c's pin_of. */
    for (uint32_t hold = 0; hold < TAP_HOLDS; hold++)
        atomic_store_explicit(&tap->seat->block->holds[hold], 0, memory_order_release);
}

void taps_publish(const struct ring_writer *writer)
{
    for (uint32_t i = 0; i < writer->seat_count; i++) {
        struct ring_tap *tap = writer->seats[i]->tap;
        if (tap)
            tap->ops->published(tap);
    }
}

void taps_update_cursors(const struct ring_writer *writer)
{
    for (uint32_t i = 0; i < writer->seat_count; i++) {
        const struct lane_seat *seat = writer->seats[i];
        if (seat->tap && seat->demand.lossless)
            atomic_store_explicit(&seat->block->cursor, seat->tap->ops->cursor(seat->tap),
                                  memory_order_relaxed);
    }
}
