/* Files and texts, made uniform for the parsers. NULL comes with a report. */
#ifndef RIDLC_SCHEMA_SOURCE_H
#define RIDLC_SCHEMA_SOURCE_H

#include "ridlc/schema/store.h"

schema_source *source_from_file(schema_store *store, const char *path);
schema_source *source_from_text(schema_store *store, const char *label, const char *text,
                                size_t length);

/* For a report about a whole file or folder. */
schema_place source_named(schema_store *store, const char *path);

/* A descriptor's `text`. */
const char *const *source_pieces(schema_store *store, const char *text, size_t length);

#endif
