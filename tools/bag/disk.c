#include "tools/bag/disk.h"

#include <liburing.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum request {
    WRITE,
    WRITEBACK
};

struct io_uring *disk_open(void)
{
    struct io_uring *ring = malloc(sizeof *ring);
    if (ring && io_uring_queue_init(64, ring, 0) < 0) {
        free(ring);
        return NULL;
    }
    /* A filter may allow a ring, and deny its use. */
    if (ring && io_uring_enter((unsigned)ring->ring_fd, 0, 0, 0, NULL) < 0) {
        disk_close(ring);
        return NULL;
    }
    return ring;
}

void disk_close(struct io_uring *ring)
{
    if (ring)
        io_uring_queue_exit(ring);
    free(ring);
}

void disk_start_writeback(struct io_uring *ring, int fd, uint64_t offset, unsigned length)
{
    if (!ring) {
        sync_file_range(fd, (off_t)offset, length, SYNC_FILE_RANGE_WRITE);
        return;
    }
    struct io_uring_sqe *request = io_uring_get_sqe(ring);
    io_uring_prep_sync_file_range(request, fd, length, offset, SYNC_FILE_RANGE_WRITE);
    io_uring_sqe_set_data64(request, WRITEBACK);
    io_uring_submit(ring);
}

/* One write at a time, so that a file that is cut short has no hole. */
static ssize_t write_on_ring(struct io_uring *ring, int fd, uint64_t offset,
                             const struct iovec *parts, int count)
{
    struct io_uring_sqe *request = io_uring_get_sqe(ring);
    io_uring_prep_writev(request, fd, parts, (unsigned)count, offset);
    io_uring_sqe_set_data64(request, WRITE);
    for (;;) {
        struct io_uring_cqe *completion;
        int result = io_uring_submit_and_wait(ring, 1);
        bool is_over = result < 0 && result != -EINTR;
        while (!is_over && io_uring_peek_cqe(ring, &completion) == 0) {
            is_over = io_uring_cqe_get_data64(completion) == WRITE;
            result = completion->res;
            io_uring_cqe_seen(ring, completion);
        }
        if (is_over) {
            errno = result < 0 ? -result : 0;
            return result < 0 ? -1 : result;
        }
    }
}

bool disk_write(struct io_uring *ring, int fd, uint64_t offset, struct iovec *parts, int count)
{
    for (size_t written = 0;; offset += written) {
        for (; count > 0 && written >= parts->iov_len; parts++, count--)
            written -= parts->iov_len;
        if (count == 0)
            return true;
        *parts = (struct iovec){(char *)parts->iov_base + written, parts->iov_len - written};
        ssize_t result = ring ? write_on_ring(ring, fd, offset, parts, count)
                              : pwritev(fd, parts, count, (off_t)offset);
        if (result == 0)
            errno = ENOSPC;
        if (result <= 0 && errno != EINTR)
            return false;
        written = result > 0 ? (size_t)result : 0;
    }
}
