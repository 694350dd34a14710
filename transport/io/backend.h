/* What a back end of loop.h provides. It reports descriptors, never watches, so that a report
 * which outlives its watch is harmless. */
#ifndef RIDL_TRANSPORT_IO_BACKEND_H
#define RIDL_TRANSPORT_IO_BACKEND_H

#include "transport/io/loop.h"

#include <stddef.h>

struct io_slot {
    struct io_watch *watch; /* NULL: this descriptor is not watched */
    uint32_t events;        /* POLLIN, and perhaps POLLOUT */
    uint32_t generation;    /* the back end's own */
};

struct io_backend {
    const char *name;
    /* `events` differs from the slot's, which is 0 for a new watch. 0 ends the watch. */
    ridl_status (*change)(struct io_loop *loop, int fd, uint32_t events);
    /* The timeout is at least 0, or RIDL_FOREVER. */
    void (*wait)(struct io_loop *loop, int64_t timeout);
    /* The next descriptor that the last wait found, or -1. */
    int (*next)(struct io_loop *loop);
    void (*close)(struct io_loop *loop);
};

/* The first member of a back end's own heap block, which io_loop_close frees. */
struct io_loop {
    const struct io_backend *backend;
    struct io_slot *slots; /* indexed by descriptor */
    size_t slot_count;
};

#endif
