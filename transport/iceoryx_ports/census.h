/* Counts the host's ports, from the list that RouDi publishes for its introspection. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_CENSUS_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_CENSUS_H

#include "transport/iceoryx_ports/layout.h"
#include "transport/iceoryx_ports/session.h"

#define CENSUS_SERVICE                                                                             \
    {                                                                                              \
        "Introspection", "RouDi_ID", "Port"                                                        \
    }

enum {
    CENSUS_MAX_PUBLISHERS = 512,
    CENSUS_MAX_SUBSCRIBERS = 1024,
    CENSUS_MAX_OF_SERVICE = 256,
};

struct census {
    uint32_t publishers, subscribers; /* of processes other than `runtime` */
    uint32_t of_service;              /* subscribers of `name`, likewise */
};

/* `lists` subscribes to CENSUS_SERVICE. All zeros until RouDi has sent its first. Under the
 * session's lock. */
struct census census_take(iox_sub_t lists, const char *runtime, const struct ports_name *name);

#endif
