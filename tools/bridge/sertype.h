/* Teaches Cyclone DDS a keyless type whose samples are parcels, so it never looks inside one. */
#ifndef RIDL_TOOLS_BRIDGE_SERTYPE_H
#define RIDL_TOOLS_BRIDGE_SERTYPE_H

#include "tools/bridge/parcel.h"

/* It equals no other, so no two readers share a parcel. dds_create_topic_sertype takes it over. */
struct ddsi_sertype *sertype_new(const char *type_name);

/* How many parcels arrived and were dropped untaken since the last call. */
uint64_t sertype_collect_unread(struct ddsi_sertype *type);

#endif
