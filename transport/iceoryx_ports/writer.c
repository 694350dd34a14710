#include "transport/iceoryx_ports/copies.h"
#include "transport/iceoryx_ports/port.h"
#include "transport/os/clock.h"
#include "transport/os/doorbell.h"
#include "transport/os/quick_clock.h"
#include "transport/shm/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

const struct lane_limits ports_limits = {
    .depth = PORTS_MAX_DEPTH,
    .history = PORTS_MAX_HISTORY,
    .loans = PORTS_MAX_LOANS,
    .holds = PORTS_MAX_HOLDS,
    .calls = PORTS_MAX_DEPTH / 4, /* a call's samples, and stale cancels, fit in a queue */
};

/* How long a reader's control thread is waited for. One that takes longer is paused, or as good as.
 */
#define SUBSCRIBING_PATIENCE RIDL_MS(100)
#define TRIMMING_PATIENCE RIDL_MS(50)
#define LOOK_AGAIN RIDL_US(100)

struct ports_seat {
    struct ports_block *block;
    uint32_t depth, large_depth; /* as in the offer */
    bool lossless, observes;
    uint32_t woken_at;
    uint64_t room_until; /* below this sequence, a lossless reader is known to have room */
    uint64_t pool_fits; /* the large samples that it can be left; 0: no shortage since it kept up */
    uint64_t trimmed_to; /* what it was last asked to */
    struct lane_peer peer;
    struct copies copies; /* closed once the reader has subscribed */
    struct region block_region;
    struct ports_seat *next;
};

struct ports_writer {
    struct lane_writer lane;
    struct port *port;
    struct lane_config config;
    uint64_t id;
    struct quick_clock clock;
    /* Publishing takes a lock of iceoryx's in any case. */
    pthread_mutex_t lock;
    uint64_t head, large_sent;
    struct ports_seat *seats;
};

static enum iox_AllocationResult loan_chunk(struct ports_writer *writer, size_t sample_size,
                                            struct lane_loan *result)
{
    size_t size = sizeof(struct ports_payload) + sample_size;
    if (UNLIKELY(size > session_largest_payload))
        return AllocationResult_NO_MEMPOOLS_AVAILABLE; /* iceoryx would abort */
    if (ports_are_revoked())
        return AllocationResult_UNDEFINED_ERROR;
    void *payload;
    enum iox_AllocationResult outcome = iox.pub_loan_aligned_chunk_with_user_header(
        writer->port->publisher, &payload, (uint32_t)size, PORTS_PAYLOAD_ALIGNMENT,
        sizeof(struct ports_header), _Alignof(struct ports_header));
    if (outcome == AllocationResult_SUCCESS)
        *result = (struct lane_loan){((struct ports_payload *)payload)->sample, payload};
    return outcome;
}

static bool try_loan(struct lane_writer *lane, size_t size, struct lane_loan *result)
{
    return loan_chunk((struct ports_writer *)lane, size, result) == AllocationResult_SUCCESS;
}

static ridl_status fail_oversize(size_t size)
{
    return fail(RIDL_LIMIT,
                "it needs a chunk of %zu bytes, and RouDi's largest pool has room for %u; give "
                "iox-roudi larger ones with --config-file",
                sizeof(struct ports_payload) + size, session_largest_payload);
}

static uint64_t large_backlog(const struct ports_writer *writer, const struct ports_seat *seat)
{
    return writer->large_sent -
           atomic_load_explicit(&seat->block->large_passed, memory_order_relaxed);
}

/* False once `patience` has passed with a seat still behind. */
static bool await_seats(struct ports_writer *writer, bool (*is_behind)(const struct ports_seat *),
                        int64_t patience)
{
    for (int64_t deadline = deadline_after(patience);;) {
        pthread_mutex_lock(&writer->lock);
        const struct ports_seat *seat = writer->seats;
        while (seat && !is_behind(seat))
            seat = seat->next;
        pthread_mutex_unlock(&writer->lock);
        if (!seat || clock_now() >= deadline)
            return !seat;
        struct timespec pause = to_timespec(LOOK_AGAIN);
        nanosleep(&pause, NULL);
    }
}

static bool is_subscribing(const struct ports_seat *seat)
{
    return !seat->block->is_subscribed;
}

static void await_readers(struct lane_writer *lane)
{
    await_seats((struct ports_writer *)lane, is_subscribing, SUBSCRIBING_PATIENCE);
}

static bool is_trimming(const struct ports_seat *seat)
{
    return seat->block->large_passed < seat->trimmed_to && !seat->block->is_stopped;
}

