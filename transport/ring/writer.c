#include "transport/ring/writer.h"

#include "transport/os/doorbell.h"

#include <stdlib.h>

enum {
    SMALLEST_CLASS_BITS = 13,
    PREFETCH_DESCRIPTORS = 24, /* past those that a reader looks ahead to */
    PREFETCH_SLOTS = 4,
};

#define SLOW_INTERVAL RIDL_MS(5)

/* The linker's names for the ends of the SENDING code. */
__attribute__((visibility("hidden"))) extern const char __start_ridl_sending[],
    __stop_ridl_sending[];

static struct size_class *class_for(struct ring_writer *writer, size_t size)
{
    if (size <= 1 << SMALLEST_CLASS_BITS || writer->config.max_size)
        return &writer->classes[0];
    int bits = 64 - __builtin_clzll(size - 1);
    return &writer->classes[(bits - SMALLEST_CLASS_BITS + 2) / 3];
}

static inline struct lane_loan lend(struct slot *slot)
{
    slot->free = false;
    slot->slab->busy++;
    if (!slot->slab->stale) {
        struct size_class *class = slot->slab->class;
        struct slot *next = --class->free_count ? slot->following : NULL;
        while (next && !next->free)
            next = next->following;
        class->next_free = next;
    }
    return (struct lane_loan){slot->shared->sample, slot};
}

SENDING static inline bool try_loan(struct lane_writer *lane, size_t sample_size,
                                    struct lane_loan *result)
{
    size_t size = sizeof(struct ring_slot) + sample_size;
    const struct size_class *class = class_for((struct ring_writer *)lane, size);
    if (UNLIKELY(!class->next_free || size > class->slot_size))
        return false;
    *result = lend(class->next_free);
    return true;
}

static ridl_status loan(struct lane_writer *lane, size_t sample_size, struct lane_loan *result)
{
    if (try_loan(lane, sample_size, result))
        return RIDL_OK;
    struct ring_writer *writer = (struct ring_writer *)lane;
    size_t size = sizeof(struct ring_slot) + sample_size;
    struct slot *slot;
    ridl_status status = slabs_provide(writer, class_for(writer, size), size, &slot);
    if (status == RIDL_OK)
        *result = lend(slot);
    return status;
}

static void discard(struct lane_writer *lane, void *token)
{
    struct slot *slot = token;
    if (UNLIKELY(slot->is_kept)) {
        queue_push(&((struct ring_writer *)lane)->retired, slot);
        return;
    }
    slot_free(slot);
    if (!slot->slab->stale)
        slot->slab->class->next_free = slot; /* it may be the one that readers are polling */
}

static void keep(struct lane_writer *lane, void *token, bool is_kept)
{
    (void)lane;
    ((struct slot *)token)->is_kept = is_kept;
}

/* The samples of this class that a lossless reader has yet to take. */
static uint64_t backlog(const struct ring_writer *writer, const struct size_class *class,
                        uint64_t cursor)
{
    if (!writer->live.oldest || class->live_count == writer->head - writer->live.oldest->sequence)
        return writer->head - cursor;
    uint64_t count = 0;
    for (const struct slot *slot = writer->live.oldest; slot; slot = slot->younger)
        count += slot->sequence >= cursor && slot->slab->class == class;
    return count;
}

__attribute__((noinline)) static bool readers_have_room(struct ring_writer *writer,
                                                        const struct slab *slab)
{
    struct size_class *class = slab->class;
    if (writer->has_taps)
        taps_update_cursors(writer);
    uint64_t limit = UINT64_MAX;
    for (uint32_t i = 0; i < writer->seat_count; i++) {
        const struct lane_seat *seat = writer->seats[i];
        if (!seat->demand.lossless)
            continue;
        uint64_t cursor = atomic_load_explicit(&seat->block->cursor, memory_order_relaxed);
        if (cursor > writer->head)
            continue;
        uint64_t by_depth = writer->head - backlog(writer, class, cursor) +
                            slabs_depth_granted(slab->slot_size, slab->depth, seat->demand.depth);
        uint64_t by_ring = cursor + writer->config.max_depth;
        limit = by_depth < limit ? by_depth : limit;
        limit = by_ring < limit ? by_ring : limit;
    }
    if (limit == UINT64_MAX && writer->config.needs_reader)
        limit = 0;
    class->publish_limit = limit;
    return writer->head < limit;
}

