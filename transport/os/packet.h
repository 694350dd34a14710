/* Whole messages, with descriptors, over SOCK_SEQPACKET Unix sockets. Nothing here blocks or
 * raises SIGPIPE. */
#ifndef RIDL_TRANSPORT_OS_PACKET_H
#define RIDL_TRANSPORT_OS_PACKET_H

#include <ridl/status.h>

#include <stddef.h>

enum {
    PACKET_MAX_FDS = 4
};

struct packet_fds {
    size_t count;
    int fd[PACKET_MAX_FDS];
};

/* `fds` may be NULL, and stays the caller's. RIDL_FULL: try again when the socket is writable.
 * RIDL_PEER_LOST: hung up. */
ridl_status packet_send(int socket, const void *data, size_t size, const struct packet_fds *fds);

/* Receives a packet of exactly `size` bytes. The caller owns `fds` (see fd.h), which is empty
 * after a failure. RIDL_TIMEOUT: none is waiting. RIDL_PEER_LOST: hung up, and all that the peer
 * sent has been read. RIDL_INVALID: another size. RIDL_SYSTEM: its descriptors did not fit. */
ridl_status packet_receive(int socket, void *data, size_t size, struct packet_fds *fds);

/* Moves one descriptor out; -1 if there is none at `index`. */
int packet_fds_take(struct packet_fds *fds, size_t index);

/* Closes those not taken. */
void packet_fds_close(struct packet_fds *fds);

#endif
