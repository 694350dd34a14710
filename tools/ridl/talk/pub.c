#include "tools/ridl/subcommand.h"
#include "tools/ridl/talk/input.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

struct pub {
    struct input input;
    double rate;
    uint64_t most;   /* 0 if it is not given */
    int64_t readers; /* -1 likewise */
    ridl_node *named_node;
    ridl_publisher *publisher;
    int64_t due;
};

static const struct argp_option options[] = {
    {"rate", 'r', "HZ", 0,
     "Publish HZ times a second; a MESSAGE, or a FILE of one, is repeated until Ctrl-C", 0},
    {"count", 'n', "N", 0, "Publish one message N times, or the first N of several", 0},
    {"times", 't', NULL, OPTION_ALIAS, NULL, 0},
    {"once", '1', NULL, 0, "The same as --count 1", 0},
    {"wait-for-readers", 'w', "N", 0,
     "First wait for N readers of an output stream (default: 1, or 0 with --rate alone)", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct pub *pub = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &pub->input;
    else if (key == 'r')
        pub->rate = MAX(1e-6, parse_positive("--rate", argument));
    else if (key == 'n' || key == 't')
        pub->most = parse_count("--count", argument, 1, UINT64_MAX);
    else if (key == '1')
        pub->most = 1;
    else if (key == 'w')
        pub->readers = (int64_t)parse_count("--wait-for-readers", argument, 0, 256);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = INPUT_OPERANDS,
    .doc = "Publish messages: to the provider of an input stream, or as the provider of an output "
           "stream, under the name NODE if that is given.\v" INPUT_HELP
           " Without --rate they go as fast as the readers take them.",
    .children = (const struct argp_child[]){{.argp = &input_grammar}, {0}},
};

static ridl_status provide(struct pub *pub, const ridl_publisher_options *how)
{
    const struct channel *channel = &pub->input.channel;
    bool is_named = strchr(pub->input.address, ':');
    if (!is_named && channel->providers > 0)
        say("%s has a provider already, so readers that name none will fail",
            channel->contract->id);
    ridl_status status = is_named ? ridl_node_open(channel->node, NULL, &pub->named_node) : RIDL_OK;
    if (status != RIDL_OK)
        return status;
    return ridl_provide_publisher(is_named ? pub->named_node : pub->input.node, channel->contract,
                                  how, &pub->publisher);
}

static bool open_publisher(struct pub *pub)
{
    struct input *input = &pub->input;
    const struct channel *channel = &input->channel;
    bool provides = channel->contract->kind == RIDL_OUTPUT_STREAM;
    ridl_publisher_options how = {.timeout = STOP_INTERVAL, .lossless = provides && pub->rate == 0};
    if ((provides ? provide(pub, &how)
                  : ridl_connect_publisher(input->node, channel->contract, channel->node, &how,
                                           &pub->publisher)) != RIDL_OK)
        return !complain_of_ridl();
    bool is_endless = pub->rate > 0 && !pub->most;
    size_t peers = !provides ? 1 : pub->readers >= 0 ? (size_t)pub->readers : !is_endless;
    return await_peers(pub->publisher, peers, deadline_in(input->timeout),
                       !provides    ? channel->node
                       : peers == 1 ? "a reader"
                                    : "readers");
}

static bool publish(struct pub *pub, size_t room)
{
    int64_t deadline = deadline_in(pub->input.timeout);
    ridl_status status;
    do {
        void *loan;
        if ((status = ridl_loan(pub->publisher, room, &loan)) != RIDL_OK)
            break;
        if (!input_fill(&pub->input, loan))
            return false;
        status = ridl_publish(pub->publisher, loan);
    } while (status == RIDL_FULL && next_wait(deadline));
    if (status != RIDL_OK && !should_stop())
        complain_of_ridl();
    return status == RIDL_OK;
}

/* A late wake is made up for, but a pause brings no burst after it. */
static bool await_turn(struct pub *pub)
{
    if (pub->rate == 0)
        return !should_stop();
    int64_t period = llround(1e9 / pub->rate), now = ridl_monotonic_ns();
    pub->due = now - pub->due > period + STOP_INTERVAL ? now : pub->due + period;
    return sleep_until(pub->due);
}

static bool publish_all(struct pub *pub)
{
    struct input *input = &pub->input;
    size_t room;
    /* A fault in the first message is found before any reader is disturbed. */
    if (!input_next(input, &room) || !open_publisher(pub))
        return false;
    pub->due = INT64_MIN / 2;
    for (uint64_t sent = 1; await_turn(pub); sent++) {
        if (!publish(pub, room))
            return false;
        if (sent == pub->most)
            break;
        /* At its end the reader still has the last message. */
        size_t next_room;
        if (input_next(input, &next_room))
            room = next_room;
        else if (input->failed || input->count > 1 || input->stream == stdin ||
                 (pub->rate == 0 && !pub->most))
            break;
    }
    return true;
}

static int run(int argc, char **argv)
{
    struct pub pub = {.readers = -1};
    parse_arguments(&grammar, argc, argv, &pub);
    if (input_open(&pub.input, STREAM_KINDS) && !publish_all(&pub))
        pub.input.failed = true;
    pub.input.failed &= !should_stop();
    ridl_node_close(pub.named_node);
    return input_close(&pub.input);
}

const struct subcommand pub_command = {"pub", "Publish messages", &grammar, STREAM_KINDS, run};
