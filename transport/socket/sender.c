/* The publishing thread sends each sample itself, for as long as the socket has room. Then the pump
 * takes the lane over until it has caught up, and meanwhile a publish only tells the reader the
 * head. */
#include "transport/os/clock.h"
#include "transport/os/cpu.h"
#include "transport/os/doorbell.h"
#include "transport/ring/tap.h"
#include "transport/socket/pump.h"
#include "transport/socket/socket.h"
#include "transport/socket/wire.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/param.h>

/* A reader that takes no byte for this long is not waited for by a writer that is leaving. */
#define LINGER RIDL_MS(1000)

enum {
    SOCKET_BUFFER = 2 << 20, /* the kernel keeps it to net.core.wmem_max, and then doubles it */
    /* The reader is woken after each send, and copies one piece while the next is being sent. */
    LARGEST_SEND = 256 << 10,
    MOST_SENDS_IN_PUBLISH = 128, /* a reader that keeps up could otherwise hold it for long */
    MOST_PARTS = 2 * TAP_HOLDS,
};

struct sender {
    struct ring_tap tap;
    const struct lane_peer *peer;
    struct pump_watch room;   /* the socket */
    struct pump_watch cursor; /* wire.h has this and the next */
    int head;
    int readers_socket; /* until it is offered */

    uint64_t readers_cursor; /* the user thread's */
    _Atomic uint64_t head_told;
    _Atomic int64_t progressed_at;

    pthread_mutex_t lock;
    bool is_over;          /* nothing more is sent */
    bool is_stopped;       /* and the pump is no longer to be asked */
    atomic_bool is_pumped; /* changed under the lock; while it is set, the rest is the pump's */
    struct frame_header headers[TAP_HOLDS];
    struct iovec parts[MOST_PARTS];
    size_t parts_sent, part_count;
    struct iovec sending[MOST_PARTS];
    struct send send;
};

static void gather(struct sender *sender)
{
    ring_tap_release_all(&sender->tap);
    sender->parts_sent = sender->part_count = 0;
    struct tapped_sample sample;
    size_t bytes = 0;
    for (uint32_t hold = 0; hold < TAP_HOLDS && bytes < LARGEST_SEND && !sender->is_over &&
                            ring_tap_hold(&sender->tap, hold, &sample);
         hold++) {
        struct frame_header *header = &sender->headers[hold];
        *header =
            (struct frame_header){sample.sequence, sample.time, sample.size, (uint16_t)sample.depth,
                                  (uintptr_t)sample.bytes % WIRE_PAGE};
        sender->parts[sender->part_count++] = (struct iovec){header, sizeof *header};
        sender->parts[sender->part_count++] = (struct iovec){sample.bytes, sample.size};
        bytes += sample.size;
    }
}

/* Makes `send` the next piece. False if there is none. */
static bool prepare_send(struct sender *sender)
{
    if (sender->parts_sent == sender->part_count || sender->is_over)
        gather(sender);
    size_t count = 0;
    for (size_t left = LARGEST_SEND; left && sender->parts_sent + count < sender->part_count;) {
        struct iovec part = sender->parts[sender->parts_sent + count];
        part.iov_len = MIN(part.iov_len, left);
        left -= part.iov_len;
        sender->sending[count++] = part;
    }
    sender->send.message.msg_iovlen = count;
    return count > 0;
}

/* False if nothing went. */
static bool note_result(struct sender *sender, ssize_t result)
{
    if (result <= 0) {
        sender->is_over |= result == -EPIPE || result == -ECONNRESET;
        return false;
    }
    doorbell_ring(sender->peer->doorbell);
    for (size_t left = (size_t)result; sender->parts_sent < sender->part_count;) {
        struct iovec *part = &sender->parts[sender->parts_sent];
        if (left < part->iov_len) {
            *part = (struct iovec){(char *)part->iov_base + left, part->iov_len - left};
            break;
        }
        left -= part->iov_len;
        sender->parts_sent++;
    }
    return true;
}

static void hand_to_pump(struct sender *sender)
{
    sender->is_pumped = true;
    pump_arm(&sender->room);
}

static void tell_head(struct sender *sender)
{
    uint64_t head = ring_tap_head(&sender->tap), told = sender->head_told;
    while (told < head && !atomic_compare_exchange_weak(&sender->head_told, &told, head))
        continue;
    if (told < head)
        eventfd_write(sender->head, head - told);
}

/* False if some is left to the pump. */
static bool send_while_there_is_room(struct sender *sender)
{
    bool has_room = true;
    for (unsigned sends = 0; prepare_send(sender); sends++) {
        if (!has_room || sends == MOST_SENDS_IN_PUBLISH) {
            sender->progressed_at = clock_now();
            hand_to_pump(sender);
            return false;
        }
        has_room = note_result(sender, send_now(&sender->send));
    }
    return true;
}

static void published(struct ring_tap *tap)
{
    struct sender *sender = (struct sender *)tap;
    bool is_sent = false;
    if (!sender->is_pumped) {
        pthread_mutex_lock(&sender->lock);
        is_sent = sender->is_over || (!sender->is_pumped && send_while_there_is_room(sender));
        pthread_mutex_unlock(&sender->lock);
    }
    if (!is_sent)
        tell_head(sender);
}

