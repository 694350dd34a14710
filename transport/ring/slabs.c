/* Slabs are sized from the loans seen. A class grows to the slots that its depth needs, and past
 * that only when holds and loans leave it none. */
#include "transport/ring/writer.h"

#include "transport/os/clock.h"
#include "transport/os/error.h"

#include <stdlib.h>
#include <sys/param.h>
#include <utlist.h>

enum {
    DEPTH_BUDGET = 8 << 20,
    LEAST_DEPTH = 8,
    MOST_DEPTH = 1024,
    /* Slots past the depth, so that one scan of the readers frees a batch. */
    SPARE_BUDGET = 1 << 20,
    LEAST_SPARES = 8,
    MOST_SPARES = 128,
    /* Past this, slots are made only for a reader that does fall behind. */
    EAGER_BUDGET = 200 << 20,
    LEAST_EAGER = 3,
    READERS_BUDGET = 1 << 30, /* the most that one reader's depth may take */
    OBSERVERS_BUDGET = 32 << 20,
    /* Without it, a frame's hand-off between distant cores measures up to a tenth slower. */
    LARGE_SLOT_GAP = 256,
    /* Past this a doubled slot wastes too much, and may fit no pool. */
    LARGEST_DOUBLED_SLOT = 8 << 20,
    IDLE_SAMPLES = 1024,
    RETURN_TRIES = 20,
};

#define RETURN_PAUSE RIDL_MS(5)

uint32_t slabs_spares(const struct size_class *class)
{
    return slots_in(SPARE_BUDGET, class->slot_size, LEAST_SPARES, MOST_SPARES);
}

uint32_t slabs_depth_granted(uint32_t slot_size, uint32_t depth, uint32_t demand)
{
    return demand ? MIN(demand, slots_in(READERS_BUDGET, slot_size, depth, LANE_MAX_DEPTH)) : depth;
}

static uint32_t observers_depth(const struct ring_writer *writer, const struct size_class *class)
{
    return slots_in(OBSERVERS_BUDGET, class->slot_size, 0, writer->deepest_observer);
}

static uint32_t samples_to_keep(const struct ring_writer *writer, const struct size_class *class)
{
    return MAX(MAX(class->depth, observers_depth(writer, class)),
               slabs_depth_granted(class->slot_size, class->depth, writer->deepest_demand));
}

/* The slots that are made ahead of need. A deep reader is not counted. */
static uint32_t slots_wanted(const struct size_class *class)
{
    return slots_in(EAGER_BUDGET, class->slot_size, LEAST_EAGER,
                    class->depth + slabs_spares(class));
}

/* After a deep reader, or one with many holds, has left. */
static bool is_oversized(const struct ring_writer *writer, const struct size_class *class)
{
    uint32_t most_needed = samples_to_keep(writer, class) + slabs_spares(class) +
                           writer->config.max_loans + writer->pin_count;
    return class->slot_count > 2 * most_needed && !writer->config.max_size;
}

void slabs_return(struct ring_writer *writer, struct slab *slab)
{
    pthread_mutex_lock(&writer->lock);
    LL_DELETE(writer->slabs, slab);
    seats_announce(writer);
    pthread_mutex_unlock(&writer->lock);
    ring_memory_close(&slab->memory);
    free(slab);
}

static void give_up(struct ring_writer *writer, struct size_class *class)
{
    for (struct slab *slab = writer->slabs; slab; slab = slab->next)
        slab->stale |= slab->class == class;
    if (writer->ordered)
        writer->ordered->stale |= writer->ordered->class == class;
    class->next_free = NULL;
    class->slot_size = class->slot_count = class->free_count = 0;
    class->starved_until = class->publish_limit = 0;
}

static void resize(struct ring_writer *writer, struct size_class *class, size_t size)
{
    uint32_t old = class->slot_size;
    size = MAX(size, old < LARGEST_DOUBLED_SLOT ? 2 * old : old + old / 8);
    /* The smallest class ends where its depth would begin to fall. */
    if (old && class == writer->classes)
        size = MIN(size, DEPTH_BUDGET / MOST_DEPTH);
    give_up(writer, class);
    size += size > DEPTH_BUDGET / MOST_DEPTH ? LARGE_SLOT_GAP : 0;
    class->slot_size = (uint32_t)roundup(size, (size_t)RING_APART);
    class->last_sequence = writer->head;

    const struct lane_config *config = &writer->config;
    uint32_t by_budget = slots_in(DEPTH_BUDGET, class->slot_size, LEAST_DEPTH, MOST_DEPTH);
    class->depth = MAX(config->depth ? config->depth : by_budget, config->history);
    class->depth = MIN(class->depth, config->max_depth);
}

/* A class that comes back was not idle after all, so it is given longer each time. */
static void give_up_idle_classes(struct ring_writer *writer)
{
    for (size_t i = 0; i < SIZE_CLASS_COUNT; i++) {
        struct size_class *class = &writer->classes[i];
        uint64_t patience = (uint64_t)IDLE_SAMPLES << 2 * MIN(class->revivals, 20);
        if (class->slot_size && writer->head - class->last_sequence > patience) {
            give_up(writer, class);
            class->revivals++;
        }
    }
}

static bool is_starved(const struct ring_writer *writer, const struct size_class *class)
{
    return writer->head < class->starved_until;
}

