/* Three processes, each with a thread for each of three streams. The middle one reads every message
 * and sends a new one of the same size. */
#include "bench/scenarios/paced.h"

static const struct traffic colour = {FRAME_AT_30HZ, .pixel_bytes = 3}, pose = {POSE_AT_1KHZ};

static const struct target targets[] = {
    {.figure = FIGURE_LOST},
    {.variant = "sleep", .figure = FIGURE_CPU, .against = "cyclonedds", .limit = 0.5},
    {0},
};

#define SENSES(stream) .name = "sensors", .sends = (stream), .play = paced_sleepy_source
#define FILTERS(stream)                                                                            \
    .name = "filter", .receives = (stream), .sends = stream "-out", .play = paced_reader,          \
    .side = 1, .forwards = true
#define PLANS(stream) .name = "planner", .receives = stream "-out", .play = paced_reader

const struct scenario pipeline = {
    .name = "pipeline",
    .summary = "colour and depth at 30 Hz and a pose at 1 kHz, through three processes",
    .shapes = {{.variant = "sleep", .traffic = {FRAME_AT_30HZ}, .wait = WAIT_SLEEP},
               {.variant = "auto", .traffic = {FRAME_AT_30HZ}, .wait = WAIT_AUTO}},
    .roles = {{SENSES("depth")},
              {SENSES("pose"), .joins = true, .traffic = &pose},
              {SENSES("colour"), .joins = true, .traffic = &colour},
              {FILTERS("depth")},
              {FILTERS("pose"), .joins = true, .traffic = &pose},
              {FILTERS("colour"), .joins = true, .traffic = &colour},
              {PLANS("depth")},
              {PLANS("pose"), .joins = true, .traffic = &pose},
              {PLANS("colour"), .joins = true, .traffic = &colour}},
    .series = {{NULL, "hand_off", "a depth frame's two hand-offs", tally_hand_off, "depth-out"},
               {"whole", "whole", "a whole depth frame, end to end", tally_whole, "depth-out"},
               {"colour", "whole", "a whole colour frame, end to end", tally_whole, "colour-out"},
               {"pose", "latency", "a pose, end to end", tally_whole, "pose-out"}},
    .targets = targets,
    .depth = 4, /* of frames; poses get as long a queue in time */
    .paced = true,
    .whole = true,
    .warm_up = LEARNING_PERIODS,
    .count = 7,
    .seconds = 22,
    .settle_seconds = 10,
};
