/* A small readiness loop, level-triggered, on io_uring or epoll. */
#ifndef RIDL_TRANSPORT_IO_LOOP_H
#define RIDL_TRANSPORT_IO_LOOP_H

#include <ridl/status.h>

#include <stdbool.h>
#include <stddef.h>

/* From a watch, or any other member, to what it is part of. */
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

struct io_loop;

/* The caller owns it, and keeps it in place while it is watched. */
struct io_watch {
    int fd;
    bool wants_write;
    /* Readable, hung up, or (with wants_write) writable; may be spurious. It may watch, unwatch
     * and free any watch, this one too. */
    void (*ready)(struct io_watch *watch);
};

/* On io_uring, or on epoll where that is denied. For one thread. */
ridl_status io_loop_open(struct io_loop **result);

/* Always on epoll, which holds no reference to a watched socket, so a dying process hangs up at
 * once. One thread may be in io_loop_wait while others, under one lock, make the other calls. Its
 * descriptor is recorded in fd.h. */
ridl_status io_loop_open_epoll(struct io_loop **result);

void io_loop_close(struct io_loop *loop);

/* "io_uring" or "epoll" */
const char *io_loop_backend(const struct io_loop *loop);

/* Starts watching, or applies a changed wants_write. */
ridl_status io_loop_watch(struct io_loop *loop, struct io_watch *watch);

/* After this `ready` is not called, and closing the descriptor hangs it up. A watch that is not
 * being watched is ignored. */
void io_loop_unwatch(struct io_loop *loop, struct io_watch *watch);

/* Sleeps until something is ready or the deadline (see clock.h) has passed. */
void io_loop_wait(struct io_loop *loop, int64_t deadline);

/* Calls `ready` for what the last wait found. */
void io_loop_dispatch(struct io_loop *loop);

#endif
