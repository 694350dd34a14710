/* The control thread admits and drops readers while the user thread publishes. It changes a list
 * under the lock and raises a flag; the user thread copies the list when it sees the flag. */
#include "transport/ring/writer.h"

#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

static void seat_free(struct lane_seat *seat)
{
    if (seat->tap)
        seat->tap->ops->free(seat->tap);
    ring_memory_close(&seat->block_memory);
    fd_close(&seat->peer.doorbell);
    free(seat);
}

/* Sends what differs from what the reader was last told. If its socket is full, the rest goes
 * when it asks. */
static void announce(const struct ring_writer *writer, struct lane_seat *seat)
{
    if (seat->tap)
        return;
    const struct slab *by_index[RING_MAX_SLABS] = {0};
    for (const struct slab *slab = writer->slabs; slab; slab = slab->next)
        by_index[slab->id % RING_MAX_SLABS] = slab;
    if (writer->coming)
        by_index[writer->coming->id % RING_MAX_SLABS] = writer->coming;

    for (uint32_t index = 0; index < RING_MAX_SLABS; index++) {
        const struct slab *slab = by_index[index];
        struct ring_note body = {.index = (uint16_t)index, .id = slab ? slab->id : RING_NO_SLAB};
        if (seat->announced[index] == body.id)
            continue;
        if (slab) {
            body.slot_size = slab->slot_size;
            body.slot_count = slab->slot_count;
            body.depth = slab->depth;
        }
        bool is_mapped = slab && slab->blank_id && seat->announced[index] == slab->blank_id;
        if (ring_note_send(&seat->peer, is_mapped ? RING_NOTE_DIVISION : RING_NOTE_SLAB, body,
                           slab && !is_mapped ? &slab->memory : NULL, -1) != RIDL_OK)
            return;
        seat->announced[index] = body.id;
    }
}

void seats_announce(struct ring_writer *writer)
{
    for (struct lane_seat *seat = writer->admitted; seat; seat = seat->next)
        announce(writer, seat);
}

/* Where all memory is reserved, observers may pin only the spare slots. One cursor is not counted,
 * so that a tap always fits. */
static ridl_status check_observer(const struct ring_writer *writer,
                                  const struct lane_demand *demand, uint64_t pins)
{
    const struct lane_config *config = &writer->config;
    if (demand->lossless || demand->depth > config->max_depth || demand->max_holds > LANE_MAX_HOLDS)
        return fail(RIDL_INVALID, "an observer asks for more than any may");
    if (config->fixed && pins > slabs_spares(&writer->classes[0]))
        return fail(RIDL_LIMIT, "the writer has no memory reserved for this observer's holds");
    return RIDL_OK;
}

static ridl_status check_demand(const struct ring_writer *writer, const struct lane_demand *demand)
{
    const struct lane_config *config = &writer->config;
    uint32_t seats = 0, readers = 0;
    uint64_t holds = demand->max_holds;
    for (const struct lane_seat *seat = writer->admitted; seat; seat = seat->next) {
        seats++;
        if (!seat->demand.observes == !demand->observes) {
            readers++;
            holds += seat->demand.max_holds;
        }
    }
    if (seats >= LANE_MAX_READERS)
        return fail(RIDL_LIMIT, "the writer has its limit of %d readers", LANE_MAX_READERS);
    if (demand->observes)
        return check_observer(writer, demand, holds + readers);
    uint32_t max_depth = config->fixed ? writer->classes[0].depth : config->max_depth;
    if (readers >= config->max_readers)
        return fail(RIDL_LIMIT, "the writer has its limit of %u readers", config->max_readers);
    if (demand->depth > max_depth)
        return fail(RIDL_LIMIT, "a depth of %u is past the writer's limit of %u", demand->depth,
                    max_depth);
    if (demand->max_holds > LANE_MAX_HOLDS ||
        (config->fixed && holds > config->max_readers * LANE_DEFAULT_HOLDS))
        return fail(RIDL_LIMIT, "the writer has no memory reserved for %u more holds",
                    demand->max_holds);
    return RIDL_OK;
}

/* Never from iceoryx: the control thread must not wait for a source. */
static ridl_status create_block(const struct ring_writer *writer, struct lane_seat *seat)
{
    enum ring_source source = seat->tap ? RING_PRIVATE : RING_SHM;
    struct ring_supply supply = {.channel = writer->config.channel, .sources = {source, source}};
    uint32_t one = 1;
    ridl_status status = ring_memory_create(&supply, ring_block_size(seat->demand.max_holds), &one,
                                            1, &seat->block_memory);
    seat->block = seat->block_memory.start;
    return status;
}

static ridl_status offer(struct ring_writer *writer, struct lane_seat *seat)
{
    if (seat->tap) {
        *seat->tap = (struct ring_tap){seat->tap->ops, writer, seat, seat->block->cursor};
        return seat->tap->ops->offer(seat->tap);
    }
    struct ring_note body = {.capacity = writer->capacity, .writer_sleeps = writer->config.sleeps};
    ridl_status status = ring_note_send(&seat->peer, RING_NOTE_OFFER, body, &writer->ring_memory,
                                        seat->block_memory.region.fd);
    fd_close(&seat->block_memory.region.fd);
    return status;
}

