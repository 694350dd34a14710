/* The rules for names, and for how a type is written. */
#ifndef RIDLC_SCHEMA_NAMES_H
#define RIDLC_SCHEMA_NAMES_H

#include "ridlc/schema/store.h"

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define WORD_CHARACTERS LOWER_CASE UPPER_CASE DIGITS "_"

typedef enum name_style {
    NAME_SNAKE,    /* frame_id */
    NAME_CONSTANT, /* STATUS_FIX */
    NAME_TYPE,     /* PoseStamped */
    NAME_ANY_CASE
} name_style;

bool name_has_style(const char *name, name_style style);
/* Reports a name that lacks the style; `what` is "a field's name" or the like. */
bool name_check(schema_store *store, schema_place place, const char *what, const char *name,
                name_style style);
char *name_restyled(schema_store *store, const char *name, name_style style);
bool name_ends_with(const char *name, const char *ending);

/* One of msg, srv and action: a file's extension, its folder, and the middle of its types' names.
 */
typedef struct type_family {
    const char *word;
    size_t part_count;
    const char *suffixes[SCHEMA_MAX_PARTS];
} type_family;

const type_family *family_named(const char *word);

typedef struct type_name {
    const char *full; /* "std_srvs/srv/SetBool_Request" */
    const char *unit; /* "std_srvs/srv/SetBool" */
    const char *package;
    const type_family *family;
    bool is_message; /* not a whole service or action */
} type_name;

/* Takes "pkg/family/T", "pkg/T", and with a `package` also "T". Reports anything else. */
bool type_name_parse(schema_store *store, schema_place place, const char *written,
                     const char *package, type_name *name);

/* "pkg/T" for "pkg/msg/T", which is how a .msg file names it. */
const char *type_name_in_field(arena *memory, const char *full);

typedef struct primitive {
    const char *name;
    uint8_t size;
    uint8_t hash_id; /* type_description_interfaces/msg/FieldType */
    bool is_signed;
} primitive;

/* For any item but RIDL_ITEM_MESSAGE. */
const primitive *primitive_of(ridl_item item);
/* The primitive or ROS 2 type that someone who wrote `word` probably meant, or NULL. */
const char *primitive_meant(const char *word);

/* Fills a field's item, shape and bounds from "string<=8[<=4]" or the like, and gives the name
 * before the bounds. NULL comes with a report. */
const char *type_spec_parse(schema_store *store, schema_place place, const char *spec,
                            ridl_field *field);

#endif
