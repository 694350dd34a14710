/* Figures that one user thread keeps, and the control thread reads for a survey. */
#ifndef RIDL_RUNTIME_NODE_GAUGE_H
#define RIDL_RUNTIME_NODE_GAUGE_H

#include "transport/lane.h"
#include "transport/os/cpu.h"

#include <stdatomic.h>

enum {
    GAUGE_TIMINGS = 15
};

/* What a provider has handled. */
struct flow {
    _Atomic uint64_t count, bytes;
};

/* The reading end of a link. Starts as zeros. */
struct gauge {
    _Atomic uint64_t taken; /* the last sample's number */
    _Atomic uint64_t lost;
    /* The first sample published from this time on is timed; 0: none is. */
    _Atomic uint64_t time_after;
    _Atomic uint32_t timed; /* so far */
    _Atomic int64_t timings[GAUGE_TIMINGS];
    /* The control thread's. */
    _Atomic uint32_t reported;
    int64_t latency;
};

/* For its one writer, so with no locked instruction. */
static inline void count_up(_Atomic uint64_t *figure, uint64_t amount)
{
    atomic_store_explicit(figure, atomic_load_explicit(figure, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

static inline void flow_add(struct flow *flow, size_t bytes)
{
    count_up(&flow->count, 1);
    count_up(&flow->bytes, bytes);
}

RARE void gauge_time(struct gauge *gauge, int64_t published);

static inline void gauge_note(struct gauge *gauge, const struct lane_sample *sample, uint64_t lost)
{
    atomic_store_explicit(&gauge->taken, sample->sequence, memory_order_relaxed);
    if (UNLIKELY(lost))
        count_up(&gauge->lost, lost);
    uint64_t after = atomic_load_explicit(&gauge->time_after, memory_order_relaxed);
    if (UNLIKELY(after) && (uint64_t)sample->time >= after)
        gauge_time(gauge, sample->time);
}

/* For the control thread: as ridl_link_report has it. It also has the next samples timed. */
int64_t gauge_latency(struct gauge *gauge);

#endif
