/* Lanes over iceoryx's publishers and subscribers, on the RouDi that the user runs.
 *   writer.c, reader.c  the lane; layout.h has its protocol
 *   copies.c            what is published before a reader has its port
 *   binding.c           the module, which links iceoryx
 *   session.c           this process's registration, and what probe.c learns beforehand
 *   port.c, census.c    making ports, and counting them first */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_PORTS_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_PORTS_H

#include "transport/lane.h"

#define PORTS_NAME "iceoryx-ports"

/* Compiled into iceoryx. */
enum {
    PORTS_MAX_DEPTH = 256,
    PORTS_MAX_HISTORY = 16,
    PORTS_MAX_LOANS = 8,
    PORTS_MAX_HOLDS = 256,
};

extern const struct lane_limits ports_limits;

ridl_status ports_prepare(void);

ridl_status ports_open_writer(const struct transport *transport, const struct lane_config *config,
                              struct lane_writer **result);

ridl_status ports_open_reader(const struct transport *transport, struct lane_peer *peer,
                              const struct lane_demand *demand, const struct lane_note *note,
                              struct packet_fds *fds, struct lane_reader **result);

#endif
