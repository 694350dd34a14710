/* Channels as users name them: CONTRACT or NODE:CONTRACT, where CONTRACT is an id or its last
 * parts. A call that fails has said why. */
#ifndef RIDL_TOOLS_RIDL_ADDRESS_H
#define RIDL_TOOLS_RIDL_ADDRESS_H

#include <ridl/ridl.h>

enum {
    MOST_TRIES = 4 /* of a step that fails if a provider restarts in the middle of it */
};

/* This command's own node, such as ridl.echo.4711, or NULL. The caller closes it. */
ridl_node *open_tool_node(void);

/* "output stream", "input stream", "query" or "command" */
const char *kind_name(ridl_kind kind);

bool address_matches(const char *address, const char *node, const char *contract_id);

struct channel {
    const ridl_contract *contract; /* the caller frees it with ridl_contract_free */
    /* The node that was named, or else the only provider, or else "". */
    char node[RIDL_NODE_NAME_SIZE];
    size_t providers; /* live ones that the address matches */
};

/* Looks among the live providers, and then in RIDL_PATH and the catalog. It fails if the address
 * fits no contract, or several, or one that is not of `kinds` (see KIND_BIT). */
bool find_channel(ridl_node *node, const char *address, unsigned kinds, struct channel *channel);

struct wanted_channel {
    const char *address;
    unsigned kinds;
    bool to_provide;  /* an output stream, which may then have any number of providers */
    int64_t deadline; /* of waiting for a provider */
    bool is_patient;  /* an unknown name is waited for too, not taken for a slip */
};

/* The same, for a channel to connect to. It also fails if there are several providers and none is
 * named. Any kind but an output stream needs the name of one, so it waits until there is one. It
 * says nothing if should_stop ends that. */
bool await_channel(ridl_node *node, const struct wanted_channel *wanted, struct channel *channel);

/* Says which providers there are of another name, or that the one meant does not answer. */
void explain_no_link(ridl_node *node, const char *address, const struct channel *channel);

/* Blocks until an endpoint has `count` peers. After a moment it says that it waits for `whom`. */
bool await_peers(void *endpoint, size_t count, int64_t deadline, const char *whom);

/* For a wait that a deadline or should_stop may end: the next timeout, or 0 if it has ended. */
int64_t next_wait(int64_t deadline);

/* RIDL_FOREVER stays as it is. */
int64_t deadline_in(int64_t timeout);

#endif