/* Asks a lossy reader to keep only so many large samples, unless it has yet to answer. */
RARE static bool ask_to_trim(struct ports_writer *writer, struct ports_seat *seat, uint64_t kept)
{
    if (seat->lossless || is_subscribing(seat) || is_trimming(seat) || seat->block->is_stopped ||
        large_backlog(writer, seat) <= kept)
        return false;
    uint64_t last = writer->large_sent - kept;
    if (lane_note_send(&seat->peer, PORTS_NOTE_TRIM, &last, sizeof last, NULL) != RIDL_OK)
        return false;
    seat->trimmed_to = last;
    return true;
}

/* A slow reader must not starve the writer, so the slowest give up half of their large samples.
 * False if none has any to give. */
RARE static bool reclaim_chunks(struct ports_writer *writer)
{
    uint64_t longest = 0;
    bool has_asked = false;
    struct ports_seat *seat;
    pthread_mutex_lock(&writer->lock);
    LL_FOREACH (writer->seats, seat)
        if (!seat->lossless && !seat->block->is_stopped)
            longest = MAX(longest, large_backlog(writer, seat));
    LL_FOREACH (writer->seats, seat) {
        has_asked |= is_trimming(seat);
        if (ask_to_trim(writer, seat, MAX(longest / 2, 1))) {
            seat->pool_fits = MAX(longest, 4) - 2; /* less the next loan, and one sent meanwhile */
            has_asked = true;
        }
    }
    pthread_mutex_unlock(&writer->lock);
    return has_asked && await_seats(writer, is_trimming, TRIMMING_PATIENCE);
}

static ridl_status loan(struct lane_writer *lane, size_t size, struct lane_loan *result)
{
    struct ports_writer *writer = (struct ports_writer *)lane;
    enum iox_AllocationResult outcome;
    do
        outcome = loan_chunk(writer, size, result);
    while (outcome == AllocationResult_RUNNING_OUT_OF_CHUNKS &&
           (reclaim_chunks(writer) || session_bury_dead()));
    switch (outcome) {
    case AllocationResult_SUCCESS:
        return RIDL_OK;
    case AllocationResult_UNDEFINED_ERROR:
        return fail_revoked();
    case AllocationResult_NO_MEMPOOLS_AVAILABLE:
        return fail_oversize(size);
    case AllocationResult_TOO_MANY_CHUNKS_ALLOCATED_IN_PARALLEL:
        return fail(RIDL_LIMIT, "iceoryx allows a publisher %d loans at once", PORTS_MAX_LOANS);
    default:
        return fail(RIDL_LIMIT,
                    "RouDi's pool for %zu bytes has no chunk left; give iox-roudi more with "
                    "--config-file, or the readers less depth",
                    size);
    }
}

static void discard(struct lane_writer *lane, void *token)
{
    if (!ports_are_revoked())
        iox.pub_release_chunk(((struct ports_writer *)lane)->port->publisher, token);
}

static bool seat_has_room(const struct ports_writer *writer, struct ports_seat *seat, bool is_large)
{
    if (writer->head >= seat->room_until) /* acquires the take that made the room */
        seat->room_until =
            atomic_load_explicit(&seat->block->cursor, memory_order_acquire) + seat->depth;
    return writer->head < seat->room_until &&
           !(is_large && seat->large_depth && large_backlog(writer, seat) >= seat->large_depth);
}

static bool has_room(const struct ports_writer *writer, bool is_large)
{
    bool is_read = !writer->config.needs_reader;
    for (struct ports_seat *seat = writer->seats; seat; seat = seat->next) {
        if (!seat->lossless || atomic_load_explicit(&seat->block->is_stopped, memory_order_relaxed))
            continue;
        if (!seat_has_room(writer, seat, is_large))
            return false;
        is_read = true;
    }
    return is_read;
}

RARE static void copy_unless_subscribed(struct ports_seat *seat,
                                        const struct ports_payload *payload, size_t size,
                                        uint64_t large_number)
{
    bool is_shallow = large_number && seat->large_depth && !seat->lossless;
    if (seat->block->is_subscribed)
        fd_close(&seat->copies.fd);
    else
        copies_add(&seat->copies, seat->block, payload, sizeof *payload + size, large_number,
                   is_shallow ? seat->large_depth : seat->depth);
}

/* Or an idle reader's queue would drain a pool that others share. */
static void bound_backlog(struct ports_writer *writer, struct ports_seat *seat)
{
    uint64_t backlog = large_backlog(writer, seat);
    if (backlog <= 1)
        seat->pool_fits = 0;
    uint64_t most = seat->pool_fits ? seat->pool_fits : 2 * (uint64_t)seat->large_depth;
    if (most && backlog >= most)
        ask_to_trim(writer, seat, most / 2);
}

