/* One end of a node's connection to its broker. Sending never blocks: what a paused peer has no
 * room for is queued. For the thread of its loop, or under that loop's lock. */
#ifndef RIDL_RUNTIME_PROTOCOL_CONNECTION_H
#define RIDL_RUNTIME_PROTOCOL_CONNECTION_H

#include "runtime/protocol/message.h"
#include "transport/io/loop.h"

struct connection {
    struct io_watch watch; /* its fd is -1 while closed */
    struct io_loop *loop;
    struct queued *queue;
    size_t queue_length;
};

/* Takes the socket, even on failure. `ready` should call connection_flush and then receive. */
ridl_status connection_open(struct connection *connection, struct io_loop *loop, int socket,
                            void (*ready)(struct io_watch *watch));
void connection_close(struct connection *connection);

/* Fills in the version. `fds` may be NULL, and stays the caller's. A peer that has hung up is not
 * a failure here: receiving reports it. */
ridl_status connection_send(struct connection *connection, struct broker_message *message,
                            const struct packet_fds *fds);
void connection_flush(struct connection *connection);

/* As packet_receive, and checks the message. */
ridl_status connection_receive(struct connection *connection, struct broker_message *message,
                               struct packet_fds *fds);

#endif
