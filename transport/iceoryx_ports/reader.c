#include "transport/iceoryx_ports/copies.h"
#include "transport/iceoryx_ports/port.h"
#include "transport/os/cpu.h"
#include "transport/os/doorbell.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A sample in this process's hands. */
struct taken {
    const struct ports_payload *payload; /* NULL: none */
    struct ports_payload *copy;          /* the same, unless it lies in a chunk */
    uint32_t size;                       /* of the payload */
    uint64_t large_number;
};

struct ports_reader {
    struct lane_reader lane;
    struct port *port; /* NULL once its writer is gone, if no chunk was held */
    struct ports_block *block;
    struct ports_offer offer;
    bool lossless;
    struct lane_peer *peer;
    struct region block_region;

    /* A port is for one thread at a time, and releases and trims come from others. */
    pthread_mutex_t lock;
    uint64_t cursor;
    uint64_t lost; /* since the last sample taken */
    uint32_t woken_at;
    uint32_t chunks_held;
    bool is_stopped;
    struct taken ahead; /* out of the queue, but its turn has not come */
    struct copies copies;
    /* Once the writer is gone, what it left takes the place of the queue. */
    struct taken *left;
    uint32_t left_count, left_next;
    uint32_t max_holds;
    struct taken holds[];
};

static void give_back(struct ports_reader *reader, struct taken *taken)
{
    if (taken->copy) {
        copy_free(taken->copy);
    } else if (taken->payload) {
        if (!ports_are_revoked())
            iox.sub_release_chunk(reader->port->subscriber, taken->payload);
        reader->chunks_held--;
    }
    *taken = (struct taken){0};
}

/* The writer's next chunk, if there is one. Others on the service are a predecessor or successor.
 */
static bool dequeue(struct ports_reader *reader, struct taken *taken)
{
    const void *payload;
    /* A take past the limit would destroy the chunk. */
    while (reader->port && reader->chunks_held <= PORTS_MAX_HOLDS &&
           iox.sub_take_chunk(reader->port->subscriber, &payload) == ChunkReceiveResult_SUCCESS) {
        reader->chunks_held++;
        const struct ports_header *header = iox.chunk_header_to_user_header_const(
            iox.chunk_header_from_user_payload_const(payload));
        *taken = (struct taken){.payload = payload};
        if (header && header->writer == reader->offer.writer) {
            taken->size = header->size;
            taken->large_number = header->large_number;
            return true;
        }
        give_back(reader, taken);
    }
    return false;
}

/* Puts the next sample that is not behind the cursor in `ahead`, if there is one. */
static void look_ahead(struct ports_reader *reader)
{
    struct taken *ahead = &reader->ahead;
    while (!ahead->payload || UNLIKELY(ahead->payload->sequence < reader->cursor)) {
        give_back(reader, ahead);
        if (UNLIKELY(reader->left_next < reader->left_count))
            *ahead = reader->left[reader->left_next++];
        else if (!dequeue(reader, ahead))
            return;
    }
}

/* Moves the cursor past a sample, and counts those before it as lost. */
static void pass(struct ports_reader *reader, uint64_t sequence, uint64_t large_number)
{
    reader->lost += sequence - reader->cursor;
    reader->cursor = sequence + 1;
    if (large_number > atomic_load_explicit(&reader->block->large_passed, memory_order_relaxed))
        atomic_store_explicit(&reader->block->large_passed, large_number, memory_order_relaxed);
    /* Releases the queue's room to writer.c's has_room. */
    atomic_store_explicit(&reader->block->cursor, reader->cursor, memory_order_release);
}

static void skip(struct ports_reader *reader, uint64_t sequence, struct taken *taken)
{
    pass(reader, sequence, taken->large_number);
    reader->lost++;
    give_back(reader, taken);
}

static bool is_past_large_depth(const struct ports_reader *reader, const struct taken *taken)
{
    return taken->large_number && reader->offer.large_depth && !reader->lossless &&
           atomic_load_explicit(&reader->block->large_sent, memory_order_relaxed) >=
               taken->large_number + reader->offer.large_depth;
}

/* iceoryx sees to this only for what is still in its queue. */
static bool is_past_depth(const struct ports_reader *reader, uint64_t sequence)
{
    return !reader->lossless && atomic_load_explicit(&reader->block->head, memory_order_relaxed) >
                                    sequence + reader->offer.depth;
}

/* After look_ahead: the next copy, if one comes before that chunk. */
RARE static bool take_copy(struct ports_reader *reader, struct taken *taken)
{
    const struct ports_payload *chunk = reader->ahead.payload;
    uint64_t end = reader->block->copies_end, first = reader->block->copies_first;
    uint64_t before = chunk ? MIN(chunk->sequence, end) : end;
    for (uint64_t sequence = MAX(reader->cursor, first); sequence < before; sequence++) {
        taken->payload = taken->copy =
            copies_read(&reader->copies, reader->block, sequence, &taken->large_number);
        if (taken->copy && !is_past_depth(reader, sequence) && !is_past_large_depth(reader, taken))
            return true;
        skip(reader, sequence, taken);
    }
    if (chunk && chunk->sequence >= end) /* it was not copied, so no later one is */
        fd_close(&reader->copies.fd);
    return false;
}