static void deliver(struct ports_writer *writer, struct ports_payload *payload, size_t size,
                    bool is_large)
{
    uint64_t large_number = is_large ? ++writer->large_sent : 0;
    struct ports_header *header =
        iox.chunk_header_to_user_header(iox.chunk_header_from_user_payload(payload));
    *header = (struct ports_header){writer->id, large_number, (uint32_t)(sizeof *payload + size)};
    payload->sequence = writer->head++;
    payload->time = writer->lane.published_at = quick_clock_now(&writer->clock);
    struct ports_seat *seat;
    LL_FOREACH (writer->seats, seat)
        if (UNLIKELY(seat->copies.fd >= 0))
            copy_unless_subscribed(seat, payload, size, large_number);

    iox.pub_publish_chunk(writer->port->publisher, payload);

    atomic_thread_fence(memory_order_seq_cst); /* with the one in reader.c's arm */
    LL_FOREACH (writer->seats, seat) {
        atomic_store_explicit(&seat->block->head, writer->head, memory_order_relaxed);
        atomic_store_explicit(&seat->block->large_sent, writer->large_sent, memory_order_relaxed);
        doorbell_answer(&seat->block->reader_sleeps, &seat->woken_at, seat->peer.doorbell);
        if (is_large)
            bound_backlog(writer, seat);
    }
}

static ridl_status publish(struct lane_writer *lane, void *token, size_t size)
{
    struct ports_writer *writer = (struct ports_writer *)lane;
    if (ports_are_revoked())
        return fail_revoked();
    bool is_large = size > PORTS_LARGEST_SMALL;
    pthread_mutex_lock(&writer->lock);
    bool is_sent = has_room(writer, is_large);
    if (is_sent)
        deliver(writer, token, size, is_large);
    pthread_mutex_unlock(&writer->lock);
    return is_sent ? RIDL_OK : RIDL_FULL;
}

static void arm(struct lane_writer *lane)
{
    struct ports_writer *writer = (struct ports_writer *)lane;
    pthread_mutex_lock(&writer->lock);
    for (struct ports_seat *seat = writer->seats; seat; seat = seat->next)
        if (seat->lossless)
            atomic_fetch_add_explicit(&seat->block->writer_sleeps, 1, memory_order_relaxed);
    pthread_mutex_unlock(&writer->lock);
    atomic_thread_fence(memory_order_seq_cst); /* with the one in reader.c's wake_writer */
}

static void seat_free(struct ports_seat *seat)
{
    region_unmap(&seat->block_region, seat->block);
    region_close(&seat->block_region);
    fd_close(&seat->copies.fd);
    free(seat);
}

static ridl_status seat_reader(struct ports_writer *writer, struct ports_seat *seat)
{
    uint32_t readers = 0;
    for (const struct ports_seat *other = writer->seats; other; other = other->next)
        readers += !other->observes;
    if (!seat->observes && readers >= writer->config.max_readers)
        return fail(RIDL_LIMIT, "the writer has its limit of %u readers", readers);

    /* Then iceoryx itself bounds the queue, and so even a paused reader's. */
    if (seat->large_depth && !seat->lossless && writer->large_sent &&
        writer->large_sent == writer->head - 1)
        seat->depth = MIN(seat->depth, seat->large_depth);

    const struct ports_offer offer = {.version = PORTS_VERSION,
                                      .depth = seat->depth,
                                      .history = MIN(writer->config.history, seat->depth),
                                      .large_depth = (uint16_t)seat->large_depth,
                                      .has_successors = writer->config.broadcasts,
                                      .writer = writer->id,
                                      .name = writer->port->plan.name};
    struct ports_block *block = seat->block;
    block->head = block->copies_first = block->copies_end = writer->head;
    block->large_sent = block->large_passed = writer->large_sent;
    block->cursor = writer->head > offer.history ? writer->head - offer.history : 1;
    const struct packet_fds fds = {2, {seat->block_region.fd, seat->copies.fd}};
    ridl_status status = lane_note_send(&seat->peer, PORTS_NOTE_OFFER, &offer, sizeof offer, &fds);
    fd_close(&seat->block_region.fd);
    if (status == RIDL_OK)
        LL_APPEND(writer->seats, seat);
    return status;
}

