/* Channels as users name them: CONTRACT or NODE:CONTRACT, where CONTRACT is an id or its last
 * parts. A call that fails has said why. */
#ifndef RIDL_TOOLS_RIDL_ADDRESS_H
#define RIDL_TOOLS_RIDL_ADDRESS_H

#include <ridl/ridl.h>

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

/* The same, and it also fails if there are several providers and the address names none. */
bool find_one_channel(ridl_node *node, const char *address, unsigned kinds,
                      struct channel *channel);

#endif
