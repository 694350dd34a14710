/* Looking on at one channel, through its providers' restarts, as echo and hz do. */
#ifndef RIDL_TOOLS_RIDL_LOOK_FOLLOW_H
#define RIDL_TOOLS_RIDL_LOOK_FOLLOW_H

#include "tools/ridl/address.h"

#include <argp.h>

/* Starts as all zeros. */
struct follower {
    const char *address;
    uint64_t most;   /* --count; 0 for no end */
    int64_t timeout; /* --timeout; 0 for none */
    int64_t deadline;
    unsigned kinds;
    ridl_node *node;
    struct channel channel;
    ridl_subscriber *subscriber;
    bool failed;
    bool is_outdated; /* the provider has come back with other types; see follower_renew */
};

/* The operand, --count and --timeout, for an argp child whose input is a follower. */
extern const struct argp follower_grammar;

/* Also catches the stop signals. It is to be closed even if this fails. */
bool follower_open(struct follower *follower, unsigned kinds);

/* If it is outdated, replaces its contract and its subscriber. False if it was not, or that fails.
 */
bool follower_renew(struct follower *follower);

/* One more observer of the same channel. */
ridl_status follower_connect(const struct follower *follower, ridl_subscriber_options how,
                             ridl_subscriber **observer);

/* Gives the exit status. */
int follower_close(struct follower *follower);

/* A sample to release, or NULL if none came by the time `until`, which may be 0. */
const void *follower_take(struct follower *follower, int64_t until);

/* Whether to go on: nothing has failed or changed, and nobody has asked to stop. */
bool follower_is_on(const struct follower *follower);

#endif
