#include "transport/io/backend.h"
#include "transport/os/clock.h"
#include "transport/os/error.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

void io_loop_close(struct io_loop *loop)
{
    if (!loop)
        return;
    loop->backend->close(loop);
    free(loop->slots);
    free(loop);
}

const char *io_loop_backend(const struct io_loop *loop)
{
    return loop->backend->name;
}

ridl_status io_loop_watch(struct io_loop *loop, struct io_watch *watch)
{
    if (watch->fd < 0)
        return fail(RIDL_INVALID, "cannot watch a closed descriptor");
    if ((size_t)watch->fd >= loop->slot_count) {
        size_t count = 2 * (size_t)watch->fd + 16;
        struct io_slot *slots = realloc(loop->slots, count * sizeof *slots);
        if (!slots)
            return fail_errno("cannot watch a descriptor");
        memset(slots + loop->slot_count, 0, (count - loop->slot_count) * sizeof *slots);
        loop->slots = slots;
        loop->slot_count = count;
    }
    struct io_slot *slot = &loop->slots[watch->fd];
    uint32_t events = watch->wants_write ? POLLIN | POLLOUT : POLLIN;
    if (events != slot->events) {
        ridl_status status = loop->backend->change(loop, watch->fd, events);
        if (status != RIDL_OK)
            return status;
    }
    slot->watch = watch;
    slot->events = events;
    return RIDL_OK;
}

void io_loop_unwatch(struct io_loop *loop, struct io_watch *watch)
{
    if ((size_t)watch->fd >= loop->slot_count || loop->slots[watch->fd].watch != watch)
        return;
    loop->backend->change(loop, watch->fd, 0);
    loop->slots[watch->fd].watch = NULL;
    loop->slots[watch->fd].events = 0;
}

void io_loop_wait(struct io_loop *loop, int64_t deadline)
{
    int64_t timeout = RIDL_FOREVER;
    if (deadline != RIDL_FOREVER) {
        int64_t now = clock_now();
        timeout = deadline > now ? deadline - now : 0;
    }
    loop->backend->wait(loop, timeout);
}

void io_loop_dispatch(struct io_loop *loop)
{
    for (int fd; (fd = loop->backend->next(loop)) >= 0;) {
        struct io_watch *watch = loop->slots[fd].watch;
        if (watch)
            watch->ready(watch);
    }
}
