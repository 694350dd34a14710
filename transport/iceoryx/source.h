#ifndef RIDL_TRANSPORT_ICEORYX_SOURCE_H
#define RIDL_TRANSPORT_ICEORYX_SOURCE_H

#include "transport/region.h"

/* Each region is a chunk of iceoryx's pools, which the domain's keeper loans until the last copy
 * of the lease closes. No iceoryx code runs in the caller's process. */
region_source iceoryx_region;
/* For a region that can be done without, and so must not use up a far larger chunk. */
region_source iceoryx_snug_region;

#endif
