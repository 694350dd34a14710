/* Built units as C headers or Python stubs, in memory. */
#ifndef RIDLC_EMIT_EMIT_H
#define RIDLC_EMIT_EMIT_H

#include "ridlc/schema/unit.h"

/* Gives the text of a header for each of the store's units, keyed by its path in the output folder.
 * Each header also includes the file `shared` of that folder, unless it is NULL. Names that would
 * clash in C are added to the store's errors. */
dict *emit_headers(arena *memory, schema_store *store, const char *shared);

/* Likewise, but one stub for the Python package. */
dict *emit_stubs(arena *memory, schema_store *store);

#endif
