#include "tools/ridl/follow.h"

#include "tools/ridl/subcommand.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    OPTION_TIMEOUT = 1100,
    DEEPEST_QUEUE = 16000
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct follower *follower = state->input;
    if (key == 'n')
        follower->most = parse_count("--count", argument, 1, UINT64_MAX);
    else if (key == OPTION_TIMEOUT)
        follower->timeout = MAX(1, parse_duration("--timeout", argument));
    else
        return parse_address(key, argument, &follower->address);
    return 0;
}

static const struct argp_option options[] = {
    {"count", 'n', "N", 0, "End after N messages", 0},
    {"timeout", OPTION_TIMEOUT, "TIME", 0,
     "Fail if nothing comes for TIME (5, 200ms, 1m). Until then, wait even for a contract that is "
     "not known yet",
     0},
    {0},
};

const struct argp follower_grammar = {.options = options, .parser = parse_option};

bool follower_open(struct follower *follower, unsigned kinds)
{
    catch_stop_signals();
    follower->deadline = follower->timeout ? deadline_in(follower->timeout) : RIDL_FOREVER;
    struct wanted_channel wanted = {follower->address, kinds, .deadline = follower->deadline,
                                    .is_patient = follower->timeout > 0};
    struct channel *channel = &follower->channel;
    follower->failed = true;
    if (!(follower->node = open_tool_node()))
        return false;
    if (!await_channel(follower->node, &wanted, channel)) {
        follower->failed = !should_stop();
        return false;
    }
    /* A provider that comes back may have a new name, as `ridl pub` has. */
    if (channel->contract->kind == RIDL_OUTPUT_STREAM && !strchr(follower->address, ':'))
        *channel->node = 0;
    ridl_subscriber_options deep = {.observer = true, .depth = DEEPEST_QUEUE};
    follower->failed = ridl_connect_subscriber(follower->node, channel->contract,
                                               *channel->node ? channel->node : NULL, &deep,
                                               &follower->subscriber) != RIDL_OK;
    if (follower->failed)
        complain_of_ridl();
    else if (channel->providers == 0 && isatty(STDERR_FILENO))
        say("waiting for a provider of %s", follower->address);
    return !follower->failed;
}

int follower_close(struct follower *follower)
{
    ridl_node_close(follower->node);
    ridl_contract_free(follower->channel.contract);
    return follower->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool follower_is_on(const struct follower *follower)
{
    return !follower->failed && !should_stop();
}

/* `echo | head` on a quiet channel would otherwise last until its next write. */
static void notice_closed_pipe(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (poll(&output, 1, 0) > 0 && output.revents & POLLERR)
        raise(SIGPIPE);
}

const void *follower_take(struct follower *follower, int64_t until)
{
    const void *message;
    int64_t wait = until ? next_wait(MIN(until, follower->deadline)) : 0;
    ridl_status status = ridl_take(follower->subscriber, wait, &message);
    if (status == RIDL_OK) {
        if (follower->timeout)
            follower->deadline = deadline_in(follower->timeout);
        return message;
    }
    if (status == RIDL_PEER_LOST) {
        if (isatty(STDERR_FILENO))
            say("the provider has gone; waiting for another");
    } else if (status != RIDL_TIMEOUT) {
        follower->failed = complain_of_ridl();
    } else if (until && ridl_monotonic_ns() >= follower->deadline) {
        follower->failed = complain("nothing came for %g s: %s", (double)follower->timeout / 1e9,
                                    ridl_last_error());
    } else if (until) {
        notice_closed_pipe();
    }
    return NULL;
}
