/* A scenario is the work that every subject does: who sends what to whom, and what is timed. */
#ifndef RIDL_BENCH_SCENARIOS_SCENARIO_H
#define RIDL_BENCH_SCENARIOS_SCENARIO_H

#include "bench/subjects/subject.h"

#include <stdatomic.h>

enum {
    MAX_ROLES = 2,
    MAX_SHAPES = 8,
    MAX_TARGETS = 4,
    MAX_SAMPLES = 2000 /* in one turn */
};

/* What one turn measured. Starts as zeros. One role writes it. */
struct record {
    /* Tells a role that reads no clock that the deadline has passed. */
    _Alignas(128) atomic_bool late;
    char gap[127]; /* so that polling it never meets a line that is being written */
    double msgs_per_s;
    size_t count;
    double latency_ns[MAX_SAMPLES];
};

/* One worker's ends for one shape. They last from turn to turn. */
struct ends {
    struct writer writer;
    struct reader reader;
    uint64_t sent, received, lost;
};

/* One subject's go at one shape, within a round. */
struct turn {
    unsigned warm_up, count; /* messages */
    int64_t deadline;        /* a starved turn ends here, with fewer messages */
    struct record *record;
};

/* One worker process. It sends on and receives from the streams of these names, if any; where the
 * shape is a call, it calls or serves instead. */
struct role {
    const char *name;
    const char *sends, *receives;
    const char *calls, *serves;
    void (*play)(struct ends *ends, const struct turn *turn);
};

/* What is exchanged. A subject has a row of results for each. */
struct shape {
    enum message_kind kind;
    uint32_t width, height; /* of a frame */
};

/* Of times, a round's headline is the p50. */
enum metric {
    METRIC_HALF_TRIP,
    METRIC_ROUND_TRIP,
    METRIC_RATE
};

/* A limit on a ridl subject's headline over another's: at most for latency, at least for rate. */
struct target {
    const char *against; /* a subject; NULL: its own, between any two sizes */
    bool reference;      /* against its own reference instead */
    double limit;
    double slack_ns; /* being no more than this much slower is enough too */
};

/* Each list ends at its first entry of zeros. */
struct scenario {
    const char *name, *summary;
    /* Frames come by rising size. A shape of another kind than the first is a reference: it is
     * there to be compared with, within each round. */
    struct shape shapes[MAX_SHAPES];
    uint32_t depth;
    bool lossless;
    struct role roles[MAX_ROLES];
    unsigned warm_up, count;
    enum metric metric;
    struct target targets[MAX_TARGETS];
};

extern const struct scenario pose_pingpong, depth_pingpong, pose_throughput, query_roundtrip,
    command_roundtrip;

/* A message's number is twice its place in the stream, plus one if it is the turn's last. */
static inline void send_next(struct ends *ends, bool last)
{
    ends->writer.send(&ends->writer, ++ends->sent << 1 | last);
}

/* Counts any gap as loss. True for the turn's last message. */
static inline bool receive_next(struct ends *ends)
{
    uint64_t number = ends->reader.receive(&ends->reader);
    uint64_t place = number >> 1;
    if (place <= ends->received)
        subject_fail("a message arrived twice or out of order");
    ends->lost += place - ends->received - 1;
    ends->received = place;
    return number & 1;
}

#endif
