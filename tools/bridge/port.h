/* A DDS reader or writer of parcels, with a topic of its own. It never meets another of this
 * process, and sending never waits for the network. One thread at a time uses it. */
#ifndef RIDL_TOOLS_BRIDGE_PORT_H
#define RIDL_TOOLS_BRIDGE_PORT_H

#include "tools/bridge/parcel.h"

enum {
    DDS_NAME_SIZE = 320,
    HASH_SIZE = 72
};

struct port_plan {
    char topic[DDS_NAME_SIZE], type[DDS_NAME_SIZE];
    char hash[HASH_SIZE]; /* "" if there is none */
    bool is_writer, is_best_effort;
    bool is_durable; /* a late reader gets the newest `depth` */
    uint32_t depth;
    int64_t lifespan; /* after which a parcel is not sent again; 0: none */
    const void *user_data;
    size_t user_data_size;
};

struct port {
    struct port_plan plan;
    dds_entity_t topic, entity; /* 0 unless it is open */
    struct ddsi_sertype *sertype;
};

/* `on_data` may be NULL, and runs on one of Cyclone's threads. A failure is said. */
bool port_open(struct port *port, const struct port_plan *plan, dds_on_data_available_fn on_data,
               void *user);
/* A writer first gives its readers a second to acknowledge. */
void port_close(struct port *port);

/* The parcel ends here, whatever the result. */
bool port_send(struct port *port, struct parcel *parcel);

/* The next parcel, or NULL. It is ended with port_release. */
struct parcel *port_take(struct port *port, dds_sample_info_t *info);
void port_release(struct parcel *parcel);

/* How many parcels a reader has missed since the last call. */
uint64_t port_collect_lost(struct port *port);

size_t port_match_count(const struct port *port);

#endif
