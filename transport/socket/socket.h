/* A lane over a stream socket, for peers that share no memory. wire.h has the protocol.
 *
 *   sender.c    a tap on the writer's ring, which copies samples into the socket
 *   receiver.c  the lane's reader, which copies them out
 *   inbox.c     from bytes to a queue of samples; no system calls
 *   pump.c      the thread that carries on at both ends when a socket fills up
 *   batch.c     that thread's sends, on io_uring */
#ifndef RIDL_TRANSPORT_SOCKET_SOCKET_H
#define RIDL_TRANSPORT_SOCKET_SOCKET_H

#include "transport/lane.h"

#define SOCKET_FAMILY "socket"

/* `writer` is of the ring's family. */
ridl_status socket_admit(struct lane_writer *writer, const struct lane_peer *peer,
                         const struct lane_demand *demand, struct lane_seat **seat);

ridl_status socket_open_reader(const struct transport *transport, struct lane_peer *peer,
                               const struct lane_demand *demand, const struct lane_note *note,
                               struct packet_fds *fds, struct lane_reader **result);

#endif
