/* Making a slab takes about a millisecond a megabyte, and its readers a little more to map it. So a
 * bulky lane has a blank one from the start, and a thread makes each further one ahead of need. */
#include "transport/ring/writer.h"

#include "transport/os/error.h"
#include "transport/os/spawn.h"

#include <stdlib.h>
#include <sys/param.h>
#include <utlist.h>

enum {
    LARGEST_SLAB = 16 << 20, /* unless one slot is larger */
    SMALLEST_SLAB = 32 << 10,
    BLANK_SLAB = 2 << 20,
    STARVED_SAMPLES = 64,
};

static void starve(const struct ring_writer *writer, struct size_class *class)
{
    class->starved_until = writer->head + STARVED_SAMPLES;
}

static ridl_status choose_id(struct ring_writer *writer, uint16_t *id)
{
    bool taken[RING_MAX_SLABS] = {0};
    for (const struct slab *slab = writer->slabs; slab; slab = slab->next)
        taken[slab->id % RING_MAX_SLABS] = true;
    for (int tries = 0; tries <= RING_MAX_SLABS; tries++) {
        *id = ++writer->last_slab_id;
        if (*id != RING_NO_SLAB && !taken[*id % RING_MAX_SLABS])
            return RIDL_OK;
    }
    return fail(RIDL_LIMIT, "a lane cannot have more than %d slabs", RING_MAX_SLABS);
}

/* With no memory or id yet. */
static struct slab *plan(struct size_class *class, uint32_t wanted, uint32_t budget)
{
    uint32_t count = slots_in(budget, class->slot_size, 1, MIN(wanted, RING_MAX_SLAB_SLOTS));
    struct slab *slab = calloc(1, sizeof *slab + count * sizeof *slab->slots);
    if (slab)
        *slab = (struct slab){.class = class,
                              .slot_size = class->slot_size,
                              .slot_count = count,
                              .depth = class->depth};
    return slab;
}

static ridl_status find_memory(struct ring_writer *writer, struct slab *slab)
{
    uint32_t fewest = slots_in(SMALLEST_SLAB, slab->slot_size, 1, slab->slot_count);
    return ring_memory_create(&writer->supply, slab->slot_size, &slab->slot_count, fewest,
                              &slab->memory);
}

static void join_circle(struct size_class *class, struct slab *slab, struct slab *others)
{
    struct slot *first = &slab->slots[0], *last = &slab->slots[slab->slot_count - 1];
    last->following = first;
    for (; others; others = others->next) {
        if (others->class == class && !others->stale) {
            struct slot *end = &others->slots[others->slot_count - 1];
            last->following = end->following;
            end->following = first;
            break;
        }
    }
    class->slot_count += slab->slot_count;
    class->free_count += slab->slot_count;
    if (!class->next_free)
        class->next_free = first;
}

/* It takes the place of the slab that was coming, if there was one. */
static void put_to_use(struct ring_writer *writer, struct slab *slab)
{
    slab->first_guessed = writer->head;
    for (uint32_t i = 0; i < slab->slot_count; i++)
        slab->slots[i] = (struct slot){
            .shared = (void *)((char *)slab->memory.start + (size_t)i * slab->slot_size),
            .slab = slab,
            .following = &slab->slots[i + 1],
            .place = ring_place(slab->id, i),
            .free = true,
        };
    if (!slab->stale)
        join_circle(slab->class, slab, writer->slabs);
    writer->lane.source = ring_source_name(slab->memory.source);

    pthread_mutex_lock(&writer->lock);
    writer->coming = NULL;
    writer->excuse = writer->supply.excuse;
    LL_PREPEND(writer->slabs, slab);
    seats_announce(writer);
    pthread_mutex_unlock(&writer->lock);
}

static void set_coming(struct ring_writer *writer, struct slab *slab)
{
    pthread_mutex_lock(&writer->lock);
    writer->coming = slab;
    seats_announce(writer);
    pthread_mutex_unlock(&writer->lock);
}

void growth_make_blank(struct ring_writer *writer)
{
    struct slab *blank = calloc(1, sizeof *blank);
    if (blank && choose_id(writer, &blank->id) == RIDL_OK &&
        ring_memory_create_spare(&writer->supply, writer->ring_memory.source, BLANK_SLAB,
                                 &blank->memory) == RIDL_OK)
        set_coming(writer, blank);
    else
        free(blank); /* the first loan asks for what it needs */
}

static void drop_blank(struct ring_writer *writer)
{
    struct slab *blank = writer->coming;
    set_coming(writer, NULL);
    ring_memory_close(&blank->memory);
    free(blank);
}

static void divide_blank(struct ring_writer *writer, struct slab *slab)
{
    struct slab *blank = writer->coming;
    slab->memory = blank->memory;
    slab->blank_id = blank->id;
    /* At the same index. No later slab may have this id, or a paused reader could miss the change.
     */
    slab->id = writer->last_slab_id = (uint16_t)(blank->id + RING_MAX_SLABS);
    put_to_use(writer, slab);
    free(blank);
}

ridl_status growth_add_slab(struct ring_writer *writer, struct size_class *class, uint32_t wanted)
{
    bool fits_blank = writer->coming && class->slot_size <= BLANK_SLAB;
    struct slab *slab = plan(class, wanted, fits_blank ? BLANK_SLAB : LARGEST_SLAB);
    if (!slab)
        return fail_errno("cannot make a slab");
    if (fits_blank) {
        divide_blank(writer, slab);
        return RIDL_OK;
    }
    if (writer->coming)
        drop_blank(writer);
    ridl_status status = choose_id(writer, &slab->id);
    if (status == RIDL_OK)
        status = find_memory(writer, slab);
    if (status == RIDL_OK) {
        put_to_use(writer, slab);
    } else {
        free(slab);
        starve(writer, class);
    }
    return status;
}

static void *make_ordered(void *context)
{
    struct ring_writer *writer = context;
    if (find_memory(writer, writer->ordered) == RIDL_OK)
        set_coming(writer, writer->ordered);
    return NULL;
}

void growth_order(struct ring_writer *writer, struct size_class *class, uint32_t wanted)
{
    writer->ordered = plan(class, wanted, LARGEST_SLAB);
    if (writer->ordered && choose_id(writer, &writer->ordered->id) == RIDL_OK &&
        spawn_thread("ridl-growth", make_ordered, writer, &writer->grower) == RIDL_OK)
        return;
    free(writer->ordered);
    writer->ordered = NULL;
    starve(writer, class);
}

void growth_collect(struct ring_writer *writer, bool waits)
{
    struct slab *slab = writer->ordered;
    if (!slab || (waits ? pthread_join : pthread_tryjoin_np)(writer->grower, NULL) != 0)
        return;
    writer->ordered = NULL;
    if (writer->coming) {
        put_to_use(writer, slab);
        return;
    }
    if (!slab->stale)
        starve(writer, slab->class);
    free(slab);
}

void growth_close(struct ring_writer *writer)
{
    growth_collect(writer, true);
    if (writer->coming)
        drop_blank(writer);
}
