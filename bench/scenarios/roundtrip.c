/* Calls, each beside the exchange that its target names, so that both run in the same rounds. */
#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

static void client(struct ends *ends, struct turn *turn)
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
static void server(struct ends *ends, struct turn *turn)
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
        bool warm = answered >= turn->warm_up || previous > turn->warm_by;
        if (warm && record->count < turn->count)
            record->figures[record->count++] = (double)(now - previous);
        previous = now;
    }
}

/* clang-format off */
#define CLIENT_AND_SERVER                                                                          \
    .roles = {{.name = "client", .sends = "ping", .receives = "pong", .calls = "call",             \
               .play = client},                                                                    \
              {.name = "server", .sends = "pong", .receives = "ping", .serves = "call",            \
               .play = server, .side = 1}},                                                        \
    .series = {{.measures = "round_trip", .caption = "a whole round trip",                         \
                .tally = tally_figures}},                                                          \
    .warm_up = 500, .count = MAX_SAMPLES, .turn_ms = 20, .seconds = 6

#define SPINNING(name, message) .variant = (name), .traffic = {.kind = (message)}, .wait = WAIT_SPIN
/* clang-format on */

static const struct target query_targets[] = {
    {.variant = "query", .against = "iceoryx2", .limit = 0.5},
    {.variant = "query", .against = ITSELF, .against_variant = "pose", .limit = 1.3},
    {0},
};

const struct scenario query_roundtrip = {
    .name = "query-roundtrip",
    .summary = "a request and its response, beside a pose there and back, spinning",
    .shapes = {{SPINNING("query", MESSAGE_QUERY)},
               {SPINNING("pose", MESSAGE_POSE), .reference = true}},
    CLIENT_AND_SERVER,
    .targets = query_targets,
    .depth = 256, /* as in pose-pingpong */
};

static const struct target command_targets[] = {
    {.variant = "command", .against = ITSELF, .against_variant = "query", .limit = 3},
    {0},
};

const struct scenario command_roundtrip = {
    .name = "command-roundtrip",
    .summary = "a goal, its acceptance, one progress and the result, beside a query",
    .shapes = {{SPINNING("command", MESSAGE_COMMAND)},
               {SPINNING("query", MESSAGE_QUERY), .reference = true}},
    CLIENT_AND_SERVER,
    .targets = command_targets,
};
