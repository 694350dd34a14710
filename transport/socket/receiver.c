/* The taking thread reads the socket itself. The pump does so too, but only while the writer has
 * samples that found no room: so a reader that is busy elsewhere still gets large ones whole. */
#include "transport/os/clock.h"
#include "transport/os/cpu.h"
#include "transport/os/doorbell.h"
#include "transport/socket/inbox.h"
#include "transport/socket/pump.h"
#include "transport/socket/socket.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#define LONGEST_CATCH_UP RIDL_MS(250)
#define CATCH_UP_PAUSE RIDL_MS(1) /* the pump may take the bytes that would end a sleep */

enum {
    /* More than a socket holds. Past it the writer is refilling it as fast as it is read. */
    MOST_BYTES_IN_TAKE = 8 << 20,
    MOST_BYTES_IN_ROUND = 256 << 10,
};

struct receiver {
    struct lane_reader lane;
    struct lane_peer *peer;
    struct pump_watch socket;
    struct pump_watch head; /* wire.h has this and the next */
    int cursor_counter;
    uint64_t cursor; /* the user thread's */

    pthread_mutex_t lock;
    bool has_ended; /* no more can come */
    bool is_pumped;
    uint64_t head_told;
    ridl_status failure;
    char reason[ERROR_TEXT_SIZE];
    struct inbox inbox;

    uint32_t max_holds;
    struct parcel *holds[]; /* each stays until its number is used again */
};

/* The pump's failures too are reported by a take. */
static void end(struct receiver *receiver, ridl_status failure)
{
    receiver->has_ended = true;
    receiver->failure = failure;
    if (failure != RIDL_OK) {
        snprintf(receiver->reason, sizeof receiver->reason, "%s", ridl_last_error());
        doorbell_ring(receiver->peer->own_doorbell);
    }
}

/* Gives the number of bytes, or 0 if the socket is now empty. */
static size_t read_once(struct receiver *receiver)
{
    if (receiver->has_ended)
        return 0;
    struct iovec parts[2];
    inbox_space(&receiver->inbox, parts);
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    ssize_t count = parts[0].iov_len ? recvmsg(receiver->socket.fd, &message, MSG_DONTWAIT)
                                     : recv(receiver->socket.fd, parts[1].iov_base,
                                            parts[1].iov_len, MSG_DONTWAIT);
    if (count > 0) {
        ridl_status status = inbox_fill(&receiver->inbox, (size_t)count);
        if (status != RIDL_OK)
            end(receiver, status);
        return (size_t)count == parts[0].iov_len + parts[1].iov_len ? (size_t)count : 0;
    }
    if (count == 0 || errno == ECONNRESET)
        end(receiver, RIDL_OK);
    else if (errno != EAGAIN && errno != EINTR)
        end(receiver, fail_errno("cannot read a lane's socket"));
    return 0;
}

/* Until the socket is empty, or `most` bytes are read and there is a sample. */
static void read_socket(struct receiver *receiver, size_t most)
{
    size_t total = 0, count;
    while ((count = read_once(receiver)) && ((total += count) < most || !receiver->inbox.queue))
        continue;
}

static void read_head(struct receiver *receiver)
{
    eventfd_t more;
    if (eventfd_read(receiver->head.fd, &more) == 0)
        receiver->head_told = MIN(receiver->head_told + MIN(more, WIRE_END), WIRE_END);
    struct inbox *inbox = &receiver->inbox;
    inbox->head = MAX(inbox->head, receiver->head_told);
    if (inbox->received < receiver->head_told && !receiver->is_pumped && !receiver->has_ended) {
        receiver->is_pumped = true;
        pump_arm(&receiver->socket);
    }
}

/* The head is not watched meanwhile, since it may move with every sample. */
static void pump_on(struct receiver *receiver, bool socket_is_ready)
{
    pthread_mutex_lock(&receiver->lock);
    if (socket_is_ready) {
        receiver->is_pumped = false;
        read_socket(receiver, MOST_BYTES_IN_ROUND);
    }
    read_head(receiver);
    if (!receiver->is_pumped && !receiver->has_ended)
        pump_arm(&receiver->head);
    pthread_mutex_unlock(&receiver->lock);
}

static struct send *socket_has_bytes(struct pump_watch *watch)
{
    pump_on(CONTAINER_OF(watch, struct receiver, socket), true);
    return NULL;
}

static struct send *head_has_moved(struct pump_watch *watch)
{
    pump_on(CONTAINER_OF(watch, struct receiver, head), false);
    return NULL;
}

static struct parcel *next_parcel(struct receiver *receiver)
{
    struct inbox *inbox = &receiver->inbox;
    if (!inbox->lossless) {
        read_socket(receiver, MOST_BYTES_IN_TAKE);
        if (inbox->queue)
            read_head(receiver);
        if (inbox->queue && inbox->received < inbox->head)
            read_once(receiver); /* to see whether the writer has gone */
    } else if (!inbox->queue) {
        read_socket(receiver, 0);
    }
    return inbox_take(inbox, !receiver->has_ended);
}

static ridl_status take(struct lane_reader *lane, uint32_t hold, unsigned spins,
                        struct lane_sample *sample)
{
    (void)spins; /* one system call is as long as many */
    struct receiver *receiver = (struct receiver *)lane;
    pthread_mutex_lock(&receiver->lock);
    inbox_recycle(&receiver->inbox, receiver->holds[hold]);
    const struct parcel *parcel = receiver->holds[hold] = next_parcel(receiver);
    ridl_status failure = receiver->failure;
    pthread_mutex_unlock(&receiver->lock);
    if (!parcel)
        return failure == RIDL_OK ? RIDL_TIMEOUT : fail(failure, "%s", receiver->reason);

