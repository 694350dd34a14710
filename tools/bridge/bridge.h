/* Carries named channels to and from a DDS domain. Whatever goes wrong is said on the console. */
#ifndef RIDL_TOOLS_BRIDGE_BRIDGE_H
#define RIDL_TOOLS_BRIDGE_BRIDGE_H

#include <ridl/ridl.h>

/* Where the provider is, and who is on the other side. */
enum way {
    TO_ROS,   /* here; ROS 2 */
    FROM_ROS, /* ROS 2 */
    EXPORT,   /* here; another bridge */
    IMPORT,   /* behind another bridge */
    WAY_COUNT
};

#define TALLIES(X)                                                                                 \
    X(CARRIED, "carried")                                                                          \
    X(LOST, "lost")                                                                                \
    X(LATE, "late")                                                                                \
    X(MALFORMED, "malformed")                                                                      \
    X(MISMATCHED, "mismatched")                                                                    \
    X(FAILED, "failed")

#define TALLY_ENUMERATOR(name, word) name,
enum tally {
    TALLIES(TALLY_ENUMERATOR) TALLY_COUNT
};

enum {
    MOST_ROUTES = 256,
    MOST_ADDRESSES = 32,
    LONGEST_ROS_NAME = 200
};

struct route_plan {
    enum way way;
    const char *address;
    const char *name; /* in ROS 2 */
    bool is_named;    /* by the user */
    const char *type; /* in ROS 2, or NULL for the contract's own */
    int64_t max_age;  /* or RIDL_FOREVER */
    int64_t timeout;  /* of a call that comes with none */
    /* Only FROM_ROS: what is to be provided, and by which node. */
    const ridl_contract *contract;
    char node[RIDL_NODE_NAME_SIZE];

    uint64_t tallies[TALLY_COUNT]; /* for reading once the bridge has ended */
};

struct bridge_plan {
    uint32_t domain;
    const char *ros_node;
    int64_t link_timeout;
    const char *interfaces[MOST_ADDRESSES], *peers[MOST_ADDRESSES];
    size_t interface_count, peer_count;
    struct route_plan routes[MOST_ROUTES];
    size_t route_count;
    bool is_json;
};

/* "to-ros" and so on, as the options are spelled. */
extern const char *const way_names[WAY_COUNT];
extern const char *const tally_words[TALLY_COUNT];

/* Runs until should_stop. False if it could not start. */
bool run_bridge(ridl_node *node, struct bridge_plan *plan);

#endif
