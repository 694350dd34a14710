/* Types: from the text of .msg, .srv and .action files to descriptors. */
#ifndef RIDLC_SCHEMA_MESSAGE_H
#define RIDLC_SCHEMA_MESSAGE_H

#include "ridlc/schema/names.h"

/* Parses the whole lines from `start` up to `end` as one message. Faults make `unit` malformed. */
schema_message *message_parse(schema_store *store, schema_unit *unit, const char *name,
                              schema_place start, const char *end);

/* Parses all the parts of `name`, and enters them in the store. NULL if another has that name. */
schema_unit *types_add(schema_store *store, const type_name *name, schema_place start,
                       const char *end);
schema_unit *types_add_file(schema_store *store, const type_name *name, const char *path);
void types_add_definition(schema_store *store, const type_name *name, schema_source *source);

/* The unit that was added with this name or is on the search path. NULL comes with a report. */
schema_unit *types_find(schema_store *store, schema_place place, const type_name *name);

/* Finds the types that the unit uses, lays its messages out and hashes them. */
bool types_build(schema_store *store, schema_unit *unit);

/* The same for one message whose fields' types are all built. */
bool message_build(schema_store *store, schema_message *message);

#endif
