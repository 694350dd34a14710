/* The inside of a store, and how its parts report faults. */
#ifndef RIDLC_SCHEMA_STORE_H
#define RIDLC_SCHEMA_STORE_H

#include "ridlc/schema/unit.h"

#include <fts.h>
#include <locale.h>

#define NOWHERE ((schema_place){0})

typedef struct exclusion {
    const char *real_path; /* should the pattern be a path */
    bool used;
} exclusion;

struct schema_store {
    arena memory;
    bool lenient;
    locale_t c_locale;

    dict *types;     /* units of types, by name */
    dict *messages;  /* their parts, by name */
    dict *contracts; /* units, by id */
    schema_unit **added;
    size_t added_count;
    schema_unit *first_built, *last_built;

    struct search_root *roots; /* the best first */
    dict *root_keys;
    dict *packages;       /* by the folder of a file */
    dict *contract_files; /* those added, by real path */
    dict *exclusions;     /* by pattern */
    dict *inputs;
    dict *idl_files;    /* by real path */
    dict *idl_sections; /* by name, and by its last word */
    dict *idl_symbols;  /* by scoped name */
    size_t idl_depth, idl_expansion;
    FTS *walk; /* kept here so that running out of memory cannot leak it */

    schema_diagnostic *first_report, *last_report;
    bool suggestion_wanted; /* the last report was kept */
    bool muted;
    size_t counts[SCHEMA_ERROR + 1];
    size_t errors_before_call;
};

PRINTF_LIKE(3, 4)
void report_error(schema_store *store, schema_place place, const char *format, ...);
PRINTF_LIKE(3, 4)
void report_warning(schema_store *store, schema_place place, const char *format, ...);
/* An error, or a warning in a lenient store. */
PRINTF_LIKE(3, 4)
void report_tolerable(schema_store *store, schema_place place, const char *format, ...);

/* These add to the last report. The second does nothing with NULL. */
PRINTF_LIKE(2, 3) void report_suggestion(schema_store *store, const char *format, ...);
void report_likely(schema_store *store, const char *meant);

/* Finds the candidate that `word` is most likely a slip for. */
typedef struct spelling {
    const char *word;
    const char *best; /* NULL: none is close */
    size_t distance;
} spelling;

void spelling_consider(spelling *guess, const char *candidate);

/* Records the outcome of building a unit, and gives it back. */
bool store_finish(schema_store *store, schema_unit *unit, bool built);

#endif
