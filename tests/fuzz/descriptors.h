/* What must hold for whatever the schema library makes of a text. */
#ifndef RIDL_TESTS_FUZZ_DESCRIPTORS_H
#define RIDL_TESTS_FUZZ_DESCRIPTORS_H

#include "ridlc/schema/unit.h"

/* Builds all that was added. A failure has an error that points into its line. What is built has a
 * sound layout, reads back from its own text as the same thing, and can be written as C. */
void check_store(schema_store *store);

#endif
