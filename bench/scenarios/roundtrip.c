/* Calls, each beside the exchange that its target names, so that both run in the same rounds. */
#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

static void client(struct ends *ends, const struct turn *turn)
{
    bool calls = is_call(ends->writer.stream->kind), last = false;
    for (unsigned sent = 1; !last; sent++) {
        last = sent == turn->warm_up + turn->count ||
               atomic_load_explicit(&turn->record->late, memory_order_relaxed);
        send_next(ends, last);
        if (!calls)
            receive_next(ends);
    }
}

/* A client that blocks in its call has no idle moment, so the server reads the clock: just after
 * its answer, while it would only be waiting. The readings cut the loop into whole round trips. */
static void server(struct ends *ends, const struct turn *turn)
{
    struct record *record = turn->record;
    bool calls = is_call(ends->reader.stream->kind), last = false;
    int64_t previous = now_ns();
    for (unsigned answered = 0; !last; answered++) {
        last = receive_next(ends);
        if (!calls)
            send_next(ends, last);
        int64_t now = now_ns();
        bool late = now > turn->deadline;
        if (late)
            atomic_store_explicit(&record->late, true, memory_order_relaxed);
        /* A starved turn never warms up, and still has to show. */
        if (answered >= turn->warm_up || (last && record->count == 0))
            record->latency_ns[record->count++] = (double)(now - previous);
        previous = now;
    }
}

#define CLIENT_AND_SERVER                                                                          \
    {                                                                                              \
        {.name = "client", .sends = "ping", .receives = "pong", .calls = "call", .play = client},  \
            {.name = "server",                                                                     \
             .sends = "pong",                                                                      \
             .receives = "ping",                                                                   \
             .serves = "call",                                                                     \
             .play = server},                                                                      \
    }

const struct scenario query_roundtrip = {
    .name = "query-roundtrip",
    .summary = "a request and its response, beside a pose there and back",
    .shapes = {{.kind = MESSAGE_QUERY}, {.kind = MESSAGE_POSE}},
    .depth = 256, /* as in pose-pingpong */
    .roles = CLIENT_AND_SERVER,
    .warm_up = 500,
    .count = MAX_SAMPLES,
    .metric = METRIC_ROUND_TRIP,
    .targets = {{.reference = true, .limit = 1.3}},
};

const struct scenario command_roundtrip = {
    .name = "command-roundtrip",
    .summary = "a goal, its acceptance, one progress and the result, beside a query",
    .shapes = {{.kind = MESSAGE_COMMAND}, {.kind = MESSAGE_QUERY}},
    .roles = CLIENT_AND_SERVER,
    .warm_up = 500,
    .count = MAX_SAMPLES,
    .metric = METRIC_ROUND_TRIP,
    .targets = {{.reference = true, .limit = 3}},
};
