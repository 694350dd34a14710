#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

/* The clock is read once a round trip, just after the send, while this side would only be waiting
 * for the answer. So the readings cut the loop into whole round trips with no gap between them,
 * and neither they nor the bookkeeping delay a message. */
static void ping(struct ends *ends, struct turn *turn)
{
    struct record *record = turn->record;
    int64_t previous = 0;
    bool last = false;
    for (unsigned sent = 0; !last; sent++) {
        bool late = previous > turn->deadline;
        bool warm = sent > turn->warm_up || previous > turn->warm_by;
        last = late || record->count + 1 == turn->count;
        send_next(ends, last);
        int64_t now = now_ns();
        if (warm)
            record->figures[record->count++] = (double)(now - previous) / 2;
        previous = now;
        receive_next(ends);
    }
}

static void pong(struct ends *ends, struct turn *turn)
{
    (void)turn;
    for (bool last = false; !last;) {
        last = receive_next(ends);
        send_next(ends, last);
    }
}

/* clang-format off */
#define PING_AND_PONG                                                                              \
    .roles = {{.name = "ping", .sends = "ping", .receives = "pong", .play = ping},                 \
              {.name = "pong", .sends = "pong", .receives = "ping", .play = pong, .side = 1}},     \
    .series = {{.measures = "half_trip", .caption = "half a round trip", .tally = tally_figures}}
/* clang-format on */

static const struct target pose_targets[] = {
    {.variant = "spin", .against = "iceoryx2", .limit = 0.5},
    {.variant = "spin", .against = "iceoryx", .limit = 0.2},
    {.variant = "spin", .against = "floor", .limit = 1.5, .slack_ns = 75},
    {.variant = "spin", .figure = FIGURE_P99, .against = "iceoryx2", .limit = 0.7},
    {.subject = "ridl/iceoryx-ports", .against = "iceoryx", .limit = 1.15},
    {.subject = "ridl/socket", .variant = "spin", .against = "zeromq", .limit = 0.5},
    {.subject = "ridl/socket", .variant = "sleep", .against = "zeromq", .limit = 0.5},
    {0},
};

const struct scenario pose_pingpong = {
    .name = "pose-pingpong",
    .summary = "a PoseStamped there and back",
    .shapes = {{.variant = "spin", .traffic = {.kind = MESSAGE_POSE}, .wait = WAIT_SPIN},
               {.variant = "sleep", .traffic = {.kind = MESSAGE_POSE}, .wait = WAIT_SLEEP}},
    PING_AND_PONG,
    .targets = pose_targets,
    .depth = 256, /* the most that iceoryx allows */
    .warm_up = 500,
    .count = MAX_SAMPLES,
    .turn_ms = 20,
    .seconds = 10,
};

static const struct target depth_targets[] = {
    {.against = "iceoryx2", .limit = 0.5},
    {.against = ITSELF, .against_variant = ANY_OTHER, .limit = 1.25},
    {.subject = "ridl/iceoryx-ports", .against = "iceoryx", .limit = 1.15},
    {.subject = "ridl/socket", .against = "zeromq", .limit = 1},
    {0},
};

#define SIZE(columns, rows)                                                                        \
    {                                                                                              \
        .variant = #columns "x" #rows,                                                             \
        .traffic = {.kind = MESSAGE_FRAME, .width = (columns), .height = (rows)},                  \
        .wait = WAIT_SPIN, .other_size = (columns) != 640                                          \
    }

const struct scenario depth_pingpong = {
    .name = "depth-pingpong",
    .summary = "a 32FC1 Image of 4 KiB to 16 MiB there and back, spinning",
    .shapes = {SIZE(32, 32), SIZE(64, 64), SIZE(128, 128), SIZE(256, 256), SIZE(640, 480),
               SIZE(1024, 1024), SIZE(2048, 2048)},
    PING_AND_PONG,
    .targets = depth_targets,
    .depth = 4,
    .warm_up = 100,
    .count = 500,
    .turn_ms = 6, /* subjects that copy use it all, and flatness needs many rounds */
    .seconds = 24,
};