static bool return_drained_slabs(struct ring_writer *writer)
{
    bool returned = false;
    for (struct slab *slab = writer->slabs, *next; slab; slab = next) {
        next = slab->next;
        if (slab->stale && slab->busy == 0 && !may_be_polled(writer, slab)) {
            slabs_return(writer, slab);
            returned = true;
        }
    }
    return returned;
}

static bool tidy(struct ring_writer *writer, const struct size_class *class)
{
    reclaim(writer, class, samples_to_keep(writer, class));
    return return_drained_slabs(writer);
}

static void replenish(struct ring_writer *writer, struct size_class *class)
{
    if (!class->slot_size ||
        (class->slot_count < slots_wanted(class) && !is_starved(writer, class)))
        return;
    give_up_idle_classes(writer);
    if (is_oversized(writer, class))
        give_up(writer, class);
    tidy(writer, class);
}

/* No loan may wait for a deep observer's slots. So while there may be more to make, its lag is
 * looked at several times a lap, and they are ordered well before they are needed. */
static void prepare_for_observers(struct ring_writer *writer, struct size_class *class)
{
    uint32_t most = observers_depth(writer, class) + slabs_spares(class);
    bool may_grow = class->slot_count >= slots_wanted(class) && class->slot_count < most &&
                    observers_depth(writer, class) > class->depth;
    class->early_notice = may_grow ? class->free_count / 2 : 0;
    if (may_grow && class->live_count > writer->config.history + class->slot_count / 4 &&
        !writer->ordered && !writer->coming && !is_starved(writer, class))
        growth_order(writer, class, MIN(class->slot_count, most - class->slot_count));
}

void slabs_prepare(struct ring_writer *writer, struct size_class *class)
{
    growth_collect(writer, false);
    replenish(writer, class);
    uint32_t wanted = slots_wanted(class);
    if (writer->config.bulky && !writer->ordered && class->slot_size && class->free_count < 2 &&
        class->slot_count < wanted && !is_starved(writer, class))
        growth_order(writer, class, wanted - class->slot_count);
    prepare_for_observers(writer, class);
}

static ridl_status grow(struct ring_writer *writer, struct size_class *class)
{
    if (writer->config.fixed)
        return fail(RIDL_LIMIT, "the reserved memory is all in use");
    uint32_t wanted = slots_wanted(class);
    /* Past what is wanted, grow by half, so that a deep queue takes few slabs. */
    uint32_t more = class->slot_count < wanted ? wanted - class->slot_count : class->slot_count / 2;
    return growth_add_slab(writer, class, more);
}

/* A lagging reader loses samples early, rather than stop the writer. */
static struct slot *evict_for(struct ring_writer *writer, size_t size)
{
    for (struct slab *slab = writer->slabs; slab; slab = slab->next) {
        if (slab->slot_size < size)
            continue;
        for (uint32_t keep = slab->class->live_count; slab->busy == slab->slot_count && keep > 0;
             keep--)
            reclaim(writer, slab->class, keep - 1);
        for (uint32_t i = 0; i < slab->slot_count; i++)
            if (slab->slots[i].free)
                return &slab->slots[i];
    }
    return NULL;
}

static ridl_status grow_at_others_cost(struct ring_writer *writer, struct size_class *class)
{
    for (size_t i = 0; i < SIZE_CLASS_COUNT; i++)
        if (&writer->classes[i] != class)
            give_up(writer, &writer->classes[i]);
    /* A returned slab reaches its source only once every reader has let go of it. */
    int tries = tidy(writer, class) ? RETURN_TRIES : 1;
    ridl_status status;
    while ((status = grow(writer, class)) == RIDL_LIMIT && --tries > 0) {
        struct timespec pause = to_timespec(RETURN_PAUSE);
        nanosleep(&pause, NULL);
    }
    return status;
}

ridl_status slabs_provide(struct ring_writer *writer, struct size_class *class, size_t size,
                          struct slot **slot)
{
    growth_collect(writer, true);
    if (size > class->slot_size) {
        resize(writer, class, size);
        tidy(writer, class);
    } else {
        replenish(writer, class);
    }
    if (!class->slot_size)
        resize(writer, class, size);
    if (!class->next_free && !is_starved(writer, class))
        grow(writer, class);
    if ((*slot = class->next_free) || (*slot = evict_for(writer, size)))
        return RIDL_OK;

    ridl_status status = grow_at_others_cost(writer, class);
    *slot = class->next_free;
    if (status == RIDL_OK || *slot)
        return RIDL_OK;
    /* One loan that was too large must not set the size of those that follow. */
    if (class->slot_count == 0)
        give_up(writer, class);
    return status;
}

ridl_status slabs_reserve(struct ring_writer *writer, struct size_class *class, size_t size)
{
    const struct lane_config *config = &writer->config;
    resize(writer, class, size);
    uint32_t wanted = class->depth + slabs_spares(class);
    if (config->fixed) /* each reader pins its holds and its cursor */
        wanted += config->max_loans + config->max_readers * (LANE_DEFAULT_HOLDS + 1);
    ridl_status status = RIDL_OK;
    while (status == RIDL_OK && class->slot_count < wanted)
        status = growth_add_slab(writer, class, wanted - class->slot_count);
    return status;
}
