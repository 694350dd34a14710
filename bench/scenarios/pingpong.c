#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

/* The clock is read once a round trip, just after the send, while this side would only be waiting
 * for the answer. So the readings cut the loop into whole round trips with no gap between them,
 * and neither they nor the bookkeeping delay a message. */
static void ping(struct ends *ends, const struct turn *turn)
{
    struct record *record = turn->record;
    int64_t previous = 0;
    bool last = false;
    for (unsigned sent = 0; !last; sent++) {
        bool late = previous > turn->deadline;
        last = late || sent == turn->warm_up + turn->count;
        send_next(ends, last);
        int64_t now = now_ns();
        /* A starved turn never warms up, and still has to show. */
        if (sent > turn->warm_up || late)
            record->latency_ns[record->count++] = (double)(now - previous) / 2;
        previous = now;
        receive_next(ends);
    }
}

static void pong(struct ends *ends, const struct turn *turn)
{
    (void)turn;
    for (bool last = false; !last;) {
        last = receive_next(ends);
        send_next(ends, last);
    }
}

#define PING_AND_PONG                                                                              \
    {                                                                                              \
        {.name = "ping", .sends = "ping", .receives = "pong", .play = ping},                       \
            {.name = "pong", .sends = "pong", .receives = "ping", .play = pong},                   \
    }

const struct scenario pose_pingpong = {
    .name = "pose-pingpong",
    .summary = "a PoseStamped there and back",
    .shapes = {{.kind = MESSAGE_POSE}},
    .depth = 256, /* the most that iceoryx allows */
    .roles = PING_AND_PONG,
    .warm_up = 500,
    .count = MAX_SAMPLES,
    .metric = METRIC_HALF_TRIP,
    .targets = {{.against = "floor", .limit = 1.5, .slack_ns = 75},
                {.against = "iceoryx", .limit = 0.2}},
};

const struct scenario depth_pingpong = {
    .name = "depth-pingpong",
    .summary = "a 32FC1 Image there and back",
    .shapes = {{MESSAGE_FRAME, 32, 32},
               {MESSAGE_FRAME, 64, 64},
               {MESSAGE_FRAME, 128, 128},
               {MESSAGE_FRAME, 256, 256},
               {MESSAGE_FRAME, 640, 480},
               {MESSAGE_FRAME, 1024, 1024},
               {MESSAGE_FRAME, 2048, 2048}},
    .depth = 4,
    .roles = PING_AND_PONG,
    .warm_up = 100,
    .count = 500,
    .metric = METRIC_HALF_TRIP,
    .targets = {{.limit = 1.25}},
};
