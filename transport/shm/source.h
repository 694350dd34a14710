#ifndef RIDL_TRANSPORT_SHM_SOURCE_H
#define RIDL_TRANSPORT_SHM_SOURCE_H

#include "transport/region.h"

/* Each region is a memfd whose size is sealed. It needs no lease, and no host. */
region_source shm_region;

#endif
