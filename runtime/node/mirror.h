/* How a provider of an input stream, a query or a command shows its observers what it handles: it
 * copies each thing into one lossy lane, which exists only while somebody observes.
 *
 *   | prefix | message, if any | record | client's name | reason |
 *
 * The record comes last, so that an observer takes these as it takes any sample. */
#ifndef RIDL_RUNTIME_NODE_MIRROR_H
#define RIDL_RUNTIME_NODE_MIRROR_H

#include "transport/lane.h"

#include <ridl/observe.h>

#include <pthread.h>
#include <stdatomic.h>

#define MIRROR_LANE RIDL_ROLE_OUTPUT

struct endpoint;

struct mirror {
    atomic_bool is_on;
    size_t observers;     /* under the control lock */
    pthread_mutex_t lock; /* for the rest; the control thread holds it only to change `writer` */
    struct lane_writer *writer;
    uint64_t dropped; /* since the last copy, for want of memory */
};

/* One thing that a provider handled. */
struct reflection {
    ridl_event event;
    const char *peer;
    const void *message; /* may be NULL */
    int64_t time;        /* when the peer sent it; 0: the provider sends it now */
    ridl_call call;
    ridl_status outcome;
    const char *reason; /* may be NULL */
};

static inline bool mirror_is_on(const struct mirror *mirror)
{
    return atomic_load_explicit(&mirror->is_on, memory_order_relaxed);
}

/* Under the control lock. Gives the lane to seat one more observer in. Each success has one leave,
 * after that seat is dropped. */
ridl_status mirror_join(struct endpoint *provider, struct lane_writer **writer);
void mirror_leave(struct mirror *mirror);

/* Never waits for an observer. */
__attribute__((noinline)) void mirror_show(struct mirror *mirror, const struct reflection *what);

/* The rest is for the observer. As lane_peer's verify. */
ridl_status mirror_verify(const ridl_contract *contract, const void *sample, size_t size);
/* Corrects what the lane said of a copy to what holds for its original. */
void mirror_correct_info(const void *message, ridl_sample_info *info);
ridl_observation mirror_read(const ridl_contract *contract, const void *message);

#endif