/* Where the sample after `sequence` will lie, unless its size or the order of loans changes. */
static uint32_t guess_next_place(const struct size_class *class, uint64_t sequence)
{
    const struct slot *next = class->next_free;
    /* An old stamp that equals the awaited one in its 32 bits would be taken for it. */
    if (!next || UNLIKELY((uint32_t)next->sequence == (uint32_t)(sequence + 1)))
        return ring_place(RING_NO_SLAB, 0);
    next->slab->last_guessed = sequence + 1;
    return next->place;
}

static void wake_sleepers(struct ring_writer *writer)
{
    atomic_thread_fence(memory_order_seq_cst); /* W2, with R2; and with the one in seats_admit */
    seats_refresh(writer);
    for (uint32_t i = 0; i < writer->seat_count; i++) {
        struct lane_seat *seat = writer->seats[i];
        doorbell_answer(&seat->block->reader_sleeps, &seat->woken_at, seat->peer.doorbell);
    }
    if (UNLIKELY(writer->has_taps))
        taps_publish(writer);
}

/* The next sample is likely to be shaped like this one, so its lines are claimed while nobody
 * waits for them: the first few, and the last. */
static void prefetch_next_slots(const struct size_class *class, size_t end)
{
    const struct slot *next = class->next_free;
    if (!next)
        return;
    const char *start = (const char *)next->shared;
    for (size_t offset = 0; offset < end && offset < RING_MOST_LINES * CACHE_LINE;
         offset += CACHE_LINE)
        prefetch_for_writing(start + offset);
    prefetch_for_writing(start + end - 1);

    /* In a burst that is too late. */
    const struct slot *later = next + PREFETCH_SLOTS;
    if (later < next->slab->slots + next->slab->slot_count && later->free) {
        prefetch_for_writing(later->shared);
        prefetch_for_writing((const char *)later->shared + CACHE_LINE);
    }
}

SENDING static ridl_status publish(struct lane_writer *lane, void *token, size_t size)
{
    struct ring_writer *writer = (struct ring_writer *)lane;
    struct slot *slot = token;
    struct size_class *class = slot->slab->class;
    uint64_t sequence = writer->head;
    seats_refresh(writer);
    if (UNLIKELY(sequence >= class->publish_limit) && !readers_have_room(writer, slot->slab))
        return RIDL_FULL;

    /* The stamp and the descriptor each release the sample to the loads in reader.c's look. The
     * head releases the descriptor to skip_to_newest. */
    struct ring_shared *ring = writer->ring;
    slot->size = (uint32_t)size;
    size += sizeof(struct ring_slot);
    ring_word stamp =
        ring_word_with_lines(ring_word_of(sequence, guess_next_place(class, sequence)), size);
    int64_t now = slot->shared->time = quick_clock_now(&writer->clock);
    atomic_store_explicit(&slot->shared->stamp, stamp, memory_order_release);
    atomic_store_explicit(&ring->descriptors[sequence & (writer->capacity - 1)],
                          ring_word_of(sequence, slot->place), memory_order_release);
    atomic_store_explicit(&ring->head, sequence + 1, memory_order_release);

    lane->is_slow = now - lane->published_at > SLOW_INTERVAL;
    lane->published_at = now;
    writer->head = sequence + 1;
    slot->sequence = class->last_sequence = sequence;
    queue_push(&writer->live, slot);
    class->live_count++;
    wake_sleepers(writer);
    /* Now, rather than in the next loan, so that no sample waits for it. */
    if (UNLIKELY(class->free_count < 2 + class->early_notice))
        slabs_prepare(writer, class);
    prefetch_next_slots(class, size);
    prefetch_for_writing(
        &ring->descriptors[(sequence + PREFETCH_DESCRIPTORS) & (writer->capacity - 1)]);
    return RIDL_OK;
}

