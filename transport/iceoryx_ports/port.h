/* A publisher or subscriber. Thread-safe; each call may wait some seconds for RouDi. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_PORT_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_PORT_H

#include "transport/iceoryx_ports/layout.h"
#include "transport/iceoryx_ports/session.h"
#include "transport/os/cpu.h"

struct port_plan {
    struct ports_name name;
    uint32_t depth; /* of a subscriber's queue; 0: a publisher */
    uint32_t history;
};

struct port {
    iox_pub_t publisher;
    iox_sub_t subscriber;
    struct port_plan plan;
    iox_pub_storage_t publisher_storage;
    iox_sub_storage_t subscriber_storage;
};

/* It is offered, or subscribed, when this returns. */
ridl_status port_open(const struct port_plan *plan, struct port **result);

/* RouDi takes back its loans, holds and queue. NULL is ignored. */
void port_close(struct port *port);

/* For whoever has a port, before each use of it. A RouDi that monitors destroys the ports of a
 * paused process without telling it, and to touch one then aborts, or harms its next owner. */
bool ports_are_revoked(void);
RARE ridl_status fail_revoked(void);

/* Like session_lock, and false too if they are revoked. */
bool ports_lock(void);

#endif
