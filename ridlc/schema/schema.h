/* Contracts and types, from files or from text, as descriptors.
 *
 * A store is filled with the schema_add calls, in any order, and then asked with the schema_find
 * calls. It owns everything that it gives out, until it is destroyed. One thread at a time may use
 * a store; stores share nothing. Calls block only to read files. A call that gives false or NULL
 * has left the reason in schema_diagnostics. Once memory has run out, every call fails.
 *
 * To rebuild a contract with no files, give its `text` to schema_add_contract and each of its
 * types' schema_definition to schema_add_definition. */
#ifndef RIDLC_SCHEMA_SCHEMA_H
#define RIDLC_SCHEMA_SCHEMA_H

#include <ridl/descriptor.h>

enum {
    SCHEMA_MAX_TEXT = 16 << 20,  /* bytes in a file or a definition */
    SCHEMA_MAX_STRUCT = 1 << 30, /* bytes in a message's struct */
    SCHEMA_MAX_NESTING = 64,     /* a message of primitives alone is 1 */
    SCHEMA_MAX_NAME = 200,       /* characters in one word of a name */
    SCHEMA_MAX_REPORTS = 100     /* errors kept, and as many warnings */
};

/* The one field that ROS 2 gives an empty message. */
#define SCHEMA_FILLER "structure_needs_at_least_one_member"

typedef struct schema_store schema_store;

typedef enum schema_severity {
    SCHEMA_WARNING,
    SCHEMA_ERROR
} schema_severity;

/* The strings quote the input, so they may hold control characters. */
typedef struct schema_diagnostic {
    schema_severity severity;
    bool tolerable;   /* an error that a lenient store makes a warning */
    const char *file; /* or a text's name; NULL if it is about none */
    uint32_t line;    /* from 1; 0 if it is about the whole file */
    uint32_t column;  /* in characters, from 1 */
    const char *message;
    const char *suggestion; /* or NULL */
    const char *line_start; /* the source line, ended by '\n'; NULL if `line` is 0 */
    const char *at;         /* the column, within it */
    const struct schema_diagnostic *next;
} schema_diagnostic;

/* A lenient store only warns of a missing version, a missing `;`, an interface named unlike its
 * file, and several interfaces in one file. NULL if there is no memory. */
schema_store *schema_create(bool lenient);
void schema_destroy(schema_store *store);

/* Folders to search, at any depth, for whatever was not added. The first to have a name wins, and
 * the catalog comes last. `list` is colon-separated, may be NULL, and may name missing folders. */
bool schema_add_path(schema_store *store, const char *folder);
bool schema_add_path_list(schema_store *store, const char *list);
bool schema_add_catalog(schema_store *store, const char *folder);

/* The catalog that was built or installed with one of our programs, if it is there. */
bool schema_add_catalog_beside(schema_store *store, const char *program);

/* Later schema_add_file calls leave out what this names: a file or folder, or a shell pattern for
 * an id, a type's name, or whole components of a path below the added folder. */
bool schema_exclude(schema_store *store, const char *pattern);

/* A .ridl, .msg, .srv, .action or .idl file, or all those in a folder. The packages in and beside
 * it are searched too. */
bool schema_add_file(schema_store *store, const char *path);

/* The text of a .ridl file. `label` stands for the file in diagnostics. The text is copied. */
bool schema_add_contract(schema_store *store, const char *label, const char *text, size_t length);

/* The complete ros2msg or ros2idl definition of the type, service or action `name`, or its own
 * .msg text alone. A type that was added before must have the same text. The text is copied. */
bool schema_add_definition(schema_store *store, const char *name, const char *text, size_t length);

/* `name` is "pkg/msg/T", "pkg/T", or a part such as "pkg/srv/T_Request" or "pkg/action/T_Goal". */
const ridl_type *schema_find_type(schema_store *store, const char *name);
const ridl_contract *schema_find_contract(schema_store *store, const char *id);

/* The ids of the contracts in the folders that are searched, a line each. */
const char *schema_list_contracts(schema_store *store);

/* The first of all diagnostics so far, or NULL. */
const schema_diagnostic *schema_diagnostics(const schema_store *store);

/* Counts those past SCHEMA_MAX_REPORTS too. */
size_t schema_count(const schema_store *store, schema_severity severity);

#endif
