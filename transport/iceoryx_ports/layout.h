/* What the two ends of a lane over iceoryx's ports share.
 *
 * Each sample is one chunk, and samples are numbered from 1, so a gap is an exact loss. iceoryx is
 * never asked to wait: a block for each link has the cursor that holds the writer back for a
 * lossless reader, and the counters for waking, which work as in ring/layout.h.
 *
 * Only the reader's process can make its port, and it may be slow or paused. Until it has, the
 * writer leaves it copies in a file.
 *
 * A queue's capacity is fixed before any sample's size is known. So where nobody chose a depth, the
 * reader skips the large samples that are past theirs, and the writer asks an idle one to. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_LAYOUT_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_LAYOUT_H

#include "transport/iceoryx_ports/ports.h"

#include <stdatomic.h>

enum {
    PORTS_VERSION = 1,
    PORTS_APART = 128, /* processors fetch cache lines in pairs */
    PORTS_PAYLOAD_ALIGNMENT = 64,
    PORTS_NAME_SIZE = 101,
    /* Where nobody chose a depth, this many large samples may wait. */
    PORTS_LARGEST_SMALL = 8192,
    PORTS_LARGE_DEPTH = 8,
    /* Until a reader has heard of its writer's end, a successor's samples land in its queue. */
    PORTS_SHARED_LOSSLESS_DEPTH = PORTS_MAX_DEPTH / 2,
    PORTS_COPY_PLACES = 2 * PORTS_MAX_DEPTH,
};

/* A chunk's user header. */
struct ports_header {
    uint64_t writer;       /* a provider's successor has the same service name */
    uint64_t large_number; /* its place among the lane's large samples, from 1; 0: it is small */
    uint32_t size;         /* of the part of the payload that was filled */
};

struct ports_payload {
    uint64_t sequence;
    int64_t time;
    unsigned char sample[];
};

struct ports_copy {
    _Atomic uint64_t offset, size; /* of a payload; size 0: it could not be written */
    _Atomic uint64_t large_number;
};

struct ports_block {
    /* The writer's. */
    _Alignas(PORTS_APART) _Atomic uint64_t head; /* the next sample's number */
    _Atomic uint64_t large_sent;
    _Alignas(PORTS_APART) _Atomic uint32_t writer_sleeps;
    _Atomic uint64_t copies_first, copies_end;
    /* The reader's; the writer sets the first cursor and large_passed. */
    _Alignas(PORTS_APART) _Atomic uint32_t reader_sleeps;
    _Atomic uint32_t is_subscribed;
    _Atomic uint32_t is_stopped;
    _Alignas(PORTS_APART) _Atomic uint64_t cursor; /* the sample that it wants next */
    _Atomic uint64_t large_passed;
    /* The writer's, by sequence. */
    _Alignas(PORTS_APART) struct ports_copy copies[PORTS_COPY_PLACES];
};

enum ports_note_kind {
    PORTS_NOTE_OFFER = 1, /* with descriptors: the block, and the file of copies */
    PORTS_NOTE_TRIM,      /* with a uint64_t: skip the large samples up to this number */
};

/* iceoryx's three parts of a service's name. */
struct ports_name {
    char service[PORTS_NAME_SIZE];
    char instance[64];
    char event[19];
};

struct ports_offer {
    uint32_t version;
    uint32_t depth;
    uint32_t history;
    uint16_t large_depth; /* 0: the same */
    uint16_t has_successors;
    uint64_t writer;
    struct ports_name name;
};

_Static_assert(sizeof(struct ports_block) == 12800 && sizeof(struct ports_offer) == 208,
               "a new layout needs a new PORTS_VERSION");
_Static_assert(sizeof(struct ports_offer) <= LANE_NOTE_BODY, "an offer is one note");
_Static_assert(sizeof(struct ports_payload) == LANE_SAMPLE_OFFSET, "lane.h promises this");

#endif
