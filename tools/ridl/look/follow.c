#include "tools/ridl/look/follow.h"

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

ridl_status follower_connect(const struct follower *follower, ridl_subscriber_options how,
                             ridl_subscriber **observer)
{
    const struct channel *channel = &follower->channel;
    how.observer = true;
    return ridl_connect_subscriber(follower->node, channel->contract,
                                   *channel->node ? channel->node : NULL, &how, observer);
}

static bool attach(struct follower *follower, bool is_patient, int tries)
{
    struct wanted_channel wanted = {follower->address, follower->kinds,
                                    .deadline = follower->deadline, .is_patient = is_patient};
    struct channel *channel = &follower->channel;
    ridl_contract_free(channel->contract);
    if (!await_channel(follower->node, &wanted, channel)) {
        follower->failed = !should_stop();
        return false;
    }
    /* A provider that comes back may have a new name, as `ridl pub` has. */
    if (channel->contract->kind == RIDL_OUTPUT_STREAM && !strchr(follower->address, ':'))
        *channel->node = 0;
    ridl_subscriber_options deep = {.depth = DEEPEST_QUEUE};
    ridl_status status = follower_connect(follower, deep, &follower->subscriber);
    if (status == RIDL_MISMATCH && tries > 1)
        return attach(follower, is_patient, tries - 1);
    if (status != RIDL_OK) {
        follower->failed = complain_of_ridl();
    } else if (ridl_peer_count(follower->subscriber) == 0 && isatty(STDERR_FILENO)) {
        say("waiting for a provider of %s", follower->address);
        explain_no_link(follower->node, follower->address, channel);
    }
    return !follower->failed;
}

bool follower_open(struct follower *follower, unsigned kinds)
{
    catch_stop_signals();
    follower->kinds = kinds;
    follower->deadline = follower->timeout ? deadline_in(follower->timeout) : RIDL_FOREVER;
    follower->failed = !(follower->node = open_tool_node());
    return !follower->failed && attach(follower, follower->timeout > 0, MOST_TRIES);
}

bool follower_renew(struct follower *follower)
{
    if (!follower->is_outdated || follower->failed || should_stop())
        return false;
    say("%s has changed; going on with the new one", follower->channel.contract->id);
    follower->is_outdated = false;
    ridl_close(follower->subscriber);
    return attach(follower, true, MOST_TRIES);
}

int follower_close(struct follower *follower)
{
    ridl_node_close(follower->node);
    ridl_contract_free(follower->channel.contract);
    return follower->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool follower_is_on(const struct follower *follower)
{
    return !follower->failed && !follower->is_outdated && !should_stop();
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
    } else if (status == RIDL_MISMATCH) { /* one that is not of types fails the next connect */
        follower->is_outdated = true;
    } else if (status != RIDL_TIMEOUT) {
        follower->failed = complain_of_ridl();
    } else if (until && ridl_monotonic_ns() >= follower->deadline) {
        follower->failed = complain("nothing came for %g s: %s", (double)follower->timeout / 1e9,
                                    ridl_last_error());
        if (ridl_peer_count(follower->subscriber) == 0)
            explain_no_link(follower->node, follower->address, &follower->channel);
    } else if (until) {
        notice_closed_pipe();
    }
    return NULL;
}
