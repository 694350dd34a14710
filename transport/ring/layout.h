/* What a ring's writer and readers share. Every word has one writer, and there is no lock, so
 * either side may stop or die between any two instructions.
 *
 * Samples are numbered from 1, and lie in the slots of slabs. Readers map the ring and the slabs
 * read-only. Each has a block of its own to write in.
 *
 * Finding. The ring's descriptor for sample n says where it lies. So does sample n - 1, by a guess
 * that is nearly always right: a reader then polls the very lines that the sample is written to,
 * and gets it in one transfer instead of two.
 *
 * Holding. A reader's cursor is the sample that it wants next, and pins it, as its holds pin those
 * that it has taken.
 *   reader: store cursor;  FENCE R1;  load tail: below it, skip ahead
 *   writer: store tail;    FENCE W1;  load cursors and holds: reuse what is below tail and unpinned
 * One of the two sees the other's store, so no slot is both taken and reused.
 *
 * Waking a reader.
 *   reader: bump reader_sleeps;  FENCE R2;  look again, and sleep
 *   writer: store the sample;    FENCE W2;  load reader_sleeps: if it moved, ring
 *
 * Waking a writer that waits for a lossless reader.
 *   writer: bump writer_sleeps;  FENCE W3;  load the cursor again, and sleep
 *   reader: store cursor;        FENCE R3;  load writer_sleeps: if it moved, ring
 */
#ifndef RIDL_TRANSPORT_RING_LAYOUT_H
#define RIDL_TRANSPORT_RING_LAYOUT_H

#include "transport/lane.h"
#include "transport/os/cpu.h"

#include <stdatomic.h>
#include <sys/param.h>

enum {
    RING_VERSION = 1,
    RING_APART = 128, /* processors fetch cache lines in pairs */
    RING_MAX_SLABS = 1024,
    RING_MAX_SLAB_SLOTS = 1 << 14,
    RING_FEWEST_LINES = 2,
    RING_MOST_LINES = 5,
    RING_NO_SLAB = 0,
};

#define RING_STOPPED UINT64_MAX /* the cursor of a reader that takes no more */

/* One atomic word: the low 32 bits of a sequence number, a slab's id, and a slot in that slab.
 * Between those two, a stamp has how many cache lines its sample fills, up to RING_MOST_LINES. */
typedef uint64_t ring_word;

static inline uint32_t ring_place(uint16_t slab, uint32_t slot)
{
    return (uint32_t)slab << 16 | slot;
}

static inline ring_word ring_word_of(uint64_t sequence, uint32_t place)
{
    return sequence << 32 | place;
}

static inline uint16_t ring_word_slab(ring_word word)
{
    return (uint16_t)(word >> 16);
}

static inline uint16_t ring_word_slot(ring_word word)
{
    return word % RING_MAX_SLAB_SLOTS;
}

static inline ring_word ring_word_with_lines(ring_word word, size_t bytes)
{
    size_t lines = (bytes + CACHE_LINE - 1) / CACHE_LINE;
    lines = MIN(MAX(lines, RING_FEWEST_LINES), RING_MOST_LINES);
    return word + (lines - RING_FEWEST_LINES) * RING_MAX_SLAB_SLOTS;
}

static inline unsigned ring_word_lines(ring_word word)
{
    return (uint16_t)word / RING_MAX_SLAB_SLOTS + RING_FEWEST_LINES;
}

/* How far the word's sample is past `sequence`; negative if before it. */
static inline int32_t ring_word_lead(ring_word word, uint64_t sequence)
{
    return (int32_t)((uint32_t)(word >> 32) - (uint32_t)sequence);
}

struct ring_shared {
    _Alignas(RING_APART) _Atomic uint64_t head; /* the next sample's number */
    _Alignas(RING_APART) _Atomic uint64_t tail; /* samples below it are retired */
    _Alignas(RING_APART) _Atomic ring_word descriptors[];
};

struct ring_slot {
    _Atomic ring_word stamp; /* this sample's number, and the guessed place of the next */
    int64_t time;
    unsigned char sample[];
};

struct ring_block {
    _Alignas(RING_APART) _Atomic uint32_t writer_sleeps;
    _Alignas(RING_APART) _Atomic uint32_t reader_sleeps;
    _Alignas(RING_APART) _Atomic uint64_t cursor; /* the writer sets the first */
    _Atomic uint64_t holds[];                     /* sequence numbers; 0: unused */
};

static inline size_t ring_shared_size(uint32_t capacity)
{
    return sizeof(struct ring_shared) + capacity * sizeof(ring_word);
}

static inline size_t ring_block_size(uint32_t max_holds)
{
    return sizeof(struct ring_block) + max_holds * sizeof(uint64_t);
}

enum ring_note_kind {
    RING_NOTE_OFFER = 1, /* the ring, with descriptors: the region, its lease if any, the block */
    RING_NOTE_SLAB,      /* what is now at an index, with the region and its lease if any */
    RING_NOTE_RESEND,    /* from a reader that lacks a slab: its socket had been full */
    RING_NOTE_DIVISION,  /* the slots and the new id of a slab that had none */
};

struct ring_note {
    uint32_t version;
    uint32_t source;
    uint64_t offset;
    uint64_t length;
    /* offer */
    uint32_t capacity; /* descriptors; a power of two */
    uint32_t writer_sleeps;
    /* slab */
    uint16_t index; /* id % RING_MAX_SLABS */
    uint16_t id;    /* RING_NO_SLAB: the one at this index is gone */
    uint32_t slot_size;
    uint32_t slot_count; /* 0: it is blank */
    uint32_t depth;      /* for its samples, unless the reader has its own */
};

_Static_assert(sizeof(struct ring_shared) == 256 && sizeof(struct ring_block) == 384 &&
                   sizeof(struct ring_note) == 48,
               "a new layout needs a new RING_VERSION");
_Static_assert(sizeof(struct ring_slot) == LANE_SAMPLE_OFFSET, "lane.h promises this");
_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "a lock in shared memory could die with its holder");

#endif
