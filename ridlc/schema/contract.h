/* Contracts: from the text of .ridl files to descriptors. */
#ifndef RIDLC_SCHEMA_CONTRACT_H
#define RIDLC_SCHEMA_CONTRACT_H

#include "ridlc/schema/lexer.h"
#include "ridlc/schema/names.h"

/* The annotations of one interface or field. */
typedef struct contract_notes {
    strbuf written; /* each after a space */
    const char *description;
} contract_notes;

typedef struct contract_field {
    ridl_role role;
    ridl_field form;    /* its name, item, shape and bounds */
    const char *type;   /* as written; in full once it is resolved */
    const char *bounds; /* "[]" or the like, or "" */
    schema_place place; /* of the type */
    contract_notes notes;
} contract_field;

typedef struct contract_import {
    type_name name;
    schema_place place;
    const char *rival; /* another import with the same short name */
    bool missing;
} contract_import;

typedef struct contract_file {
    schema_source *source;
    const char *namespace;
    dict *imports;     /* by full name */
    dict *short_names; /* the same, by short name */
    bool imports_checked;
    struct contract_draft **drafts;
    size_t draft_count;
} contract_file;

typedef struct contract_draft {
    schema_unit unit;
    ridl_contract contract;
    contract_file *file;
    const char *name;
    contract_notes notes;
    ridl_annotation *annotations; /* those of `contract` */
    contract_field *fields;
    size_t field_count;
} contract_draft;

/* `stem` is the file's name without folder and extension, or NULL for a text. */
contract_file *contract_parse(schema_store *store, schema_source *source, const char *stem);

/* NULL if the file cannot be read. With `quietly`, nothing is reported. */
contract_file *contract_parse_file(schema_store *store, const char *path, bool quietly);

void contract_parse_body(lexer *tokens, contract_draft *draft);

/* type_name_parse, which here also reports the short form of .msg files. */
bool contract_type_name(schema_store *store, schema_place place, const char *written,
                        type_name *name);

/* Parses any annotations of `field`, or with NULL of the interface. False after a syntax error. */
bool contract_parse_annotations(lexer *tokens, contract_draft *draft, contract_field *field);

/* Enters a draft in the store, or reports that another has its id. */
bool contract_add(schema_store *store, contract_draft *draft);

/* Finds the types, makes the wrapper structs, and writes the descriptor's text. */
bool contract_build(schema_store *store, contract_draft *draft);

#endif
