/* The reader's half of the protocol in layout.h. */
#include "transport/ring/reader.h"

#include "transport/os/cpu.h"
#include "transport/os/doorbell.h"

#include <stdlib.h>

enum {
    PREFETCH_SAMPLES = 8
};

/* A sample that the cursor pins, or where it is expected. */
struct found {
    const struct ring_slot *slot;
    uint32_t depth;
    uint16_t slab;
};

/* False if the word's slab is not mapped here, or has no such slot. */
static inline bool locate(const struct ring_reader *reader, ring_word word, struct found *found)
{
    uint16_t id = ring_word_slab(word);
    const struct mapped_slab *slab = &reader->slabs[id % RING_MAX_SLABS];
    /* Acquires the members that mapping_receive set. */
    if (id == RING_NO_SLAB || atomic_load_explicit(&slab->id, memory_order_acquire) != id ||
        ring_word_slot(word) >= slab->slot_count)
        return false;
    size_t offset = (size_t)ring_word_slot(word) * slab->slot_size;
    found->slot = (const void *)((const char *)slab->memory.start + offset);
    found->slab = id;
    found->depth = reader->demand.depth ? reader->demand.depth
                                        : atomic_load_explicit(&slab->depth, memory_order_relaxed);
    return true;
}

/* This and stamp_of acquire the sample that writer.c's publish released. */
static inline ring_word descriptor_of(const struct ring_reader *reader, uint64_t sequence)
{
    return atomic_load_explicit(&reader->ring->descriptors[sequence & (reader->capacity - 1)],
                                memory_order_acquire);
}

static inline ring_word stamp_of(const struct ring_slot *slot)
{
    return atomic_load_explicit(&slot->stamp, memory_order_acquire);
}

/* Releases the hold stored before it, and all reads of older samples, to reclaim.c's pin_of. */
static inline void move_cursor(struct ring_reader *reader, uint64_t cursor)
{
    reader->cursor = cursor;
    atomic_store_explicit(&reader->block->cursor, cursor, memory_order_release);
    /* The writer retires nothing that a lossless reader is owed, so there is no race to settle. */
    reader->cursor_fenced = reader->demand.lossless;
}

RARE static ridl_status fail_damaged(void)
{
    return fail(RIDL_INVALID, "the writer's ring is damaged");
}

RARE static ridl_status skip_to(struct ring_reader *reader, uint64_t sequence)
{
    if (sequence <= reader->cursor || sequence > INT64_MAX)
        return fail_damaged();
    reader->lost += sequence - reader->cursor;
    reader->previous = ring_word_of(0, ring_place(RING_NO_SLAB, 0));
    move_cursor(reader, sequence);
    return RIDL_OK;
}

/* Whether a sample is of the size that has this depth, or larger. */
static bool is_as_large(const struct ring_reader *reader, uint64_t sequence, uint32_t depth)
{
    uint16_t id = ring_word_slab(descriptor_of(reader, sequence));
    return atomic_load_explicit(&reader->slabs[id % RING_MAX_SLABS].depth, memory_order_relaxed) <=
           depth;
}

/* Each size has its own depth. So only samples as large as the next one count against it, and a
 * skip ends at a smaller one. */
static uint64_t first_kept_of_mixed(const struct ring_reader *reader, uint64_t head, uint32_t depth)
{
    uint64_t newest_kept = head, first = reader->cursor;
    for (uint32_t kept = 0; kept < depth && newest_kept > first;)
        kept += is_as_large(reader, --newest_kept, depth);
    while (first < newest_kept && is_as_large(reader, first, depth))
        first++;
    return first;
}

/* For when at least `depth` samples are known to follow the cursor's. RIDL_TIMEOUT: that one is
 * within its depth after all. */
RARE static ridl_status skip_to_newest(struct ring_reader *reader, uint32_t depth, bool by_size)
{
    uint64_t head = atomic_load_explicit(&reader->ring->head, memory_order_acquire);
    if (head < reader->cursor + depth)
        return fail_damaged();
    head += head == reader->cursor + depth; /* its descriptor is stored just before the head */
    bool is_mixed = by_size && reader->depths_differ && head - reader->cursor < reader->capacity;
    uint64_t first = is_mixed ? first_kept_of_mixed(reader, head, depth) : head - depth;
    if (first == reader->cursor)
        return RIDL_TIMEOUT;
    return skip_to(reader, first);
}

