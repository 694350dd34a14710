/* Each watched descriptor has exactly one one-shot poll queued or in flight. Renewing it after
 * every completion makes the loop level-triggered, and costs no system call of its own. */
#include "transport/io/backend.h"

#include <liburing.h>
#include <stdlib.h>

enum {
    SUBMISSIONS = 256,
    COMPLETIONS = 4096,
    /* Linux 5.17. Older kernels may refuse submissions while completions overflow. */
    NEEDED_FEATURES = IORING_FEAT_NODROP | IORING_FEAT_EXT_ARG | IORING_FEAT_CQE_SKIP,
};

#define NO_POLL UINT64_MAX

struct uring_loop {
    struct io_loop base;
    struct io_uring ring;
    unsigned found;
};

static struct io_uring *ring_of(struct io_loop *base)
{
    return &((struct uring_loop *)base)->ring;
}

/* The generation tells a descriptor's present poll from those that were removed. */
static uint64_t poll_id(const struct io_loop *base, int fd)
{
    return (uint64_t)base->slots[fd].generation << 32 | (uint32_t)fd;
}

static struct io_uring_sqe *new_request(struct io_loop *base)
{
    struct io_uring_sqe *request;
    while (!(request = io_uring_get_sqe(ring_of(base))))
        io_uring_submit(ring_of(base));
    return request;
}

static void add_poll(struct io_loop *base, int fd, uint32_t events)
{
    struct io_uring_sqe *request = new_request(base);
    io_uring_prep_poll_add(request, fd, events);
    io_uring_sqe_set_data64(request, poll_id(base, fd));
}

static ridl_status change(struct io_loop *base, int fd, uint32_t events)
{
    if (base->slots[fd].events) {
        struct io_uring_sqe *request = new_request(base);
        io_uring_prep_poll_remove(request, poll_id(base, fd));
        io_uring_sqe_set_data64(request, NO_POLL);
        io_uring_sqe_set_flags(request, IOSQE_CQE_SKIP_SUCCESS);
        base->slots[fd].generation++;
    }
    if (events)
        add_poll(base, fd, events);
    else
        io_uring_submit(ring_of(base)); /* now, because a poll keeps its file open */
    return RIDL_OK;
}

static void wait_for_events(struct io_loop *base, int64_t timeout)
{
    struct uring_loop *loop = (struct uring_loop *)base;
    struct __kernel_timespec left = {timeout / RIDL_MS(1000), timeout % RIDL_MS(1000)};
    struct io_uring_cqe *completion;
    io_uring_submit_and_wait_timeout(&loop->ring, &completion, 1,
                                     timeout == RIDL_FOREVER ? NULL : &left, NULL);
    loop->found = io_uring_cq_ready(&loop->ring);
}

static int next(struct io_loop *base)
{
    struct uring_loop *loop = (struct uring_loop *)base;
    struct io_uring_cqe *completion;
    while (loop->found > 0 && io_uring_peek_cqe(&loop->ring, &completion) == 0) {
        uint64_t id = io_uring_cqe_get_data64(completion);
        io_uring_cqe_seen(&loop->ring, completion);
        loop->found--;
        int fd = (int)(uint32_t)id;
        if (id != NO_POLL && id == poll_id(base, fd)) {
            add_poll(base, fd, base->slots[fd].events);
            return fd;
        }
    }
    return -1;
}

static void close_loop(struct io_loop *base)
{
    /* The kernel tears a ring down in the background, and would keep the files open meanwhile. */
    for (size_t fd = 0; fd < base->slot_count; fd++)
        if (base->slots[fd].events)
            change(base, (int)fd, 0);
    io_uring_queue_exit(ring_of(base));
}

static bool open_ring(struct io_uring *ring)
{
    struct io_uring_params params = {.flags = IORING_SETUP_CQSIZE, .cq_entries = COMPLETIONS};
    if (io_uring_queue_init_params(SUBMISSIONS, ring, &params) != 0)
        return false;
    /* A sandbox may allow the set-up and deny the use. */
    if ((params.features & NEEDED_FEATURES) == NEEDED_FEATURES && io_uring_get_events(ring) >= 0)
        return true;
    io_uring_queue_exit(ring);
    return false;
}

ridl_status io_loop_open(struct io_loop **result)
{
    static const struct io_backend backend = {"io_uring", change, wait_for_events, next,
                                              close_loop};
    struct uring_loop *loop = calloc(1, sizeof *loop);
    if (!loop || !open_ring(&loop->ring)) {
        free(loop);
        return io_loop_open_epoll(result);
    }
    loop->base.backend = &backend;
    *result = &loop->base;
    return RIDL_OK;
}
