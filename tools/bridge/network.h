/* The process's one DDS participant, and the interfaces that it may use. */
#ifndef RIDL_TOOLS_BRIDGE_NETWORK_H
#define RIDL_TOOLS_BRIDGE_NETWORK_H

#include "tools/bridge/bridge.h"

#include <dds/dds.h>

extern dds_entity_t participant;

bool network_open(const struct bridge_plan *plan);

/* Ends every entity, and Cyclone's threads. */
void network_close(void);

/* Random, and never 0. */
uint64_t new_identity(void);

#endif
