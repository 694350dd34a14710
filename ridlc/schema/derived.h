/* The messages that ROS 2 makes from a service or an action, such as "pkg/srv/T_Event". Bags
 * hold them, but define only the service or action. */
#ifndef RIDLC_SCHEMA_DERIVED_H
#define RIDLC_SCHEMA_DERIVED_H

#include "ridlc/schema/names.h"

/* The ending that makes `word` the name of one, or NULL. */
const char *derived_suffix(const type_family *family, const char *word);

/* Enters it in the store, with the bookkeeping types that it needs. NULL if it is not one. */
schema_unit *derived_add(schema_store *store, const type_name *name);

#endif
