#include "transport/io/backend.h"
#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>

_Static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT, "poll's events are passed to epoll");

enum {
    BATCH = 64
};

struct epoll_loop {
    struct io_loop base;
    int fd;
    unsigned generation;
    int found, dispatched;
    struct epoll_event events[BATCH];
};

static ridl_status change(struct io_loop *base, int fd, uint32_t events)
{
    struct epoll_loop *loop = (struct epoll_loop *)base;
    struct epoll_event event = {.events = events, .data.fd = fd};
    if (!events) {
        epoll_ctl(loop->fd, EPOLL_CTL_DEL, fd, &event);
        return RIDL_OK;
    }
    if (epoll_ctl(loop->fd, base->slots[fd].events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event))
        return fail_errno("cannot watch a descriptor");
    return RIDL_OK;
}

/* Leaves the slots alone: other threads may be changing them. */
static void wait_for_events(struct io_loop *base, int64_t timeout)
{
    struct epoll_loop *loop = (struct epoll_loop *)base;
    int milliseconds = -1;
    if (timeout < RIDL_MS(INT_MAX))
        milliseconds = (int)((timeout + RIDL_MS(1) - 1) / RIDL_MS(1));
    loop->found = epoll_wait(loop->fd, loop->events, BATCH, milliseconds);
    loop->dispatched = 0;
}

static int next(struct io_loop *base)
{
    struct epoll_loop *loop = (struct epoll_loop *)base;
    return loop->dispatched < loop->found ? loop->events[loop->dispatched++].data.fd : -1;
}

static void close_loop(struct io_loop *base)
{
    struct epoll_loop *loop = (struct epoll_loop *)base;
    if (loop->generation == fork_generation)
        fd_close(&loop->fd);
}

ridl_status io_loop_open_epoll(struct io_loop **result)
{
    static const struct io_backend backend = {"epoll", change, wait_for_events, next, close_loop};
    struct epoll_loop *loop = calloc(1, sizeof *loop);
    if (!loop)
        return fail_errno("cannot make an event loop");
    loop->base.backend = &backend;
    loop->generation = fork_generation;
    fd_begin();
    loop->fd = fd_end(epoll_create1(EPOLL_CLOEXEC));
    if (loop->fd < 0) {
        free(loop);
        return fail_errno("cannot make an epoll descriptor");
    }
    *result = &loop->base;
    return RIDL_OK;
}
