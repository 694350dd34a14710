/* Sends to several sockets in one system call, on io_uring; where that is denied, in one each.
 *
 * No send ever waits in the kernel. So the ring holds no socket between calls, which would delay a
 * hang-up. A ring can interrupt a thread that has used it, so a batch is for a thread of ours. */
#ifndef RIDL_TRANSPORT_SOCKET_BATCH_H
#define RIDL_TRANSPORT_SOCKET_BATCH_H

#include <stdbool.h>
#include <sys/socket.h>

enum {
    BATCH_SIZE = 64
};

struct send {
    int socket;
    struct msghdr message;
    /* With the bytes sent, or minus errno. */
    void (*done)(struct send *send, ssize_t result);
};

/* Begins as zeros. */
struct batch {
    struct io_uring *ring; /* opened with the first send */
    bool is_denied;
    unsigned count;
    struct send *sends[BATCH_SIZE];
};

/* By itself, from any thread. Gives the result instead of calling `done`. */
ssize_t send_now(const struct send *send);

/* Makes the sends, calls each `done`, and empties the batch. */
void batch_submit(struct batch *batch);
void batch_close(struct batch *batch);

#endif
