#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

enum {
    MESSAGES_PER_CLOCK_READ = 1024
};

static void source(struct ends *ends, struct turn *turn)
{
    /* A user's contract has no field that could say that the turn ends early. */
    int64_t deadline = ends->writer.stream->contract ? INT64_MAX : turn->deadline;
    for (unsigned sent = 0; sent < turn->warm_up; sent++)
        send_next(ends, false);
    for (unsigned sent = 1; sent < turn->count; sent++) {
        if (sent % MESSAGES_PER_CLOCK_READ == 0 && now_ns() > deadline)
            break;
        send_next(ends, false);
    }
    send_next(ends, true);
}

/* The rate is the reader's: only what was taken and checked counts. Lossless readers keep pace
 * with each other, so the first speaks for all. */
static void sink(struct ends *ends, struct turn *turn)
{
    uint64_t warm = ends->received + turn->warm_up, end = warm + turn->count;
    bool last = false;
    while (!last && ends->received < warm)
        last = receive_next(ends);
    int64_t start = now_ns();
    unsigned received = 0;
    for (; !last && ends->received < end; received++)
        last = receive_next(ends);
    double rate = received * 1e9 / (double)(now_ns() - start + 1);
    if (ends->reader.index == 0)
        turn->record->figures[turn->record->count++] = rate;
}

static const struct target targets[] = {
    {.figure = FIGURE_RATE, .against = "iceoryx2", .limit = 4},
    {.figure = FIGURE_RATE, .against = "iceoryx", .limit = 8},
    {.subject = "ridl/iceoryx-ports",
     .figure = FIGURE_RATE,
     .against = "iceoryx",
     .limit = 1 / 1.15},
    {0},
};

const struct scenario pose_throughput = {
    .name = "pose-throughput",
    .summary = "PoseStamped messages as fast as one lossless reader takes them",
    .shapes = {{.variant = "spin", .traffic = {.kind = MESSAGE_POSE}, .wait = WAIT_SPIN}},
    .roles = {{.name = "source", .sends = "data", .play = source},
              {.name = "sink", .receives = "data", .play = sink, .side = 1, .each_reader = true}},
    .series = {{.measures = "rate", .caption = "messages a second", .tally = tally_figures}},
    .targets = targets,
    .depth = 256, /* the most that iceoryx allows */
    .lossless = true,
    .warm_up = 1000,
    .count = 16000,
    .turn_ms = 100,
    .seconds = 10,
};
