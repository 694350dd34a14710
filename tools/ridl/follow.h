/* Looking on at one channel, through its providers' restarts, as echo and hz do. */
#ifndef RIDL_TOOLS_RIDL_FOLLOW_H
#define RIDL_TOOLS_RIDL_FOLLOW_H

#include "tools/ridl/address.h"

#include <argp.h>

/* Starts as all zeros. */
struct follower {
    const char *address;
    uint64_t most;   /* --count; 0 for no end */
    int64_t timeout; /* --timeout; 0 for none */
    int64_t deadline;
    ridl_node *node;
    struct channel channel;
    ridl_subscriber *subscriber;
    bool failed;
};

/* The operand, --count and --timeout, for an argp child whose input is a follower. */
extern const struct argp follower_grammar;

/* Also catches the stop signals. It is to be closed even if this fails. */
bool follower_open(struct follower *follower, unsigned kinds);

/* Gives the exit status. */
int follower_close(struct follower *follower);

/* A sample to release, or NULL if none came by the time `until`, which may be 0. */
const void *follower_take(struct follower *follower, int64_t until);

/* Whether to go on: nothing has failed, and nobody has asked to stop. */
bool follower_is_on(const struct follower *follower);

#endif
