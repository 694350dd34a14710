/* The folders in which types and contracts are looked for. Each is listed once, when needed. */
#ifndef RIDLC_SCHEMA_SEARCH_H
#define RIDLC_SCHEMA_SEARCH_H

#include "ridlc/schema/contract.h"

/* Earlier ranks win. */
typedef enum search_rank {
    SEARCH_GIVEN,
    SEARCH_PATH,
    SEARCH_BESIDE, /* only the packages directly in the folder */
    SEARCH_CATALOG
} search_rank;

typedef struct search_file {
    const char *path;
    const char *below; /* the part of the path after the root's */
    int depth;
    const char *rival; /* as deep, and with a type or contract of the same name */
} search_file;

typedef struct search_root {
    const char *folder;
    search_rank rank;
    bool listed, types_named, contracts_named;
    search_file *files;
    size_t file_count;
    dict *types, *contracts; /* files, by what they declare */
    struct search_root *next;
} search_root;

search_root *search_add(schema_store *store, const char *folder, search_rank rank);

/* Fills the root's `files` with its contracts and types, in the order of their names. */
void search_list(schema_store *store, search_root *root);

/* The path of a whole type's file. NULL comes with a report at `place`. */
const char *search_type(schema_store *store, schema_place place, const type_name *name);
const char *search_type_quietly(schema_store *store, const char *name);

/* The path of the file that declares `id`. NULL comes with a report. */
const char *search_contract(schema_store *store, const char *id);

/* The ids in every root, each once. */
const dict *search_contract_ids(schema_store *store);

/* The full name of some type called `short_name`, or NULL. */
const char *search_short_name(schema_store *store, const char *short_name);

#endif
