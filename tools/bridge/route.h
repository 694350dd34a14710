/* One named channel on its way across, with a thread of its own.
 *
 * The thread waits for a provider, here or in another bridge's offer, and then has the carrier for
 * that kind of channel open its ends and move what comes. When the provider goes it closes them
 * all and starts again, which is how every link heals. */
#ifndef RIDL_TOOLS_BRIDGE_ROUTE_H
#define RIDL_TOOLS_BRIDGE_ROUTE_H

#include "tools/bridge/bridge.h"
#include "tools/bridge/port.h"
#include "tools/ridl/console.h"

#include <pthread.h>

/* The longest between two steps of a carrier. */
#define TICK RIDL_MS(20)

enum {
    MOST_PORTS = 8,
    CALL_DEPTH = 1024,
    MOST_CALLS = 256,
    SENDERS_KEPT = 32,
    PROBLEM_SIZE = 1024
};

/* What is known of a remote writer. */
struct sender {
    dds_instance_handle_t handle;
    bool is_mismatched;
    uint64_t number; /* another bridge's last */
    /* For ROS 2: how far its clock is behind ours, and the evidence for a new value. */
    bool is_lag_known;
    int64_t stamp, wall, heard; /* its last message, by its clock and our two */
    int64_t lag, new_lag, new_lag_since;
    unsigned new_lag_count;
};

/* The channel that a route has found. */
struct binding {
    const ridl_contract *contract; /* NULL: none */
    char node[RIDL_NODE_NAME_SIZE], id[RIDL_CONTRACT_ID_SIZE];
    uint32_t history;
    uint64_t bridge, offer; /* between two bridges: the exporter, and this opening of its route */
};

struct route {
    struct route_plan *plan;
    struct binding binding;
    ridl_node *tool_node;
    ridl_node *node;      /* the provider's stand-in, when that is on the other side */
    ridl_contract marked; /* what that provides */
    const char *marked_pieces[2];
    char *text;
    ridl_codec *codecs[RIDL_ROLE_COUNT];
    void *endpoint;
    struct port ports[MOST_PORTS];
    struct sender senders[SENDERS_KEPT];
    size_t sender_count;
    const struct carrier *carrier;
    void *state; /* the carrier's; zeros at first */

    ridl_watcher *watcher;
    bool must_look;
    int64_t missing_since, next_try;
    uint64_t graph_version;
    char problem[PROBLEM_SIZE];
    int64_t next_warnings[TALLY_COUNT];
    pthread_t thread;
    int doorbell;
    _Atomic bool is_ending;
};

struct carrier {
    size_t state_size;
    bool waits_itself; /* a step lasts up to a TICK */
    bool (*open)(struct route *route);
    /* Moves what is ready. False: close the route, and start again. */
    bool (*step)(struct route *route);
    /* May be NULL. Also after a failed open. The route itself closes the ports and the endpoint. */
    void (*close)(struct route *route);
};

extern const struct carrier stream_sender, stream_receiver, call_exporter, call_importer,
    service_server, service_client, action_server, action_client;

struct route *route_start(ridl_node *node, struct route_plan *plan);
void route_ask_to_end(struct route *route);
void route_end(struct route *route);

static inline bool is_ros(const struct route *route)
{
    return route->plan->way == TO_ROS || route->plan->way == FROM_ROS;
}

static inline bool has_local_provider(const struct route *route)
{
    return route->plan->way == TO_ROS || route->plan->way == EXPORT;
}

/* Says how things stand, unless that was also the last thing said. Gives false. */
__attribute__((format(printf, 2, 3))) bool route_say(struct route *route, const char *format, ...);

/* Counts what did not cross, and now and then says why. */
__attribute__((format(printf, 4, 5))) void route_count(struct route *route, enum tally tally,
                                                       uint64_t count, const char *format, ...);

static inline void count_carried(struct route *route)
{
    route->plan->tallies[CARRIED]++;
}

/* One of `ports`, whose data wakes the route. */
struct port *route_open_port(struct route *route, const struct port_plan *plan);
void route_close_port(struct port *port);

/* As port_send, and a failure is counted. */
bool route_send(struct route *route, struct port *port, struct parcel *parcel);

struct sender *route_sender(struct route *route, const struct port *port,
                            dds_instance_handle_t handle);

/* False, and counted, if a get has run past its end. */
bool is_whole(struct route *route, const struct parcel *parcel);

/* A parcel's message, checked, with the room that a loan needs for it. */
struct body {
    const ridl_codec *codec;
    const void *payload;
    size_t size, room;
};

/* False, and counted, if it is malformed. With no codec there is nothing to decode. */
bool get_body(struct route *route, struct parcel *parcel, const ridl_codec *codec,
              struct body *body);

#endif