static bool take_next(struct ports_reader *reader, struct taken *taken)
{
    for (;;) {
        bool has_waited = reader->ahead.payload;
        look_ahead(reader);
        if (UNLIKELY(reader->copies.fd >= 0) && take_copy(reader, taken))
            return true;
        if (!reader->ahead.payload)
            return false;
        *taken = reader->ahead;
        reader->ahead = (struct taken){0};
        uint64_t sequence = taken->payload->sequence;
        if (!(has_waited && is_past_depth(reader, sequence)) && !is_past_large_depth(reader, taken))
            return true;
        skip(reader, sequence, taken);
    }
}

static void wake_writer(struct ports_reader *reader)
{
    atomic_thread_fence(memory_order_seq_cst); /* with the one in writer.c's arm */
    doorbell_answer(&reader->block->writer_sleeps, &reader->woken_at, reader->peer->doorbell);
}

static bool try_take(struct ports_reader *reader, struct taken *hold, struct lane_sample *sample)
{
    pthread_mutex_lock(&reader->lock);
    uint64_t cursor = reader->cursor;
    bool found = take_next(reader, hold);
    if (found) {
        const struct ports_payload *payload = hold->payload;
        pass(reader, payload->sequence, hold->large_number);
        *sample =
            (struct lane_sample){payload->sample, payload->sequence, reader->lost, payload->time};
        reader->lost = 0;
    }
    if (reader->lossless && reader->cursor != cursor)
        wake_writer(reader);
    pthread_mutex_unlock(&reader->lock);
    return found;
}

static ridl_status take(struct lane_reader *lane, uint32_t hold, unsigned spins,
                        struct lane_sample *sample)
{
    struct ports_reader *reader = (struct ports_reader *)lane;
    while (!ports_are_revoked()) {
        if (try_take(reader, &reader->holds[hold], sample))
            return RIDL_OK;
        if (spins-- == 0)
            return RIDL_TIMEOUT;
        cpu_relax();
    }
    return fail_revoked();
}

static void release(struct lane_reader *lane, uint32_t hold)
{
    struct ports_reader *reader = (struct ports_reader *)lane;
    pthread_mutex_lock(&reader->lock);
    give_back(reader, &reader->holds[hold]);
    pthread_mutex_unlock(&reader->lock);
}

static void arm(struct lane_reader *lane)
{
    struct ports_reader *reader = (struct ports_reader *)lane;
    atomic_fetch_add_explicit(&reader->block->reader_sleeps, 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst); /* with the one in writer.c's deliver */
}

static uint64_t stop(struct lane_reader *lane)
{
    struct ports_reader *reader = (struct ports_reader *)lane;
    bool has_iceoryx = ports_lock();
    pthread_mutex_lock(&reader->lock);
    uint64_t head = reader->block->head, missed = 0;
    if (!reader->is_stopped)
        missed = reader->lost + (head > reader->cursor ? head - reader->cursor : 0);
    reader->block->is_stopped = reader->is_stopped = true;
    wake_writer(reader);
    if (has_iceoryx && reader->port) {
        iox.sub_unsubscribe(reader->port->subscriber);
        iox.sub_release_queued_chunks(reader->port->subscriber);
        give_back(reader, &reader->ahead);
    }
    pthread_mutex_unlock(&reader->lock);
    if (has_iceoryx)
        session_unlock();
    return missed;
}

/* For the control thread, which may still run while exit takes iceoryx apart. */
static bool lock_unless_stopped(struct ports_reader *reader)
{
    if (!ports_lock())
        return false;
    pthread_mutex_lock(&reader->lock);
    if (!reader->is_stopped)
        return true;
    pthread_mutex_unlock(&reader->lock);
    session_unlock();
    return false;
}

static void unlock(struct ports_reader *reader)
{
    pthread_mutex_unlock(&reader->lock);
    session_unlock();
}

/* Gives the pool back the large samples up to this one, and the small ones among them. */
static void trim(struct ports_reader *reader, uint64_t last)
{
    struct taken *ahead = &reader->ahead;
    while (reader->block->large_passed < last) {
        look_ahead(reader);
        if (!ahead->payload || ahead->large_number > last) /* iceoryx has dropped the rest */
            break;
        skip(reader, ahead->payload->sequence, ahead);
    }
    if (reader->block->large_passed < last)
        reader->block->large_passed = last;
}

static ridl_status receive(struct lane_reader *lane, const struct lane_note *note,
                           struct packet_fds *fds)
{
    (void)fds;
    struct ports_reader *reader = (struct ports_reader *)lane;
    if (note->kind != PORTS_NOTE_TRIM || reader->lossless)
        return fail(RIDL_INVALID, "the writer sent a note out of turn");
    uint64_t last;
    memcpy(&last, note->body, sizeof last);
    if (lock_unless_stopped(reader)) {
        trim(reader, last);
        unlock(reader);
    }
    return RIDL_OK;
}