    const struct frame_header *header = &parcel->header;
    ridl_status status = receiver->peer->verify(receiver->peer, parcel->sample, header->size);
    if (status != RIDL_OK) {
        pthread_mutex_lock(&receiver->lock);
        end(receiver, status);
        pthread_mutex_unlock(&receiver->lock);
        return status;
    }
    uint64_t lost = header->sequence - receiver->cursor;
    *sample = (struct lane_sample){parcel->sample, header->sequence, lost, header->time};
    receiver->cursor = header->sequence + 1;
    if (receiver->inbox.lossless)
        eventfd_write(receiver->cursor_counter, lost + 1);
    return RIDL_OK;
}

static void release(struct lane_reader *lane, uint32_t hold)
{
    (void)lane, (void)hold;
}

/* The writer cannot see whether its reader sleeps, so it always rings. */
static void arm(struct lane_reader *lane)
{
    (void)lane;
}

static void catch_up(struct lane_reader *lane)
{
    struct receiver *receiver = (struct receiver *)lane;
    int64_t deadline = deadline_after(LONGEST_CATCH_UP);
    pthread_mutex_lock(&receiver->lock);
    read_head(receiver);
    for (uint64_t head = receiver->inbox.head;
         receiver->inbox.received < head && !receiver->has_ended && clock_now() < deadline;) {
        pthread_mutex_unlock(&receiver->lock);
        fd_wait(receiver->socket.fd, deadline_after(CATCH_UP_PAUSE));
        pthread_mutex_lock(&receiver->lock);
        read_socket(receiver, MOST_BYTES_IN_TAKE);
    }
    pthread_mutex_unlock(&receiver->lock);
}

static uint64_t stop(struct lane_reader *lane)
{
    struct receiver *receiver = (struct receiver *)lane;
    if (receiver->cursor == WIRE_END)
        return 0;
    shutdown(receiver->socket.fd, SHUT_RDWR);
    eventfd_write(receiver->cursor_counter, WIRE_END);
    pthread_mutex_lock(&receiver->lock);
    read_socket(receiver, MOST_BYTES_IN_TAKE); /* only to count what is there */
    receiver->has_ended = true;
    read_head(receiver);
    uint64_t missed = receiver->inbox.head - receiver->cursor;
    pthread_mutex_unlock(&receiver->lock);
    receiver->cursor = WIRE_END;
    return missed;
}

static ridl_status receive(struct lane_reader *lane, const struct lane_note *note,
                           struct packet_fds *fds)
{
    (void)lane, (void)note, (void)fds;
    return fail(RIDL_INVALID, "the writer sent a note out of turn");
}

static void close_receiver(struct lane_reader *lane)
{
    struct receiver *receiver = (struct receiver *)lane;
    pump_remove(&receiver->socket);
    pump_remove(&receiver->head);
    fd_close(&receiver->socket.fd);
    fd_close(&receiver->head.fd);
    fd_close(&receiver->cursor_counter);
    for (uint32_t hold = 0; hold < receiver->max_holds; hold++)
        free(receiver->holds[hold]);
    inbox_close(&receiver->inbox);
    pthread_mutex_destroy(&receiver->lock);
    free(receiver);
}

ridl_status socket_open_reader(const struct transport *transport, struct lane_peer *peer,
                               const struct lane_demand *demand, const struct lane_note *note,
                               struct packet_fds *fds, struct lane_reader **result)
{
    static const struct lane_reader_ops ops = {.take = take,
                                               .release = release,
                                               .arm = arm,
                                               .catch_up = catch_up,
                                               .stop = stop,
                                               .receive = receive,
                                               .close = close_receiver};
    struct wire_offer offer;
    memcpy(&offer, note->body, sizeof offer);
    if (offer.version != WIRE_VERSION)
        return fail(RIDL_MISMATCH, "the other end has another version of the socket transport");
    if (note->kind != WIRE_NOTE_OFFER || fds->count != OFFER_FD_COUNT || offer.first >= WIRE_END)
        return fail(RIDL_INVALID, "the writer's offer of a socket is malformed");
    struct receiver *receiver =
        calloc(1, sizeof *receiver + demand->max_holds * sizeof(struct parcel *));
    if (!receiver)
        return fail_errno("cannot open a lane");
    receiver->lane.ops = &ops;
    receiver->lane.source = transport->name;
    receiver->peer = peer;
    receiver->socket = (struct pump_watch){
        .fd = packet_fds_take(fds, OFFER_SOCKET), .events = EPOLLIN, .ready = socket_has_bytes};
    receiver->head = (struct pump_watch){
        .fd = packet_fds_take(fds, OFFER_HEAD), .events = EPOLLIN, .ready = head_has_moved};
    receiver->cursor_counter = packet_fds_take(fds, OFFER_CURSOR);
    receiver->cursor = offer.first;
    receiver->max_holds = demand->max_holds;
    mutex_init(&receiver->lock);
    inbox_open(&receiver->inbox, offer.first, demand->lossless);

    ridl_status status = pump_add(&receiver->socket);
    if (status == RIDL_OK)
        status = pump_add(&receiver->head);
    if (status != RIDL_OK) {
        close_receiver(&receiver->lane);
        return status;
    }
    pump_arm(&receiver->head);
    *result = &receiver->lane;
    return RIDL_OK;
}
