/* One sensor at its own rate, to readers that wait in each way. */
#include "bench/scenarios/paced.h"

/* clang-format off */
#define EVERY_WAIT(flow)                                                                           \
    {{.variant = "sleep", .traffic = {flow}, .wait = WAIT_SLEEP},                                  \
     {.variant = "spin", .traffic = {flow}, .wait = WAIT_SPIN},                                    \
     {.variant = "auto", .traffic = {flow}, .wait = WAIT_AUTO},                                    \
     {.variant = "sleep, 1% jitter", .traffic = {flow}, .wait = WAIT_SLEEP, .jitter_percent = 1},  \
     {.variant = "auto, 1% jitter", .traffic = {flow}, .wait = WAIT_AUTO, .jitter_percent = 1},    \
     {.variant = "sleep, 10% jitter", .traffic = {flow}, .wait = WAIT_SLEEP, .jitter_percent = 10},\
     {.variant = "auto, 10% jitter", .traffic = {flow}, .wait = WAIT_AUTO, .jitter_percent = 10}}

#define WAITING_TARGETS                                                                            \
    {.variant = "sleep", .against = BEST_PEER, .limit = 1.1},                                      \
    {.variant = "sleep", .figure = FIGURE_P99, .against = BEST_PEER, .limit = 1.1},                \
    {.variant = "sleep", .figure = FIGURE_CPU, .against = BEST_PEER, .limit = 1.1},                \
    {.variant = "spin", .against = "iceoryx2", .limit = 0.5},                                      \
    {.variant = "auto", .against = ANY_SUBJECT, .against_variant = "sleep", .limit = 0.1},         \
    {.variant = "auto", .figure = FIGURE_CPU, .limit = 6},                                         \
    {.variant = "auto, 1% jitter", .against = ITSELF, .against_variant = "sleep, 1% jitter",       \
     .limit = 1},                                                                                  \
    {.variant = "auto, 10% jitter", .against = ITSELF, .against_variant = "sleep, 10% jitter",     \
     .limit = 1},                                                                                  \
    {.variant = "auto", .figure = FIGURE_P99, .against = ITSELF, .against_variant = "sleep",       \
     .limit = 1.1, .loaded = true}
/* clang-format on */

static const struct target pose_targets[] = {
    WAITING_TARGETS,
    {.subject = "ridl/iceoryx-ports", .against = "iceoryx", .limit = 1.15},
    {.subject = "ridl/socket", .variant = "sleep", .against = "zeromq", .limit = 0.5},
    {.subject = "ridl/socket", .variant = "spin", .against = "zeromq", .limit = 0.5},
    {0},
};

const struct scenario pose_1khz = {
    .name = "pose-1khz",
    .summary = "a PoseStamped every millisecond",
    .shapes = EVERY_WAIT(POSE_AT_1KHZ),
    SOURCE_AND_READERS,
    .series = {LATENCY_SERIES},
    .targets = pose_targets,
    .depth = 256,
    .warm_up = LEARNING_PERIODS,
    .count = 100,
    .seconds = 18,
    .settle_seconds = 17,
};

static const struct target depth_targets[] = {
    WAITING_TARGETS,
    {.variant = "sleep", .figure = FIGURE_WHOLE, .against = BEST_PEER, .limit = 1.1},
    {.subject = "ridl/iceoryx-ports", .figure = FIGURE_WHOLE, .against = "iceoryx", .limit = 1.15},
    {.subject = "ridl/socket", .figure = FIGURE_WHOLE, .against = "zeromq", .limit = 1},
    {0},
};

const struct scenario depth_30hz = {
    .name = "depth-30hz",
    .summary = "a 640x480 32FC1 Image at 30 Hz, every pixel written and read",
    .shapes = EVERY_WAIT(FRAME_AT_30HZ),
    SOURCE_AND_READERS,
    .series = {HAND_OFF_SERIES, WHOLE_SERIES},
    .targets = depth_targets,
    .depth = 4,
    .whole = true,
    .warm_up = LEARNING_PERIODS,
    .count = 7,
    .seconds = 40,
    .settle_seconds = 30,
};

/* clang-format off */
#define FAN(name, count, waiting)                                                                  \
    {.variant = (name), .traffic = {FRAME_AT_30HZ}, .wait = (waiting), .readers = (count)}
/* clang-format on */

static const struct target fanout_targets[] = {
    {.variant = "1 reader, spin", .against = "iceoryx2", .limit = 0.5},
    {.variant = "4 readers, spin", .against = "iceoryx2", .limit = 0.5},
    {.variant = "16 readers, spin", .against = "iceoryx2", .limit = 0.5},
    {.variant = "1 reader, sleep", .against = "iceoryx2", .limit = 1},
    {.variant = "4 readers, sleep", .against = "iceoryx2", .limit = 1},
    {.variant = "16 readers, sleep", .against = "iceoryx2", .limit = 1},
    {.figure = FIGURE_LOST},
    {0},
};

const struct scenario depth_fanout = {
    .name = "depth-fanout",
    .summary = "a 640x480 32FC1 Image at 30 Hz, to readers that all spin or all sleep",
    .shapes = {FAN("1 reader, spin", 1, WAIT_SPIN), FAN("4 readers, spin", 4, WAIT_SPIN),
               FAN("16 readers, spin", 16, WAIT_SPIN), FAN("1 reader, sleep", 1, WAIT_SLEEP),
               FAN("4 readers, sleep", 4, WAIT_SLEEP), FAN("16 readers, sleep", 16, WAIT_SLEEP)},
    SOURCE_AND_READERS,
    .series = {{NULL, "publish", "the writer's loan and publish", tally_send, "data"}},
    .targets = fanout_targets,
    .depth = 4,
    .warm_up = 1, /* no wait here learns */
    .count = 5,
    .seconds = 30,
    .settle_seconds = 18,
};