/* With no memory for a copy, it stays in its chunk. */
static void move_to_heap(struct ports_reader *reader, struct taken *taken)
{
    struct taken moved = *taken;
    moved.payload = moved.copy = copy_make(taken->payload, taken->size);
    if (moved.copy) {
        give_back(reader, taken);
        *taken = moved;
        reader->lane.shared_bytes += moved.size;
    }
}

/* A successor publishes under the same name, so its samples would push the unread ones out of the
 * queue. It needs their chunks, too. */
static void outlive(struct lane_reader *lane)
{
    struct ports_reader *reader = (struct ports_reader *)lane;
    if (!reader->offer.has_successors || !lock_unless_stopped(reader))
        return;
    iox.sub_unsubscribe(reader->port->subscriber);
    if (reader->ahead.payload)
        move_to_heap(reader, &reader->ahead);
    reader->left = calloc(PORTS_MAX_DEPTH, sizeof *reader->left);
    while (reader->left && reader->left_count < PORTS_MAX_DEPTH &&
           dequeue(reader, &reader->left[reader->left_count]))
        move_to_heap(reader, &reader->left[reader->left_count++]);
    /* RouDi takes up to 100 ms to unsubscribe a port, and frees what came meanwhile only with it.
     */
    struct port *spent = NULL;
    if (reader->left && reader->chunks_held == 0) {
        spent = reader->port;
        reader->port = NULL;
    }
    unlock(reader);
    port_close(spent);
}

static void close_reader(struct lane_reader *lane)
{
    struct ports_reader *reader = (struct ports_reader *)lane;
    for (uint32_t i = 0; i < reader->max_holds; i++)
        copy_free(reader->holds[i].copy);
    for (uint32_t i = reader->left_next; i < reader->left_count; i++)
        copy_free(reader->left[i].copy);
    copy_free(reader->ahead.copy);
    free(reader->left);
    port_close(reader->port);
    region_unmap(&reader->block_region, reader->block);
    fd_close(&reader->copies.fd);
    pthread_mutex_destroy(&reader->lock);
    free(reader);
}

static const struct lane_reader_ops ops = {
    .take = take,
    .release = release,
    .arm = arm,
    .stop = stop,
    .receive = receive,
    .outlive = outlive,
    .close = close_reader,
};

static bool is_name(const char *part, size_t size)
{
    return part[0] && strnlen(part, size) < size && !strchr(part, ',');
}

static ridl_status check_offer(const struct lane_note *note, const struct ports_offer *offer,
                               const struct packet_fds *fds)
{
    const struct ports_name *name = &offer->name;
    if (offer->version != PORTS_VERSION)
        return fail(RIDL_MISMATCH, "the other end has version %u of %s, and this one %d",
                    offer->version, PORTS_NAME, PORTS_VERSION);
    if (note->kind != PORTS_NOTE_OFFER || fds->count != 2 || offer->depth == 0 ||
        offer->depth > PORTS_MAX_DEPTH || offer->history > MIN(offer->depth, PORTS_MAX_HISTORY) ||
        !is_name(name->service, sizeof name->service) ||
        !is_name(name->instance, sizeof name->instance) ||
        !is_name(name->event, sizeof name->event))
        return fail(RIDL_INVALID, "the writer offered a port that iceoryx cannot make");
    return RIDL_OK;
}

static ridl_status subscribe(struct ports_reader *reader, struct packet_fds *fds)
{
    reader->copies.fd = packet_fds_take(fds, 1);
    reader->block_region = (struct region){.fd = fds->fd[0], .length = sizeof *reader->block};
    ridl_status status = region_map(&reader->block_region, true, (void **)&reader->block);
    /* The writer keeps a lossless reader within its depth. The rest is for a successor's samples.
     */
    const struct ports_offer *offer = &reader->offer;
    const struct port_plan plan = {offer->name, reader->lossless ? PORTS_MAX_DEPTH : offer->depth,
                                   offer->history};
    if (status == RIDL_OK)
        status = port_open(&plan, &reader->port);
    if (status == RIDL_OK) {
        reader->cursor = reader->block->cursor;
        reader->block->is_subscribed = true;
    }
    return status;
}

ridl_status ports_open_reader(const struct transport *transport, struct lane_peer *peer,
                              const struct lane_demand *demand, const struct lane_note *note,
                              struct packet_fds *fds, struct lane_reader **result)
{
    struct ports_reader *reader =
        calloc(1, sizeof *reader + demand->max_holds * sizeof *reader->holds);
    if (!reader)
        return fail_errno("cannot open a lane");
    reader->lane.ops = &ops;
    reader->lane.source = transport->name;
    reader->peer = peer;
    reader->lossless = demand->lossless;
    reader->max_holds = demand->max_holds;
    reader->copies.fd = -1;
    mutex_init(&reader->lock);
    memcpy(&reader->offer, note->body, sizeof reader->offer);
    ridl_status status = check_offer(note, &reader->offer, fds);
    if (status == RIDL_OK)
        status = subscribe(reader, fds);
    if (status == RIDL_OK)
        *result = &reader->lane;
    else
        close_reader(&reader->lane);
    return status;
}
