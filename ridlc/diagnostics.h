#ifndef RIDLC_DIAGNOSTICS_H
#define RIDLC_DIAGNOSTICS_H

#include "ridlc/schema/unit.h"

/* Prints the store's diagnostics on standard error, as a compiler does. */
void print_diagnostics(arena *memory, const schema_store *store);

#endif
