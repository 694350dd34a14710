#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

enum {
    MESSAGES_PER_CLOCK_READ = 1024
};

static void source(struct ends *ends, const struct turn *turn)
{
    for (unsigned sent = 0; sent < turn->warm_up; sent++)
        send_next(ends, false);
    for (unsigned sent = 1; sent < turn->count; sent++) {
        if (sent % MESSAGES_PER_CLOCK_READ == 0 && now_ns() > turn->deadline)
            break;
        send_next(ends, false);
    }
    send_next(ends, true);
}

/* The rate is the reader's: only what was taken and checked counts. */
static void sink(struct ends *ends, const struct turn *turn)
{
    for (uint64_t warm = ends->received + turn->warm_up; ends->received < warm;)
        if (receive_next(ends))
            return;
    int64_t start = now_ns();
    unsigned received = 1;
    while (!receive_next(ends))
        received++;
    turn->record->msgs_per_s = received * 1e9 / (double)(now_ns() - start);
}

const struct scenario pose_throughput = {
    .name = "pose-throughput",
    .summary = "PoseStamped messages as fast as one lossless reader takes them",
    .shapes = {{.kind = MESSAGE_POSE}},
    .depth = 256, /* the most that iceoryx allows */
    .lossless = true,
    .roles = {{.name = "source", .sends = "poses", .play = source},
              {.name = "sink", .receives = "poses", .play = sink}},
    .warm_up = 1000,
    .count = 16000,
    .metric = METRIC_RATE,
    .targets = {{.against = "iceoryx", .limit = 8}},
};