static ridl_status seat_reader(struct ring_writer *writer, struct lane_seat *seat)
{
    ridl_status status = check_demand(writer, &seat->demand);
    if (status == RIDL_OK)
        status = create_block(writer, seat);
    if (status != RIDL_OK)
        return status;

    /* With W2 and reclaim's first fence: a writer that misses the flag has not published past the
     * head read here, so it neither retires this reader's first sample nor owes it a wake-up. */
    atomic_store_explicit(&writer->seats_changed, true, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t head = atomic_load_explicit(&writer->ring->head, memory_order_relaxed);
    uint64_t history = writer->config.history;
    if (seat->demand.depth && seat->demand.depth < history)
        history = seat->demand.depth;
    seat->block->cursor = head > history ? head - history : 1;

    status = offer(writer, seat);
    if (status != RIDL_OK)
        return status;
    announce(writer, seat);
    LL_APPEND(writer->admitted, seat);
    return RIDL_OK;
}

ridl_status ring_tap_admit(struct lane_writer *lane, const struct lane_peer *peer,
                           const struct lane_demand *demand, struct ring_tap *tap,
                           struct lane_seat **result)
{
    struct ring_writer *writer = (struct ring_writer *)lane;
    struct lane_seat *seat = calloc(1, sizeof *seat);
    if (!seat)
        return fail_errno("cannot admit a reader");
    seat->demand = *demand;
    if (tap)
        seat->demand.max_holds = MAX(demand->max_holds, TAP_HOLDS);
    seat->tap = tap;
    seat->peer = *peer;
    /* The user thread may ring it for a while after the drop. */
    seat->peer.doorbell = fd_duplicate(peer->doorbell);

    pthread_mutex_lock(&writer->lock);
    ridl_status status =
        seat->peer.doorbell >= 0 ? seat_reader(writer, seat) : fail_errno("cannot admit a reader");
    pthread_mutex_unlock(&writer->lock);
    if (status == RIDL_OK) {
        *result = seat;
    } else {
        seat->tap = NULL;
        seat_free(seat);
    }
    return status;
}

ridl_status seats_admit(struct lane_writer *lane, const struct lane_peer *peer,
                        const struct lane_demand *demand, struct lane_seat **result)
{
    return ring_tap_admit(lane, peer, demand, NULL, result);
}

bool seats_is_sending(struct lane_writer *lane, struct lane_seat *seat)
{
    (void)lane;
    return seat->tap && seat->tap->ops->is_sending(seat->tap);
}

void seats_receive(struct lane_writer *lane, struct lane_seat *seat, const struct lane_note *note)
{
    struct ring_writer *writer = (struct ring_writer *)lane;
    if (note->kind != RING_NOTE_RESEND)
        return;
    pthread_mutex_lock(&writer->lock);
    announce(writer, seat);
    pthread_mutex_unlock(&writer->lock);
}

void seats_survey(struct lane_writer *lane, const struct lane_seat *seat,
                  struct lane_survey *survey)
{
    struct ring_writer *writer = (struct ring_writer *)lane;
    pthread_mutex_lock(&writer->lock);
    uint64_t memory = writer->ring_memory.region.length;
    if (writer->coming)
        memory += writer->coming->memory.region.length;
    for (const struct slab *slab = writer->slabs; slab; slab = slab->next)
        memory += slab->memory.region.length;
    survey->memory = (int64_t)memory;
    const struct ring_memory *newest =
        writer->slabs ? &writer->slabs->memory : &writer->ring_memory;
    bool fell_back = newest->source != writer->supply.sources.first;
    if (fell_back && seat && !seat->tap)
        memcpy(survey->fallback, writer->excuse.text, sizeof survey->fallback);
    pthread_mutex_unlock(&writer->lock);
    if (!seat || seat->tap) /* a tap's block tells of the tap, not of its far reader */
        return;
    uint64_t head = writer->ring->head, cursor = seat->block->cursor;
    survey->lag = cursor < head ? (int64_t)(head - cursor) : 0;
    survey->held = 0;
    for (uint32_t i = 0; i < seat->demand.max_holds; i++)
        survey->held += seat->block->holds[i] != 0;
}

void seats_drop(struct lane_writer *lane, struct lane_seat *seat)
{
    struct ring_writer *writer = (struct ring_writer *)lane;
    if (seat->tap)
        seat->tap->ops->stop(seat->tap);
    pthread_mutex_lock(&writer->lock);
    LL_DELETE(writer->admitted, seat);
    if (seat->adopted) {
        LL_PREPEND(writer->departed, seat);
        atomic_store_explicit(&writer->seats_changed, true, memory_order_relaxed);
    } else {
        seat_free(seat);
    }
    pthread_mutex_unlock(&writer->lock);
}

void seats_adopt(struct ring_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    atomic_store_explicit(&writer->seats_changed, false, memory_order_relaxed);
    writer->has_taps = false;
    writer->seat_count = writer->deepest_demand = writer->deepest_observer = writer->pin_count = 0;
    for (struct lane_seat *seat = writer->admitted; seat; seat = seat->next) {
        seat->adopted = true;
        writer->has_taps |= seat->tap != NULL;
        writer->pin_count += seat->demand.max_holds + 1;
        writer->seats[writer->seat_count++] = seat;
        if (!seat->demand.observes)
            writer->deepest_demand = MAX(writer->deepest_demand, seat->demand.depth);
        else if (!writer->config.fixed)
            writer->deepest_observer = MAX(writer->deepest_observer, seat->demand.depth);
    }
    struct lane_seat *departed = writer->departed;
    writer->departed = NULL;
    pthread_mutex_unlock(&writer->lock);

    for (size_t i = 0; i < SIZE_CLASS_COUNT; i++) {
        writer->classes[i].publish_limit = 0;
        writer->classes[i].early_notice = writer->deepest_observer ? LANE_MAX_DEPTH : 0;
    }
    struct lane_seat *seat, *next;
    LL_FOREACH_SAFE (departed, seat, next)
        seat_free(seat);
}
