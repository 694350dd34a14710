/* What the two ends of a socket lane say. The writer's one note passes three descriptors:
 *
 *   socket  frames, from the writer: a header, then the sample. It rings the reader's doorbell
 *           after each send. A gap in the sequence numbers is a loss.
 *   head    an eventfd that the writer adds to when it has samples that the socket has no room
 *           for. The sum is then the number of its next sample. So the reader knows to empty the
 *           socket, what is out of date, and what it missed if the writer dies.
 *   cursor  an eventfd that a lossless reader adds to as it takes samples. The sum is how far it
 *           has come from the first.
 *
 * Counters, unlike messages, are never full and need not be read in time. */
#ifndef RIDL_TRANSPORT_SOCKET_WIRE_H
#define RIDL_TRANSPORT_SOCKET_WIRE_H

#include <stdint.h>

enum {
    WIRE_VERSION = 1,
    WIRE_NOTE_OFFER = 1,
    WIRE_PAGE = 4096,
};

enum offer_fd {
    OFFER_SOCKET,
    OFFER_HEAD,
    OFFER_CURSOR,
    OFFER_FD_COUNT
};

/* Past any sequence number. A reader that takes no more adds it to its cursor. */
#define WIRE_END (UINT64_C(1) << 62)

struct wire_offer {
    uint64_t version;
    uint64_t first; /* sequence number */
};

struct frame_header {
    uint64_t sequence;
    int64_t time;
    uint32_t size;
    uint16_t depth;
    uint16_t page_offset; /* the sample's address modulo WIRE_PAGE, to keep bulk data aligned */
};

_Static_assert(sizeof(struct wire_offer) == 16 && sizeof(struct frame_header) == 24,
               "a new layout needs a new WIRE_VERSION");

#endif
