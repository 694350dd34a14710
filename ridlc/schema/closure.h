#ifndef RIDLC_SCHEMA_CLOSURE_H
#define RIDLC_SCHEMA_CLOSURE_H

#include <ridl/descriptor.h>

/* The types that the fields of `types` use, at any depth: each name once, in the order that a
 * reader meets them, and then NULL. The caller frees the list. NULL if there is no memory. */
const ridl_type **schema_closure(const ridl_type *const *types, size_t count);

#endif
