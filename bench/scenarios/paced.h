/* The roles and tallies that all paced scenarios are made of. A sender keeps a fixed schedule and
 * each message is timed from when it was due, so a stall counts against every message it delays. */
#ifndef RIDL_BENCH_SCENARIOS_PACED_H
#define RIDL_BENCH_SCENARIOS_PACED_H

#include "bench/scenarios/scenario.h"

#define PERIOD_NS(hertz) (INT64_C(1000000000) / (hertz))

#define POSE_AT_1KHZ .kind = MESSAGE_POSE, .period_ns = PERIOD_NS(1000)
#define FRAME_AT_30HZ .kind = MESSAGE_FRAME, .width = 640, .height = 480, .period_ns = PERIOD_NS(30)

/* What a predictive wait may take to learn a stream after a pause. Every subject gets as many. */
#define LEARNING_PERIODS 8

/* Wakes early and spins until a message is due, so that its own waking is not timed. */
void paced_source(struct ends *ends, struct turn *turn);
/* Only sleeps, since it shares its CPU. Its lateness is timed too. */
void paced_sleepy_source(struct ends *ends, struct turn *turn);
/* Receives, and sends each message on if it has a writer. */
void paced_reader(struct ends *ends, struct turn *turn);

/* From being due to being taken, less the time from a loan to its last pixel and on reading. */
void tally_hand_off(const struct record *record, const char *stream, struct samples *samples);
/* From being due to the last pixel read. */
void tally_whole(const struct record *record, const char *stream, struct samples *samples);
/* From being due to the return of `send`. */
void tally_send(const struct record *record, const char *stream, struct samples *samples);

/* clang-format off */
#define SOURCE_AND_READERS                                                                         \
    .paced = true,                                                                                 \
    .roles = {{.name = "source", .sends = "data", .calls = "data", .play = paced_source},          \
              {.name = "sink", .receives = "data", .serves = "data", .play = paced_reader,         \
               .side = 1, .each_reader = true}}

#define LATENCY_SERIES {NULL, "latency", "from being due to being read", tally_hand_off, "data"}
#define HAND_OFF_SERIES                                                                            \
    {NULL, "hand_off", "the hand-off, from the last byte written to the first read",               \
     tally_hand_off, "data"}
#define WHOLE_SERIES                                                                               \
    {"whole", "whole", "the whole message, from being due to the last byte read", tally_whole,     \
     "data"}
/* clang-format on */

#endif