static void choose_depths(struct ports_seat *seat, const struct lane_config *config, uint32_t asked)
{
    uint32_t most =
        seat->lossless && config->broadcasts ? PORTS_SHARED_LOSSLESS_DEPTH : PORTS_MAX_DEPTH;
    if (!asked && config->depth)
        asked = MAX(config->depth, config->history);
    seat->depth = asked ? MIN(asked, most) : most;
    if (!asked || seat->observes)
        seat->large_depth = MAX(PORTS_LARGE_DEPTH, config->history);
}

static ridl_status admit(struct lane_writer *lane, const struct lane_peer *peer,
                         const struct lane_demand *demand, struct lane_seat **result)
{
    struct ports_writer *writer = (struct ports_writer *)lane;
    struct ports_seat *seat = malloc(sizeof *seat);
    if (!seat)
        return fail_errno("cannot admit a reader");
    *seat = (struct ports_seat){
        .lossless = demand->lossless, .observes = demand->observes, .peer = *peer, .copies.fd = -1};
    choose_depths(seat, &writer->config, demand->depth);
    ridl_status status =
        shm_region(NULL, writer->config.channel, sizeof *seat->block, &seat->block_region);
    if (status == RIDL_OK)
        status = region_map(&seat->block_region, true, (void **)&seat->block);
    if (status == RIDL_OK)
        status = copies_create(&seat->copies);
    if (status == RIDL_OK) {
        pthread_mutex_lock(&writer->lock);
        status = seat_reader(writer, seat);
        pthread_mutex_unlock(&writer->lock);
    }
    if (status == RIDL_OK)
        *result = (struct lane_seat *)seat;
    else
        seat_free(seat);
    return status;
}

/* Readers send no notes. */
static void receive(struct lane_writer *lane, struct lane_seat *seat, const struct lane_note *note)
{
    (void)lane, (void)seat, (void)note;
}

static void drop(struct lane_writer *lane, struct lane_seat *dropped)
{
    struct ports_writer *writer = (struct ports_writer *)lane;
    struct ports_seat *seat = (struct ports_seat *)dropped;
    pthread_mutex_lock(&writer->lock);
    LL_DELETE(writer->seats, seat);
    pthread_mutex_unlock(&writer->lock);
    seat_free(seat);
}

static void close_writer(struct lane_writer *lane)
{
    struct ports_writer *writer = (struct ports_writer *)lane;
    port_close(writer->port);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}

static const struct lane_writer_ops ops = {
    .loan = loan,
    .try_loan = try_loan,
    .loans_are_void = ports_are_revoked,
    .publish = publish,
    .discard = discard,
    .arm = arm,
    .admit = admit,
    .receive = receive,
    .await_readers = await_readers,
    .drop = drop,
    .close = close_writer,
};

/* iceoryx would cut a long name short, and aborts at a comma. */
static ridl_status name_service(const struct lane_config *config, uint64_t id,
                                struct ports_name *name)
{
    if (strchr(config->domain, ',') ||
        snprintf(name->service, PORTS_NAME_SIZE, "%s", config->domain) >= PORTS_NAME_SIZE)
        return fail(RIDL_INVALID,
                    "the domain's folder names iceoryx's services, so it may have no comma and at "
                    "most %d characters: %s",
                    PORTS_NAME_SIZE - 1, config->domain);
    snprintf(name->instance, sizeof name->instance, "%s", config->channel);
    if (config->broadcasts)
        snprintf(name->event, sizeof name->event, "output");
    else
        snprintf(name->event, sizeof name->event, "%016" PRIx64, id);
    return RIDL_OK;
}

ridl_status ports_open_writer(const struct transport *transport, const struct lane_config *config,
                              struct lane_writer **result)
{
    struct ports_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return fail_errno("cannot make a lane");
    writer->lane.ops = &ops;
    writer->lane.source = transport->name;
    writer->config = *config;
    writer->head = 1;
    arc4random_buf(&writer->id, sizeof writer->id);
    mutex_init(&writer->lock);

    struct port_plan plan = {.history = config->history};
    ridl_status status = name_service(config, writer->id, &plan.name);
    if (status == RIDL_OK && config->fixed)
        status = fail(RIDL_INVALID, "max_size with max_readers reserves memory, and RouDi's pools "
                                    "cannot be reserved: use another transport than " PORTS_NAME);
    if (status == RIDL_OK)
        status = port_open(&plan, &writer->port);
    if (status == RIDL_OK &&
        sizeof(struct ports_payload) + config->max_size > session_largest_payload)
        status = fail_oversize(config->max_size);
    if (status == RIDL_OK)
        *result = &writer->lane;
    else
        close_writer(&writer->lane);
    return status;
}
