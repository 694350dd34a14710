/* Defaults, constants and quoted strings. Each call moves `place->at` past what it has read, and
 * reports a failure. */
#ifndef RIDLC_SCHEMA_VALUE_H
#define RIDLC_SCHEMA_VALUE_H

#include "ridlc/schema/store.h"

/* Fills the field's `defaults` and `default_count`. */
bool value_parse(schema_store *store, schema_place *place, ridl_field *field);

/* From the opening quote to its partner on the same line; gives the text between. */
const char *value_parse_quoted(schema_store *store, schema_place *place);

/* The reverse of value_parse_quoted. */
const char *value_quoted(arena *memory, const char *text, char quote);

/* Item `index` of some integers or floats, with the fewest digits that read back the same. */
const char *value_number(arena *memory, ridl_item item, const void *items, size_t index);

#endif
