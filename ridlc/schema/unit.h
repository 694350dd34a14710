/* What a code generator needs beyond descriptors: constants, comments, and where things were
 * declared. The rules of schema.h hold here too. */
#ifndef RIDLC_SCHEMA_UNIT_H
#define RIDLC_SCHEMA_UNIT_H

#include "ridlc/schema/arena.h"
#include "ridlc/schema/schema.h"

enum {
    SCHEMA_MAX_PARTS = 3
};

typedef struct schema_source {
    const char *path;
    const char *text; /* valid UTF-8; every line ends with '\n', and a zero follows */
    bool repaired;    /* bytes that were not UTF-8 became U+FFFD */
    size_t errors;
    /* Where each line came from, if the text was made from another; otherwise NULL. */
    const struct schema_place *origins;
} schema_source;

typedef struct schema_place {
    schema_source *source; /* NULL: nowhere */
    const char *at;        /* NULL: the whole file */
} schema_place;

typedef struct schema_member {
    strbuf comment;
    schema_place place;
    const char *type_name; /* of a message, in full; NULL once it is known not to exist */
} schema_member;

typedef struct schema_constant {
    const char *name;
    ridl_item item;
    const void *value; /* one item, as in ridl_field's `defaults` */
    strbuf comment;
} schema_constant;

typedef struct schema_unit schema_unit;

typedef struct schema_message {
    ridl_type type;
    schema_unit *unit;
    strbuf comment;
    ridl_field *fields;     /* those of `type` */
    schema_member *members; /* one for each field */
    schema_constant *constants;
    size_t constant_count;
    unsigned nesting;
} schema_message;

/* One .msg, .srv or .action file or the like in IDL, or one contract. */
struct schema_unit {
    const char *name; /* "sensor_msgs/msg/Image", "std_srvs/srv/SetBool", or an id */
    schema_place place;
    const ridl_contract *contract; /* NULL for types */
    /* The parts, in the file's order. For a contract, its wrapper structs by role, or NULLs. */
    schema_message *messages[SCHEMA_MAX_PARTS];
    const schema_unit *next; /* in schema_units */

    /* The store's own. */
    enum {
        UNIT_PARSED,
        UNIT_BUILDING,
        UNIT_BUILT,
        UNIT_FAILED
    } state;
    bool malformed;
    struct idl_file *idl; /* NULL unless it was read from IDL */
    const char *text;     /* of types, for telling a repeat from a conflict */
};

/* For a type that a store built. */
static inline const schema_message *schema_message_of(const ridl_type *type)
{
    return (const schema_message *)type;
}

/* By the name of a type, service or action, or the id of a contract. */
const schema_unit *schema_find_unit(schema_store *store, const char *name);

/* Builds all that was added. False if the store has had any error. */
bool schema_build_all(schema_store *store);

/* The first of the units built so far. Each comes after those that it uses. */
const schema_unit *schema_units(const schema_store *store);

/* The RIHS01 hash of a unit of types; for a service or action, of the whole. */
const char *schema_unit_hash(schema_store *store, const schema_unit *unit);

/* The complete ros2idl definition of a unit of types. */
const char *schema_unit_idl(schema_store *store, const schema_unit *unit);

/* Keyed by the files read and the folders listed so far. */
const dict *schema_inputs(const schema_store *store);

/* Adds a generator's own error to the diagnostics, and gives false. The strings are copied. */
bool schema_refuse(schema_store *store, schema_place place, const char *message,
                   const char *suggestion);

/* "request" for a query's RIDL_ROLE_INPUT; NULL if the kind has no such role. */
const char *schema_role_keyword(ridl_kind kind, ridl_role role);
const char *schema_kind_keyword(ridl_kind kind);

#endif
