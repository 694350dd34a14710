/* A scenario is the work that every subject does: who sends what to whom, and what is timed. */
#ifndef RIDL_BENCH_SCENARIOS_SCENARIO_H
#define RIDL_BENCH_SCENARIOS_SCENARIO_H

#include "bench/harness/usage.h"
#include "bench/report/statistics.h"
#include "bench/scenarios/target.h"
#include "bench/subjects/payload.h"

#include <stdatomic.h>

enum {
    MAX_ROLES = 9,
    MAX_READERS = 64,
    MAX_PLAYERS = 1 + MAX_READERS, /* threads that play a role */
    MAX_SHAPES = 8,
    MAX_SERIES = 4,
    MAX_SAMPLES = 2000 /* of one player, in one turn */
};

/* What one player saw of one paced message. Time between `in` and `out` is the player's own, and
 * time from there to the next player's `in` is the transport's. All 0 if the message was lost. */
struct mark {
    int64_t in, out;
    int64_t sent; /* when `send` returned */
};

/* What one player noted. Only it writes here. */
struct track {
    const struct role *role;
    int64_t opening, connecting, connected; /* when it began and ended opening its ends */
    size_t count;                           /* of marks, in this turn */
    struct mark marks[MAX_SAMPLES];
};

/* What one turn measured. */
struct record {
    /* Tells a role that reads no clock that the turn is over. */
    _Alignas(128) atomic_bool late;
    char gap[127]; /* so that polling it never meets a line that is being written */
    /* Of a scenario that is not paced. One role writes them. */
    size_t count;
    double figures[MAX_SAMPLES];
    struct track tracks[MAX_PLAYERS];
};

/* One player's ends for one shape. They last from turn to turn. */
struct ends {
    struct writer writer;
    struct reader reader;
    uint64_t sent, received, lost;
};

/* One player's part in one subject's go at one shape. */
struct turn {
    unsigned warm_up, count; /* messages */
    /* Unless it is paced, a slow or starved turn ends its warm-up, and then itself, by the clock.
     */
    int64_t warm_by, deadline;
    int64_t period_ns, jitter_ns;
    bool crowded; /* it shares its CPU with others of its role */
    bool loaded;  /* or with busy processes */
    struct record *record;
    struct track *track;
    struct spent began; /* a role that sets this anew leaves what came before out of its CPU */
};

struct traffic {
    enum message_kind kind;
    uint32_t width, height; /* of a frame */
    uint32_t pixel_bytes;   /* 1, 3 or 4; 0 is 4 */
    int64_t period_ns;      /* of a paced scenario; 0 is back to back */
};

/* A thread of a worker process. It sends on and receives from the streams of these names, if any;
 * where the traffic is a call, it calls or serves instead. */
struct role {
    const char *name;
    const char *sends, *receives;
    const char *calls, *serves;
    void (*play)(struct ends *ends, struct turn *turn);
    unsigned side;                 /* which of the two CPUs it has */
    bool each_reader;              /* there is a process of it for each of the shape's readers */
    bool joins;                    /* it runs in the process of the role before it */
    bool forwards;                 /* what it loses is missed, and counted, by the next */
    const struct traffic *traffic; /* instead of the shape's */
};

/* One way to run a scenario. A subject that has its wait gets a row of results for it. */
struct shape {
    const char *variant; /* its name */
    struct traffic traffic;
    enum waiting wait;
    uint32_t readers;        /* 0 is 1 */
    unsigned jitter_percent; /* of the period, either way */
    bool reference;          /* it is there to be compared with, within each round */
    bool other_size;         /* so a bare subject leaves it out */
};

/* One thing that is measured in each turn. */
struct series {
    const char *key; /* of its own object in the result; NULL: in the result itself */
    const char *measures, *caption;
    void (*tally)(const struct record *record, const char *stream, struct samples *samples);
    const char *stream; /* whose readers' marks count */
};

/* Each list ends at its first entry of zeros. */
struct scenario {
    const char *name, *summary;
    struct shape shapes[MAX_SHAPES];
    struct role roles[MAX_ROLES];
    struct series series[MAX_SERIES];
    const struct target *targets;
    uint32_t depth;
    bool lossless, paced, whole; /* as in `struct stream` */
    const char *contract;
    size_t contract_bytes;
    unsigned warm_up, count; /* of the shape's messages, in a turn */
    unsigned turn_ms;        /* the most that a turn lasts, unless it is paced */
    unsigned seconds;        /* of rounds, in a full run */
    unsigned settle_seconds; /* of further rounds, for verdicts within the noise */
    /* For ridl alone. Each turn has new processes and no first go, and each series is a result,
     * whose variant is its key. */
    bool from_cold;
};

extern const struct scenario pose_pingpong, depth_pingpong, pose_throughput, pose_1khz, depth_30hz,
    depth_fanout, query_roundtrip, command_roundtrip, pipeline, startup;

/* The tally of a scenario that is not paced. */
static inline void tally_figures(const struct record *record, const char *stream,
                                 struct samples *samples)
{
    (void)stream;
    for (size_t i = 0; i < record->count; i++)
        samples_add(samples, record->figures[i]);
}

static inline void send_next(struct ends *ends, bool last)
{
    ends->writer.send(&ends->writer, number_of(++ends->sent, last));
}

/* Counts any gap as loss. True for the turn's last message. */
static inline bool receive_next(struct ends *ends)
{
    uint64_t number = ends->reader.receive(&ends->reader);
    uint64_t place = place_of(number);
    if (place <= ends->received)
        subject_fail("a message arrived twice or out of order");
    ends->lost += place - ends->received - 1;
    ends->received = place;
    return number & 1;
}

#endif
