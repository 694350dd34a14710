/* A type's descriptor, boiled down to the few steps that convert it. Nested messages are opened
 * up and neighbouring numbers of one width are joined, so a PoseStamped is three steps. */
#ifndef RIDL_RUNTIME_CDR_PLAN_H
#define RIDL_RUNTIME_CDR_PLAN_H

#include "runtime/message/builder.h"

#include <ridl/cdr.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they lie");

enum {
    CDR_HEADER_SIZE = 4, /* alignment counts from after it */
    CDR_BIG_ENDIAN = 0,  /* the header's second byte */
    CDR_LITTLE_ENDIAN = 1,
    CDR_LENGTH_SIZE = 4,
    CDR_WIDE_SIZE = 4 /* ROS 2 gives each UTF-16 unit of a wstring 32 bits */
};

typedef enum step_kind {
    STEP_NUMBERS,
    STEP_BOOLS,
    STEP_FILLER, /* the one byte of an empty message */
    STEP_STRING,
    STEP_WSTRING,
    STEP_ARRAY,
    STEP_SEQUENCE
} step_kind;

struct step {
    step_kind kind;
    uint32_t offset;
    uint32_t width; /* of one number */
    uint32_t count; /* the bytes of numbers or bools; an array's items */
    const struct plan *item;
    const ridl_field *field; /* the first, where several were joined */
};

/* For one item of any kind. */
struct plan {
    const struct step *end;
    uint32_t size;       /* in C */
    uint32_t least_size; /* in CDR; never 0, so a count can be checked against the bytes left */
    bool is_flat;        /* one step of numbers or bools covers it, and so any count of it */
    struct plan *older;
    const ridl_type *type;
    struct step steps[];
};

struct ridl_codec {
    const struct plan *plan;
    struct plan *newest;
    struct message_mould mould; /* for heap messages, which take no defaults from it */
};

static inline size_t padding_at(size_t offset, size_t alignment)
{
    return -offset & (alignment - 1);
}

/* memcpy, but with no call for the few numbers that most steps have. */
static inline void copy_bytes(void *to, const void *from, size_t size)
{
    char *out = to;
    const char *in = from;
    if (size >= 8 && size <= 16) {
        memcpy(out, in, 8);
        memcpy(out + size - 8, in + size - 8, 8);
    } else if (size >= 4 && size < 8) {
        memcpy(out, in, 4);
        memcpy(out + size - 4, in + size - 4, 4);
    } else {
        memcpy(out, in, size);
    }
}

#endif