static struct send *has_room(struct pump_watch *watch)
{
    struct sender *sender = CONTAINER_OF(watch, struct sender, room);
    return sender->is_pumped ? &sender->send : NULL;
}

static void pump_has_sent(struct send *send, ssize_t result)
{
    struct sender *sender = CONTAINER_OF(send, struct sender, send);
    pthread_mutex_lock(&sender->lock);
    if (note_result(sender, result))
        sender->progressed_at = clock_now();
    if (prepare_send(sender)) {
        pump_arm(&sender->room);
    } else {
        sender->is_pumped = false;
        /* With W2: a publish that still saw the flag is seen by this second look. */
        atomic_thread_fence(memory_order_seq_cst);
        if (prepare_send(sender))
            hand_to_pump(sender);
    }
    pthread_mutex_unlock(&sender->lock);
}

static bool is_sending(struct ring_tap *tap)
{
    struct sender *sender = (struct sender *)tap;
    pthread_mutex_lock(&sender->lock);
    bool is_pumped = sender->is_pumped;
    pthread_mutex_unlock(&sender->lock);
    return is_pumped && clock_now() - sender->progressed_at < LINGER;
}

/* The pump's round is over, so the flag is steady without the lock. */
static bool delays_exit(struct pump_watch *watch)
{
    struct sender *sender = CONTAINER_OF(watch, struct sender, room);
    return sender->is_pumped && is_sending(&sender->tap);
}

static uint64_t read_cursor(struct ring_tap *tap)
{
    struct sender *sender = (struct sender *)tap;
    eventfd_t taken;
    if (eventfd_read(sender->cursor.fd, &taken) == 0)
        sender->readers_cursor = MIN(sender->readers_cursor + MIN(taken, WIRE_END), WIRE_END);
    return sender->readers_cursor;
}

static void arm(struct ring_tap *tap)
{
    struct sender *sender = (struct sender *)tap;
    pthread_mutex_lock(&sender->lock);
    if (!sender->is_stopped)
        pump_arm(&sender->cursor);
    pthread_mutex_unlock(&sender->lock);
}

static struct send *cursor_has_moved(struct pump_watch *watch)
{
    doorbell_ring(CONTAINER_OF(watch, struct sender, cursor)->peer->own_doorbell);
    return NULL;
}

static ridl_status offer(struct ring_tap *tap)
{
    struct sender *sender = (struct sender *)tap;
    sender->readers_cursor = tap->next;
    struct wire_offer body = {WIRE_VERSION, tap->next};
    struct packet_fds fds = {OFFER_FD_COUNT,
                             {[OFFER_SOCKET] = sender->readers_socket,
                              [OFFER_HEAD] = sender->head,
                              [OFFER_CURSOR] = sender->cursor.fd}};
    ridl_status status = lane_note_send(sender->peer, WIRE_NOTE_OFFER, &body, sizeof body, &fds);
    fd_close(&sender->readers_socket);
    return status;
}

static void stop(struct ring_tap *tap)
{
    struct sender *sender = (struct sender *)tap;
    pthread_mutex_lock(&sender->lock);
    sender->is_over = sender->is_stopped = true;
    pthread_mutex_unlock(&sender->lock);
    pump_remove(&sender->room);
    pump_remove(&sender->cursor);
    fd_close(&sender->room.fd);
}

static void free_sender(struct ring_tap *tap)
{
    struct sender *sender = (struct sender *)tap;
    fd_close(&sender->readers_socket);
    fd_close(&sender->head);
    fd_close(&sender->cursor.fd);
    pthread_mutex_destroy(&sender->lock);
    free(sender);
}

static ridl_status open_descriptors(struct sender *sender)
{
    int ends[2];
    ridl_status status = fd_stream_pair(ends);
    if (status != RIDL_OK)
        return status;
    sender->send.socket = sender->room.fd = ends[0];
    sender->readers_socket = ends[1];
    setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    status = doorbell_open(&sender->head);
    if (status == RIDL_OK)
        status = doorbell_open(&sender->cursor.fd);
    if (status == RIDL_OK)
        status = pump_add(&sender->room);
    return status == RIDL_OK ? pump_add(&sender->cursor) : status;
}

ridl_status socket_admit(struct lane_writer *writer, const struct lane_peer *peer,
                         const struct lane_demand *demand, struct lane_seat **seat)
{
    static const struct ring_tap_ops ops = {offer,       is_sending, stop,       published,
                                            read_cursor, arm,        free_sender};
    struct sender *sender = malloc(sizeof *sender);
    if (!sender)
        return fail_errno("cannot admit a reader");
    *sender = (struct sender){
        .tap.ops = &ops,
        .peer = peer,
        .room = {.fd = -1, .events = EPOLLOUT, .ready = has_room, .is_busy = delays_exit},
        .cursor = {.fd = -1, .events = EPOLLIN, .ready = cursor_has_moved},
        .head = -1,
        .readers_socket = -1,
        .send = {.message.msg_iov = sender->sending, .done = pump_has_sent},
    };
    mutex_init(&sender->lock);
    ridl_status status = open_descriptors(sender);
    if (status == RIDL_OK)
        status = ring_tap_admit(writer, peer, demand, &sender->tap, seat);
    if (status == RIDL_OK) {
        published(&sender->tap); /* the history */
    } else {
        stop(&sender->tap);
        free_sender(&sender->tap);
    }
    return status;
}
