/* Turns a socket's bytes into a queue of whole samples, and keeps that to the reader's depth. It
 * trusts none of them, and makes no system call. For one thread at a time. */
#ifndef RIDL_TRANSPORT_SOCKET_INBOX_H
#define RIDL_TRANSPORT_SOCKET_INBOX_H

#include "transport/lane.h"
#include "transport/socket/wire.h"

#include <sys/uio.h>

enum {
    INBOX_STAGING = 16 << 10,
    INBOX_ORDERS = 32,
};

/* One sample, in memory of its own. */
struct parcel {
    struct frame_header header;
    unsigned char *sample;
    unsigned order; /* the whole takes 2 to this power */
    struct parcel *prev, *next;
};

struct inbox {
    bool lossless;
    uint64_t head;     /* the writer is known to have published all before it */
    uint64_t received; /* all before it have arrived, or never will */
    uint64_t awaited;  /* the head that a take is catching up with, or 0 */

    struct parcel *queue;
    uint32_t queued[INBOX_ORDERS]; /* by the order of their depth: each size has its own */
    uint16_t last_depth;
    bool depths_differ;

    struct parcel *arriving;
    size_t arrived;
    struct parcel *spares[INBOX_ORDERS];
    size_t spare_bytes;
    size_t staged; /* the start of a header */
    unsigned char staging[INBOX_STAGING];
};

void inbox_open(struct inbox *inbox, uint64_t first, bool lossless);
/* Frees all but the parcels that were taken and not recycled. */
void inbox_close(struct inbox *inbox);

/* Where the next bytes go, in order. The first part may be empty. */
void inbox_space(struct inbox *inbox, struct iovec parts[2]);
/* `count` bytes were put there. After a failure only inbox_recycle and inbox_close may follow. */
ridl_status inbox_fill(struct inbox *inbox, size_t count);

/* The oldest sample, or NULL. With `more_may_come`, none that is known to be past its depth is
 * given while newer ones are on their way. */
struct parcel *inbox_take(struct inbox *inbox, bool more_may_come);
/* NULL is ignored. */
void inbox_recycle(struct inbox *inbox, struct parcel *parcel);

#endif
