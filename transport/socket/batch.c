#include "transport/socket/batch.h"

#include "transport/os/fd.h"

#include <errno.h>
#include <liburing.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_JOINED = 1024,
    SEND_FLAGS = MSG_DONTWAIT | MSG_NOSIGNAL,
    /* Linux 5.17, as for the broker's loop. */
    NEEDED_FEATURES = IORING_FEAT_CQE_SKIP,
};

/* The kernel takes longer to read a list of parts than it takes to join a few short ones. */
static ssize_t send_parts(int socket, const struct msghdr *message)
{
    char joined[LONGEST_JOINED];
    size_t size = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++) {
        const struct iovec *part = &message->msg_iov[i];
        if (part->iov_len > sizeof joined - size)
            return sendmsg(socket, message, SEND_FLAGS);
        memcpy(joined + size, part->iov_base, part->iov_len);
        size += part->iov_len;
    }
    return send(socket, joined, size, SEND_FLAGS);
}

ssize_t send_now(const struct send *send)
{
    ssize_t sent = send_parts(send->socket, &send->message);
    return sent < 0 ? -errno : sent;
}

void batch_close(struct batch *batch)
{
    if (!batch->ring)
        return;
    fd_close(&batch->ring->ring_fd);
    io_uring_queue_exit(batch->ring);
    free(batch->ring);
    batch->ring = NULL;
}

static bool open_ring(struct batch *batch)
{
    struct io_uring *ring = malloc(sizeof *ring);
    fd_begin();
    if (!ring || io_uring_queue_init(BATCH_SIZE, ring, 0) != 0) {
        fd_end(-1);
        free(ring);
        return false;
    }
    io_uring_ring_dontfork(ring);
    ring->enter_ring_fd = ring->ring_fd = fd_end(ring->ring_fd);
    batch->ring = ring;
    return ring->features & NEEDED_FEATURES;
}

/* Gives how many of the first sends it made. */
static unsigned submit_to_ring(struct batch *batch)
{
    for (unsigned i = 0; i < batch->count; i++) {
        struct io_uring_sqe *request = io_uring_get_sqe(batch->ring);
        io_uring_prep_sendmsg(request, batch->sends[i]->socket, &batch->sends[i]->message,
                              SEND_FLAGS);
        io_uring_sqe_set_data(request, batch->sends[i]);
    }
    int submitted = io_uring_submit(batch->ring);
    for (int i = 0; i < submitted; i++) {
        struct io_uring_cqe *completion;
        while (io_uring_wait_cqe(batch->ring, &completion) != 0)
            continue;
        struct send *send = io_uring_cqe_get_data(completion);
        ssize_t result = completion->res;
        io_uring_cqe_seen(batch->ring, completion);
        send->done(send, result);
    }
    return submitted > 0 ? (unsigned)submitted : 0;
}

void batch_submit(struct batch *batch)
{
    if (batch->count == 0)
        return;
    unsigned made = 0;
    if (!batch->is_denied && (batch->ring || open_ring(batch)))
        made = submit_to_ring(batch);
    /* A sandbox may allow the set-up and deny the use. */
    if (made < batch->count) {
        batch->is_denied = true;
        batch_close(batch);
    }
    for (; made < batch->count; made++)
        batch->sends[made]->done(batch->sends[made], send_now(batch->sends[made]));
    batch->count = 0;
}
