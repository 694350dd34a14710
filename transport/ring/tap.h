/* A tap is a reader inside the writer's process, which passes samples on to one that maps nothing.
 * It has a seat like any other, so history, depth, back-pressure and pins are the ring's own. */
#ifndef RIDL_TRANSPORT_RING_TAP_H
#define RIDL_TRANSPORT_RING_TAP_H

#include "transport/lane.h"

enum {
    TAP_HOLDS = LANE_DEFAULT_HOLDS
};

struct ring_tap {
    const struct ring_tap_ops *ops;
    struct ring_writer *writer;
    struct lane_seat *seat;
    uint64_t next; /* the sample that ring_tap_hold looks for */
};

struct ring_tap_ops {
    /* Control. Tells the far reader that its samples begin at `next`. Calls nothing below. */
    ridl_status (*offer)(struct ring_tap *tap);
    /* Control. As the writer's own. */
    bool (*is_sending)(struct ring_tap *tap);
    /* Control. Once it returns the tap touches no sample, but the next three may still come. */
    void (*stop)(struct ring_tap *tap);
    /* These three are the user thread's. This one follows a publish, and fence W2. */
    void (*published)(struct ring_tap *tap);
    /* For a lossless far reader: the sample that it will take next. */
    uint64_t (*cursor)(struct ring_tap *tap);
    /* Asks for the writer's doorbell to be rung when that moves. */
    void (*arm)(struct ring_tap *tap);
    void (*free)(struct ring_tap *tap);
};

struct tapped_sample {
    void *bytes;
    uint64_t sequence;
    int64_t time;
    uint32_t size;
    uint32_t depth; /* how many such samples the far reader may fall behind by */
};

/* As a ring writer's admit. Unless it fails, the seat then owns the tap. */
ridl_status ring_tap_admit(struct lane_writer *lane, const struct lane_peer *peer,
                           const struct lane_demand *demand, struct ring_tap *tap,
                           struct lane_seat **result);

/* These two are for one thread at a time. Holds the next sample that is still within the reader's
 * depth as number `hold`, below TAP_HOLDS. False if there is none. */
bool ring_tap_hold(struct ring_tap *tap, uint32_t hold, struct tapped_sample *sample);
void ring_tap_release_all(struct ring_tap *tap);

/* The number of the next sample to be published. From any thread. */
uint64_t ring_tap_head(const struct ring_tap *tap);

#endif