SENDING static void warm(const struct lane_writer *lane, const void *token)
{
    const struct ring_writer *writer = (const struct ring_writer *)lane;
    prefetch_range(__start_ridl_sending,
                   (uintptr_t)__stop_ridl_sending - (uintptr_t)__start_ridl_sending);
    prefetch_range(writer, offsetof(struct ring_writer, config));
    __builtin_prefetch(&writer->seats_changed);
    __builtin_prefetch(((const struct slot *)token)->slab);
}

static void arm(struct lane_writer *lane)
{
    struct ring_writer *writer = (struct ring_writer *)lane;
    seats_refresh(writer);
    for (uint32_t i = 0; i < writer->seat_count; i++) {
        struct lane_seat *seat = writer->seats[i];
        if (seat->demand.lossless && seat->tap)
            seat->tap->ops->arm(seat->tap);
        else if (seat->demand.lossless)
            atomic_fetch_add_explicit(&seat->block->writer_sleeps, 1, memory_order_relaxed);
    }
    atomic_thread_fence(memory_order_seq_cst); /* W3, with R3 */
}

static void close_writer(struct lane_writer *lane)
{
    struct ring_writer *writer = (struct ring_writer *)lane;
    growth_close(writer);
    seats_adopt(writer);
    while (writer->slabs)
        slabs_return(writer, writer->slabs);
    ring_memory_close(&writer->ring_memory);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}

static const struct lane_writer_ops ops = {
    .loan = loan,
    .try_loan = try_loan,
    .publish = publish,
    .discard = discard,
    .warm = warm,
    .keep = keep,
    .arm = arm,
    .admit = seats_admit,
    .receive = seats_receive,
    .is_sending = seats_is_sending,
    .survey = seats_survey,
    .drop = seats_drop,
    .close = close_writer,
};

static ridl_status create_ring(struct ring_writer *writer)
{
    /* A full queue, and the descriptor past it that a reader probes, fit in one lap. */
    writer->capacity = 64;
    while (writer->capacity < writer->config.max_depth + 2)
        writer->capacity *= 2;
    uint32_t one = 1;
    ridl_status status = ring_memory_create(&writer->supply, ring_shared_size(writer->capacity),
                                            &one, 1, &writer->ring_memory);
    if (status != RIDL_OK)
        return status;
    writer->lane.source = ring_source_name(writer->ring_memory.source);
    writer->excuse = writer->supply.excuse;
    writer->ring = writer->ring_memory.start;
    writer->ring->head = writer->head = 1;
    writer->ring->tail = writer->tail = 1;
    return RIDL_OK;
}

ridl_status ring_open_writer(const struct transport *transport, const struct lane_config *config,
                             struct lane_writer **result)
{
    struct ring_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return fail_errno("cannot make a lane");
    writer->lane.ops = &ops;
    writer->config = *config;
    writer->supply = (struct ring_supply){
        .host = config->host,
        .channel = config->channel,
        .sources = *(const struct ring_sources *)transport->settings,
    };
    writer->live.end = &writer->live.oldest;
    writer->retired.end = &writer->retired.oldest;
    mutex_init(&writer->lock);

    ridl_status status = create_ring(writer);
    if (status == RIDL_OK && config->max_size)
        status =
            slabs_reserve(writer, &writer->classes[0], sizeof(struct ring_slot) + config->max_size);
    if (status != RIDL_OK) {
        close_writer(&writer->lane);
        return status;
    }
    if (config->bulky)
        growth_make_blank(writer);
    *result = &writer->lane;
    return RIDL_OK;
}
