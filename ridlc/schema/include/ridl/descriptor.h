/* Constant tables that describe types and contracts. ridlc writes them into generated headers, and
 * the schema library builds the same ones at run time. They never change, so any thread may read
 * them. They must outlive every endpoint and message that uses them. */
#ifndef RIDL_DESCRIPTOR_H
#define RIDL_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Generated headers refuse to compile against another value. */
#define RIDL_DESCRIPTOR_VERSION 1

/* For generated headers, which are both C and C++, and of which a program uses only a part. */
#define RIDL_UNUSED __attribute__((unused))
#ifdef __cplusplus
#define RIDL_CHECK_(condition) static_assert(condition, "the layout is not the descriptor's")
#else
#define RIDL_CHECK_(condition) _Static_assert(condition, "the layout is not the descriptor's")
#endif
#define RIDL_CHECK_SIZE(type, size, alignment)                                                     \
    RIDL_CHECK_(sizeof(type) == (size) && __alignof__(type) == (alignment))
#define RIDL_CHECK_OFFSET(type, member, offset) RIDL_CHECK_(offsetof(type, member) == (offset))

typedef enum ridl_item {
    RIDL_ITEM_BOOL,
    RIDL_ITEM_BYTE,
    RIDL_ITEM_CHAR,
    RIDL_ITEM_INT8,
    RIDL_ITEM_UINT8,
    RIDL_ITEM_INT16,
    RIDL_ITEM_UINT16,
    RIDL_ITEM_INT32,
    RIDL_ITEM_UINT32,
    RIDL_ITEM_INT64,
    RIDL_ITEM_UINT64,
    RIDL_ITEM_FLOAT32,
    RIDL_ITEM_FLOAT64,
    RIDL_ITEM_STRING,
    RIDL_ITEM_WSTRING,
    RIDL_ITEM_MESSAGE
} ridl_item;

typedef enum ridl_shape {
    RIDL_SHAPE_SINGLE,
    RIDL_SHAPE_ARRAY,   /* `length` items, in place */
    RIDL_SHAPE_SEQUENCE /* a handle; `length` is its bound, or 0 for none */
} ridl_shape;

typedef struct ridl_type ridl_type;

typedef struct ridl_field {
    const char *name; /* as declared, which a C keyword's member is not */
    ridl_item item;
    ridl_shape shape;
    uint32_t offset;
    uint32_t item_size; /* of one item in C; for a string, of its handle */
    uint32_t length;
    uint32_t string_bound; /* 0: none */
    const ridl_type *type; /* for RIDL_ITEM_MESSAGE */
    /* `default_count` items in their C type. Strings are `const char *` and wide strings
     * `const char16_t *`, each ended by a zero. */
    const void *defaults;
    uint32_t default_count;
} ridl_field;

/* What holds for a type, counting the messages in place inside it but not those in sequences. */
enum {
    RIDL_TYPE_HAS_HANDLES = 1,        /* a string or a sequence */
    RIDL_TYPE_HAS_DEFAULTS = 2,       /* a field with a default */
    RIDL_TYPE_HAS_HANDLE_DEFAULTS = 4 /* a string or a sequence with a default */
};

struct ridl_type {
    const char *name; /* "sensor_msgs/msg/Image" */
    const char *hash; /* "RIHS01_..." */
    uint32_t size;
    uint32_t alignment;
    uint32_t flags;
    uint32_t field_count;     /* 0 for an empty message, whose struct has one unused byte */
    const ridl_field *fields; /* by rising offset */
    /* The type's own .msg text, in pieces short enough for any C compiler; NULL ends them. */
    const char *const *text;
};

typedef enum ridl_kind {
    RIDL_OUTPUT_STREAM,
    RIDL_INPUT_STREAM,
    RIDL_QUERY,
    RIDL_COMMAND
} ridl_kind;

typedef enum ridl_role {
    RIDL_ROLE_INPUT,  /* `input`, `request` */
    RIDL_ROLE_OUTPUT, /* `output` */
    RIDL_ROLE_RESULT, /* `result`, `response` */
    RIDL_ROLE_COUNT
} ridl_role;

/* One row for each argument: `@rate(min=1, max=9)` is two rows, `@skill` one with no value. */
typedef struct ridl_annotation {
    const char *field; /* NULL: on the interface itself */
    ridl_role role;    /* the field's; RIDL_ROLE_COUNT on the interface */
    const char *key;
    const char *parameter; /* NULL: the argument has no name */
    const char *value;     /* unquoted; NULL: no argument */
} ridl_annotation;

typedef struct ridl_contract {
    const char *id; /* "robonix/prm/camera/depth" */
    ridl_kind kind;
    uint32_t major_version;
    uint32_t minor_version;
    const ridl_type *types[RIDL_ROLE_COUNT]; /* NULL where the contract has no such role */
    uint32_t annotation_count;
    const ridl_annotation *annotations;
    const char *const *text; /* a whole .ridl file of this one interface, in pieces as above */
} ridl_contract;

#endif
