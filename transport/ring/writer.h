/* The writer's private state, shared by its files:
 *   writer.c   loan, publish, and the lane's life
 *   seats.c    its readers, which the control thread adds and drops
 *   tap.c      those of them that are in this process
 *   slabs.c    how many slots it has, and of what size
 *   growth.c   where their slabs come from
 *   reclaim.c  when slots and slabs are free again */
#ifndef RIDL_TRANSPORT_RING_WRITER_H
#define RIDL_TRANSPORT_RING_WRITER_H

#include "transport/os/quick_clock.h"
#include "transport/ring/memory.h"
#include "transport/ring/tap.h"

/* Samples of up to 8 KiB are one class, and each further class spans a factor of 8. So one large
 * sample does not make small ones costly, nor cut their depth to its own. */
enum {
    SIZE_CLASS_COUNT = 7
};

struct slot {
    struct ring_slot *shared;
    struct slab *slab;
    struct slot *following; /* the circle of its class's slots, in address order */
    struct slot *younger;   /* its queue, once published */
    uint64_t sequence;
    uint32_t place;
    uint32_t size; /* of its sample, for taps */
    bool free;
    bool is_kept; /* by the writer's user */
};

struct slot_queue {
    struct slot *oldest;
    struct slot **end;
};

struct slab {
    struct ring_memory memory;
    struct size_class *class;
    struct slab *next;
    uint32_t slot_size, slot_count, depth;
    uint32_t busy; /* slots that are not free */
    uint16_t id;
    uint16_t blank_id; /* its id while it was blank, or RING_NO_SLAB */
    bool stale;        /* lends no more, and is returned once it has drained */
    /* A reader whose cursor is in this range may be polling one of its slots. */
    uint64_t first_guessed, last_guessed;
    struct slot slots[];
};

struct size_class {
    struct slot *next_free; /* NULL if there is none */
    uint64_t publish_limit; /* below this sequence, every lossless reader is known to have room */
    uint64_t last_sequence;
    uint32_t slot_size; /* 0: not in use */
    uint32_t slot_count, free_count;
    uint32_t early_notice; /* slabs_prepare is called this many free slots sooner */
    uint32_t live_count;   /* published and not retired */
    uint32_t depth;
    uint32_t revivals;      /* times it was given up as idle */
    uint64_t starved_until; /* growth failed; before this sequence it is not tried again */
};

struct lane_seat {
    struct ring_block *block;
    struct lane_demand demand;
    uint32_t woken_at; /* the value of reader_sleeps that was last answered */
    struct lane_peer peer;
    struct ring_memory block_memory;
    struct ring_tap *tap; /* NULL: the reader maps the ring */
    bool adopted;         /* the user thread knows it, and so must be the one to free it */
    struct lane_seat *next;
    uint16_t announced[RING_MAX_SLABS];
};

struct ring_writer {
    struct lane_writer lane;

    /* The user thread's own. */
    struct ring_shared *ring;
    uint64_t head, tail;
    uint32_t capacity;
    uint32_t seat_count;
    uint32_t deepest_demand, deepest_observer;
    bool has_taps;
    uint32_t pin_count; /* the most slots that its readers can pin */
    struct quick_clock clock;
    struct slot_queue live;    /* readers may still take these */
    struct slot_queue retired; /* below the tail, and pinned when last looked at */
    struct size_class classes[SIZE_CLASS_COUNT];
    struct lane_config config;
    struct ring_supply supply;
    uint16_t last_slab_id;
    /* Until `grower` is joined, that thread has this slab's memory and count, and `supply`. */
    struct slab *ordered;
    pthread_t grower;
    struct lane_seat *seats[LANE_MAX_READERS];

    /* Changed under `lock`. The user thread alone changes `slabs`, so it reads them freely. */
    pthread_mutex_t lock;
    atomic_bool seats_changed;
    struct lane_seat *admitted;
    struct lane_seat *departed;
    struct slab *slabs;
    struct slab *coming; /* announced, and not yet in use: the blank one, or the ordered */
    struct ring_memory ring_memory;
    struct ring_excuse excuse; /* the supply's, as of the newest memory */
};

/* seats.c */
ridl_status seats_admit(struct lane_writer *lane, const struct lane_peer *peer,
                        const struct lane_demand *demand, struct lane_seat **result);
void seats_receive(struct lane_writer *lane, struct lane_seat *seat, const struct lane_note *note);
bool seats_is_sending(struct lane_writer *lane, struct lane_seat *seat);
void seats_survey(struct lane_writer *lane, const struct lane_seat *seat,
                  struct lane_survey *survey);
void seats_drop(struct lane_writer *lane, struct lane_seat *seat);
void seats_adopt(struct ring_writer *writer);
/* Under the lock: tells every reader of the slabs that came and went. */
void seats_announce(struct ring_writer *writer);

/* Brings the user thread's list of seats up to date. */
static inline void seats_refresh(struct ring_writer *writer)
{
    if (UNLIKELY(atomic_load_explicit(&writer->seats_changed, memory_order_relaxed)))
        seats_adopt(writer);
}

/* tap.c */
RARE void taps_publish(const struct ring_writer *writer);
/* Brings the cursors of lossless taps up to date. */
RARE void taps_update_cursors(const struct ring_writer *writer);

/* slabs.c */
/* A free slot of at least `size` bytes: the class's next, or with no memory to be had, any. */
ridl_status slabs_provide(struct ring_writer *writer, struct size_class *class, size_t size,
                          struct slot **slot);
/* Its slots past its depth. */
uint32_t slabs_spares(const struct size_class *class);
/* Makes the slots of the config's max_size. */
ridl_status slabs_reserve(struct ring_writer *writer, struct size_class *class, size_t size);
/* The depth of a reader that asks for `demand`, or with 0 for none, where the usual is `depth`. */
uint32_t slabs_depth_granted(uint32_t slot_size, uint32_t depth, uint32_t demand);
/* Frees or orders slots ahead of need. Never waits. */
void slabs_prepare(struct ring_writer *writer, struct size_class *class);
void slabs_return(struct ring_writer *writer, struct slab *slab);

/* As many as fit the budget, within the bounds. */
static inline uint32_t slots_in(uint32_t budget, uint32_t slot_size, uint32_t least, uint32_t most)
{
    return MIN(MAX(budget / MAX(slot_size, 1), least), most);
}

/* growth.c. A slab has up to `wanted` slots. Adding or ordering one needs none to be on order.
 * A class whose slab cannot be made is starved. */
void growth_make_blank(struct ring_writer *writer);
ridl_status growth_add_slab(struct ring_writer *writer, struct size_class *class, uint32_t wanted);
void growth_order(struct ring_writer *writer, struct size_class *class, uint32_t wanted);
/* Puts an ordered slab to use, once it is made. */
void growth_collect(struct ring_writer *writer, bool waits);
void growth_close(struct ring_writer *writer);

/* reclaim.c */
/* Retires what no reader is owed, and the oldest samples past `keep` of this class. Then frees
 * the slots that no reader pins. */
void reclaim(struct ring_writer *writer, const struct size_class *class, uint32_t keep);
/* Just after reclaim: whether a reader may be looking at one of its slots on a guess. */
bool may_be_polled(const struct ring_writer *writer, const struct slab *slab);
void slot_free(struct slot *slot);

static inline void queue_push(struct slot_queue *queue, struct slot *slot)
{
    slot->younger = NULL;
    *queue->end = slot;
    queue->end = &slot->younger;
}

#endif
