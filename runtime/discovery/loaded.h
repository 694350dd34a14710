/* Types and contracts made at run time. Each owns the store that its descriptors lie in. */
#ifndef RIDL_RUNTIME_DISCOVERY_LOADED_H
#define RIDL_RUNTIME_DISCOVERY_LOADED_H

#include "ridlc/schema/schema.h"

#include <ridl/status.h>

/* These check the caller's arguments, and give an empty store. */
ridl_status loaded_begin_type(const char *name, const ridl_type **type, schema_store **store);
ridl_status loaded_begin_contract(const char *id, const ridl_contract **contract,
                                  schema_store **store);

/* RIDL_PATH and the catalog. */
void loaded_add_files(schema_store *store);

/* These take the store over, whatever happens, and fail with its first error. */
ridl_status loaded_type(schema_store *store, const char *name, const ridl_type **type);
ridl_status loaded_contract(schema_store *store, const char *id, const ridl_contract **contract);

#endif
