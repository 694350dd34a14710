/* RIHS01, ROS 2's type hash. It covers names and types, but not defaults, constants or comments. */
#ifndef RIDLC_SCHEMA_HASH_H
#define RIDLC_SCHEMA_HASH_H

#include "ridlc/schema/store.h"

const char *hash_message(schema_store *store, const ridl_type *type);

/* Of a built message, or of a whole service or action. */
const char *hash_unit(schema_store *store, const schema_unit *unit);

#endif
