/* The readers and writers of other participants, and what ROS 2 is told of ours. Thread-safe. */
#ifndef RIDL_TOOLS_BRIDGE_GRAPH_H
#define RIDL_TOOLS_BRIDGE_GRAPH_H

#include "tools/bridge/port.h"

struct remote {
    dds_instance_handle_t handle, participant;
    bool is_writer, is_best_effort, is_durable;
    uint32_t depth;
    char *topic, *type;
    char *user_data; /* with a zero after it; may be NULL */
    size_t user_data_size;
    struct remote *next;
};

bool graph_open(const char *ros_node);
/* After network_close. */
void graph_close(void);

/* It rises whenever a remote comes or goes. */
uint64_t graph_version(void);

/* The visitor runs under the graph's lock, so it must not call Cyclone DDS. */
typedef void remote_visitor(const struct remote *remote, void *user);
void graph_visit(const char *topic, remote_visitor *visit, void *user);

/* From user data of the form "key=value;key=value;". "" if it is not there. */
void find_user_value(const char *user_data, const char *key, char value[HASH_SIZE]);

/* Adds a port to the bridge's ROS 2 node, or removes it. */
void graph_announce(const struct port *port, bool is_open);

#endif