static inline uint64_t tail_of(const struct ring_reader *reader)
{
    return atomic_load_explicit(&reader->ring->tail, memory_order_relaxed);
}

/* A slab is announced before it is used, so its note is in the socket, unless that was full. */
RARE static bool await_slab(struct ring_reader *reader, ring_word word, struct found *found)
{
    reader->peer->read_notes(reader->peer);
    if (locate(reader, word, found))
        return true;
    if (!atomic_exchange_explicit(&reader->resend_asked, true, memory_order_relaxed))
        ring_note_send(reader->peer, RING_NOTE_RESEND, (struct ring_note){0}, NULL, -1);
    return false;
}

enum sighting {
    NOT_YET,
    LAPPED,
    WAITING,
    JUST_PUBLISHED
};

static inline void prefetch_lines(const struct ring_slot *slot, size_t first, size_t end)
{
    for (size_t line = first; line < end; line++)
        __builtin_prefetch((const char *)slot + line * CACHE_LINE);
}

static inline enum sighting look(struct ring_reader *reader, unsigned spins, struct found *found)
{
    uint64_t cursor = reader->cursor;
    bool guessed = locate(reader, reader->previous, found);
    /* Polling the descriptor as well would make the writer fetch one more line. */
    bool trusted = guessed && reader->guess_was_right;
    unsigned lines = ring_word_lines(reader->previous); /* it is likely to be as long */
    bool is_patient = trusted && spins;
    if (is_patient)
        patience_before_look(&reader->patience);
    for (unsigned spun = 0;; spun++) {
        if (guessed) {
            prefetch_lines(found->slot, 1, lines);
            if (ring_word_lead(stamp_of(found->slot), cursor) == 0) {
                reader->guess_was_right = true;
                bool was_waiting =
                    spun == 0 &&
                    (!is_patient || patience_was_waiting(&reader->patience, found->slot->time));
                return was_waiting ? WAITING : JUST_PUBLISHED;
            }
            if (is_patient && spun == 0)
                patience_after_early_look(&reader->patience);
        }
        if (!trusted || spun == spins) {
            ring_word word = descriptor_of(reader, cursor);
            int32_t lead = ring_word_lead(word, cursor);
            if (UNLIKELY(lead > 0))
                return LAPPED;
            if (lead == 0) {
                reader->guess_was_right =
                    ring_word_slab(word) == ring_word_slab(reader->previous) &&
                    ring_word_slot(word) == ring_word_slot(reader->previous);
                return locate(reader, word, found) || await_slab(reader, word, found) ? WAITING
                                                                                      : NOT_YET;
            }
            if (spun == spins) {
                patience_after_nothing(&reader->patience);
                return NOT_YET;
            }
        }
        cpu_relax();
    }
}

/* While there is a backlog, following one guess after another would wait for each line in turn.
 * False if there is little or none. */
static inline bool prefetch_backlog(const struct ring_reader *reader, uint16_t slab)
{
    uint64_t sequence = reader->cursor + PREFETCH_SAMPLES;
    ring_word word = descriptor_of(reader, sequence);
    struct found found;
    if (ring_word_lead(word, sequence) != 0)
        return false;
    /* Only the slab of the pinned sample is sure to stay mapped. */
    if (ring_word_slab(word) == slab && locate(reader, word, &found))
        prefetch_lines(found.slot, 0, ring_word_lines(reader->previous));
    return true;
}

static inline void wake_writer(struct ring_reader *reader)
{
    atomic_thread_fence(memory_order_seq_cst); /* R3, with W3 */
    doorbell_answer(&reader->block->writer_sleeps, &reader->woken_at, reader->peer->doorbell);
}

