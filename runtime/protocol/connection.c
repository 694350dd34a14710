#include "runtime/protocol/connection.h"

#include "transport/os/fd.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <utlist.h>

struct queued {
    struct broker_message message;
    struct packet_fds fds;
    struct queued *prev, *next;
};

ridl_status connection_open(struct connection *connection, struct io_loop *loop, int socket,
                            void (*ready)(struct io_watch *watch))
{
    *connection = (struct connection){.watch = {.fd = socket, .ready = ready}, .loop = loop};
    ridl_status status = io_loop_watch(loop, &connection->watch);
    if (status != RIDL_OK)
        fd_close(&connection->watch.fd);
    return status;
}

static void dequeue(struct connection *connection)
{
    struct queued *first = connection->queue;
    DL_DELETE(connection->queue, first);
    connection->queue_length--;
    packet_fds_close(&first->fds);
    free(first);
}

void connection_close(struct connection *connection)
{
    if (connection->watch.fd < 0)
        return;
    io_loop_unwatch(connection->loop, &connection->watch);
    fd_close(&connection->watch.fd);
    while (connection->queue)
        dequeue(connection);
}

static ridl_status want_write(struct connection *connection, bool wanted)
{
    if (connection->watch.wants_write == wanted)
        return RIDL_OK;
    connection->watch.wants_write = wanted;
    return io_loop_watch(connection->loop, &connection->watch);
}

static ridl_status enqueue(struct connection *connection, const struct broker_message *message,
                           const struct packet_fds *fds)
{
    struct queued *queued = calloc(1, sizeof *queued);
    bool whole = queued;
    for (size_t i = 0; whole && fds && i < fds->count; i++)
        whole = (queued->fds.fd[queued->fds.count++] = fd_duplicate(fds->fd[i])) >= 0;
    if (!whole) {
        ridl_status status = fail_errno("cannot queue a broker message");
        if (queued)
            packet_fds_close(&queued->fds);
        free(queued);
        return status;
    }
    queued->message = *message;
    DL_APPEND(connection->queue, queued);
    connection->queue_length++;
    return want_write(connection, true);
}

ridl_status connection_send(struct connection *connection, struct broker_message *message,
                            const struct packet_fds *fds)
{
    message->version = PROTOCOL_VERSION;
    ridl_status status = connection->queue
                             ? RIDL_FULL
                             : packet_send(connection->watch.fd, message, sizeof *message, fds);
    if (status == RIDL_FULL)
        return enqueue(connection, message, fds);
    return status == RIDL_PEER_LOST ? RIDL_OK : status;
}

void connection_flush(struct connection *connection)
{
    struct queued *first;
    while ((first = connection->queue)) {
        ridl_status status =
            packet_send(connection->watch.fd, &first->message, sizeof first->message, &first->fds);
        if (status == RIDL_FULL)
            break;
        /* Nobody is left to tell that it was lost. After a hang-up the node starts afresh. */
        if (status != RIDL_OK && status != RIDL_PEER_LOST)
            shutdown(connection->watch.fd, SHUT_RDWR);
        dequeue(connection);
    }
    want_write(connection, first != NULL);
}

ridl_status connection_receive(struct connection *connection, struct broker_message *message,
                               struct packet_fds *fds)
{
    ridl_status status = packet_receive(connection->watch.fd, message, sizeof *message, fds);
    if (status == RIDL_OK && (status = message_check(message)) != RIDL_OK)
        packet_fds_close(fds);
    return status;
}
