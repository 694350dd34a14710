/* How strings and sequences appear in a message's struct. Their items lie behind the struct, in
 * the same loan, and <ridl/message.h> reaches them.
 *
 * The members are const so that `out->header = in->header` does not compile: it would carry
 * offsets into the wrong message. Use ridl_copy. A handle of all zeros is empty. */
#ifndef RIDL_HANDLE_H
#define RIDL_HANDLE_H

#include <stdint.h>
#include <uchar.h>

#define RIDL_HANDLE_SIZE 16
#define RIDL_HANDLE_ALIGNMENT 8

#define RIDL_HANDLE_MEMBERS                                                                        \
    __extension__ struct {                                                                         \
        const uint32_t offset; /* from the start of the message */                                 \
        const uint32_t count;  /* items; a string's ending zero is not counted */                  \
        const uint64_t tag;    /* which message the offset belongs to */                           \
    }

/* `item_` holds nothing: it gives macros the item type. */
#define RIDL_SEQUENCE(type)                                                                        \
    union {                                                                                        \
        RIDL_HANDLE_MEMBERS;                                                                       \
        type *const item_; /* NOLINT(bugprone-macro-parentheses): a type */                        \
    }

/* UTF-8. clang++ looks for const only among a union's direct members, hence `fixed_`. */
typedef union ridl_str {
    RIDL_HANDLE_MEMBERS;
    const char fixed_;
} ridl_str;

/* UTF-16 */
typedef union ridl_wstr {
    RIDL_HANDLE_MEMBERS;
    const char fixed_;
} ridl_wstr;

#endif
