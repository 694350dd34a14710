/* Whole writes: through io_uring, or where that is denied, with pwritev. */
#ifndef RIDL_TOOLS_BAG_DISK_H
#define RIDL_TOOLS_BAG_DISK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

struct io_uring;

/* NULL if there is none to be had, which the other calls accept. */
struct io_uring *disk_open(void);
void disk_close(struct io_uring *ring);

/* Blocks until all is written, and uses up `parts`. A failure sets errno. */
bool disk_write(struct io_uring *ring, int fd, uint64_t offset, struct iovec *parts, int count);

/* Asks the kernel to move written bytes to the disk. With a ring, that runs beside later writes. */
void disk_start_writeback(struct io_uring *ring, int fd, uint64_t offset, unsigned length);

#endif