static ridl_status take(struct lane_reader *lane, uint32_t hold, unsigned spins,
                        struct lane_sample *sample)
{
    struct ring_reader *reader = (struct ring_reader *)lane;
    struct found found = {0};
    bool has_backlog = false;
    for (;;) {
        /* Here rather than after the store, so that it falls before the wait, not after it. */
        if (!reader->cursor_fenced) {
            atomic_thread_fence(memory_order_seq_cst); /* R1, with W1 */
            reader->cursor_fenced = true;
        }
        enum sighting sighting =
            tail_of(reader) > reader->cursor ? NOT_YET : look(reader, spins, &found);
        /* Again: a reader that was paused in look may have seen a far later sample's 32 bits. */
        uint64_t tail = tail_of(reader);
        if (UNLIKELY(tail > reader->cursor)) {
            if (skip_to(reader, tail) != RIDL_OK)
                return RIDL_INVALID;
            continue;
        }
        if (sighting == JUST_PUBLISHED)
            break;
        if (sighting == NOT_YET)
            return RIDL_TIMEOUT;
        uint64_t one_too_many = reader->cursor + found.depth;
        ridl_status skipped = RIDL_TIMEOUT;
        if (UNLIKELY(sighting == LAPPED))
            skipped = skip_to_newest(reader, reader->capacity - 1, false);
        else if (!reader->demand.lossless &&
                 UNLIKELY(ring_word_lead(descriptor_of(reader, one_too_many), one_too_many) >= 0))
            skipped = skip_to_newest(reader, found.depth, !reader->demand.depth);
        if (skipped == RIDL_TIMEOUT) {
            has_backlog = prefetch_backlog(reader, found.slab);
            break;
        }
        if (skipped != RIDL_OK)
            return skipped;
    }

    *sample =
        (struct lane_sample){found.slot->sample, reader->cursor, reader->lost, found.slot->time};
    reader->lost = 0;
    if (spins)
        patience_after_sample(&reader->patience, sample->time, has_backlog);
    reader->previous = stamp_of(found.slot);
    atomic_store_explicit(&reader->block->holds[hold], reader->cursor, memory_order_relaxed);
    move_cursor(reader, reader->cursor + 1);
    if (reader->demand.lossless && reader->writer_sleeps)
        wake_writer(reader);
    return RIDL_OK;
}

static void release(struct lane_reader *lane, uint32_t hold)
{
    struct ring_reader *reader = (struct ring_reader *)lane;
    /* Releases the reads of the sample to reclaim.c's pin_of. */
    atomic_store_explicit(&reader->block->holds[hold], 0, memory_order_release);
}

static void arm(struct lane_reader *lane)
{
    struct ring_reader *reader = (struct ring_reader *)lane;
    atomic_fetch_add_explicit(&reader->block->reader_sleeps, 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst); /* R2, with W2 */
}

static uint64_t stop(struct lane_reader *lane)
{
    struct ring_reader *reader = (struct ring_reader *)lane;
    uint64_t head = atomic_load_explicit(&reader->ring->head, memory_order_relaxed);
    uint64_t missed = reader->lost + (head > reader->cursor ? head - reader->cursor : 0);
    reader->lost = 0;
    move_cursor(reader, RING_STOPPED);
    wake_writer(reader);
    return missed;
}

static void close_reader(struct lane_reader *lane)
{
    mapping_close((struct ring_reader *)lane);
    free(lane);
}

static const struct lane_reader_ops ops = {
    .take = take,
    .release = release,
    .arm = arm,
    .stop = stop,
    .receive = mapping_receive,
    .close = close_reader,
};

ridl_status ring_open_reader(const struct transport *transport, struct lane_peer *peer,
                             const struct lane_demand *demand, const struct lane_note *note,
                             struct packet_fds *fds, struct lane_reader **result)
{
    struct ring_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return fail_errno("cannot open a lane");
    reader->lane.ops = &ops;
    reader->peer = peer;
    reader->demand = *demand;
    reader->sources = *(const struct ring_sources *)transport->settings;
    ridl_status status = mapping_accept_offer(reader, note, fds);
    if (status != RIDL_OK) {
        close_reader(&reader->lane);
        return status;
    }
    *result = &reader->lane;
    return RIDL_OK;
}
