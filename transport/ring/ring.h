/* The ring: a lane in shared memory, whichever source that comes from. layout.h has the protocol.
 */
#ifndef RIDL_TRANSPORT_RING_RING_H
#define RIDL_TRANSPORT_RING_RING_H

#include "transport/lane.h"

#define RING_FAMILY "ring"

enum ring_source {
    RING_ICEORYX,
    RING_SHM,
    RING_PRIVATE, /* not shared, so only taps can read it */
    RING_SOURCE_COUNT
};

/* A ring transport's settings: the sources that it may use, in order. */
struct ring_sources {
    enum ring_source first, last;
};

ridl_status ring_open_writer(const struct transport *transport, const struct lane_config *config,
                             struct lane_writer **result);

ridl_status ring_open_reader(const struct transport *transport, struct lane_peer *peer,
                             const struct lane_demand *demand, const struct lane_note *note,
                             struct packet_fds *fds, struct lane_reader **result);

#endif
