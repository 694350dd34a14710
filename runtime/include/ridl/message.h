/* Reading and building the strings and sequences of a message.
 *
 * `message` is always a whole loaned, taken or cloned message, never a part of one, and `handle`
 * points at a string or sequence anywhere inside it. Pointers that these calls give live as long
 * as the message does. Nothing here blocks. Any number of threads may read one message; one at a
 * time may build it. */
#ifndef RIDL_MESSAGE_H
#define RIDL_MESSAGE_H

#include <ridl/handle.h>
#include <ridl/status.h>

#include <stddef.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The room that a sequence of `n` items takes in a loan. The items' own strings and sequences are
 * extra: a string takes its length plus one. */
#define RIDL_ROOM(type, n) (sizeof(type) * (size_t)(n) + 80)

/* Copies `text` into the loan. If it does not fit the room or the field's bound, this fails and
 * so does publishing the message. Setting a string again takes new room. */
RIDL_API ridl_status ridl_set_string_n(void *message, ridl_str *handle, const char *text,
                                       size_t length);
RIDL_API ridl_status ridl_set_wstring(void *message, ridl_wstr *handle, const char16_t *text);

static inline ridl_status ridl_set_string(void *message, ridl_str *handle, const char *text)
{
    return ridl_set_string_n(message, handle, text, text ? strlen(text) : 1); /* NULL is refused */
}

/* T *ridl_alloc(message, handle, count)
 * Gives a sequence `count` new items: messages with their defaults, empty strings, or numbers as
 * they happen to lie. They are 8-byte aligned, and 64-byte from 256 bytes up. NULL if they do not
 * fit the room or the field's bound; publishing the message then fails. */
#define ridl_alloc(message, handle, count)                                                         \
    RIDL_CAST_(RIDL_ITEM_(handle) *, ridl_alloc_items(message, handle, count))

/* ridl_status ridl_truncate(message, handle, count)
 * Shortens a sequence to its first `count` items. */
#define ridl_truncate(message, handle, count)                                                      \
    ((void)sizeof(RIDL_ITEM_(handle)), ridl_truncate_items(message, handle, count))

/* T *ridl_items(message, handle)
 * A sequence's `handle->count` items; const if the handle is. NULL, with a reason in
 * ridl_last_error, only if the handle came from another message. */
#ifdef __cplusplus
#define ridl_items(message, handle) ridl_typed_items_(message, handle)
#else
#define ridl_items(message, handle)                                                                \
    ((__typeof__(_Generic(1 ? (handle) : ridl_foreign_handle_(),                                     \
                          const void * : (const RIDL_ITEM_(handle) *)0,                            \
                          default : (RIDL_ITEM_(handle) *)0)))ridl_untyped_items(message, handle))
#endif

/* ridl_status ridl_copy(message, part, source_message, source_part)
 * Copies a part, with its strings and sequences, into a loan: a field, an item or the whole, as
 * in `ridl_copy(out, &out->header, in, &in->header)`. Both parts have one type. */
#define ridl_copy(message, part, source_message, source_part)                                      \
    ((void)sizeof(char[RIDL_SAME_TYPE_(part, source_part) ? 1 : -1]),                              \
     ridl_copy_part(message, part, source_message, source_part, sizeof *(part)))

/* T *ridl_clone(message)
 * A heap copy of the whole message, which outlives the original and its node. Its strings and
 * sequences cannot be resized. The caller frees it with ridl_free. NULL if there is no memory. */
#define ridl_clone(message) RIDL_CAST_(RIDL_UNQUALIFIED_(message), ridl_clone_message(message))
RIDL_API void ridl_free(void *clone);

/* The macros above without their types, for code that works from descriptors. */
RIDL_API void *ridl_alloc_items(void *message, void *handle, size_t count);
RIDL_API ridl_status ridl_truncate_items(void *message, void *handle, size_t count);
RIDL_API ridl_status ridl_copy_part(void *message, void *part, const void *source_message,
                                    const void *source_part, size_t size);
RIDL_API void *ridl_clone_message(const void *message);

/* Records the reason and gives NULL. */
RIDL_API __attribute__((cold)) void *ridl_foreign_handle_(void);

static inline void *ridl_untyped_items(const void *message, const void *handle)
{
    struct {
        uint32_t offset, count;
        uint64_t tag;
    } found;
    uint64_t tag; /* a message's own lies just before it */
    memcpy(&found, handle, sizeof found);
    memcpy(&tag, (const char *)message - sizeof tag, sizeof tag);
    if (found.tag != tag && found.count != 0)
        return ridl_foreign_handle_();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the macros put the const back */
    return (void *)((uintptr_t)message + found.offset);
}

/* The text, ended by a zero; "" if it was never set. NULL as for ridl_items. */
static inline const char *ridl_string(const void *message, const ridl_str *handle)
{
    return handle->count ? (const char *)ridl_untyped_items(message, handle) : "";
}

static inline const char16_t *ridl_wstring(const void *message, const ridl_wstr *handle)
{
    return handle->count ? (const char16_t *)ridl_untyped_items(message, handle) : u"";
}

#define RIDL_ITEM_(handle) __typeof__(*(handle)->item_)

#ifdef __cplusplus
} /* extern "C" */

template <class Handle> auto ridl_typed_items_(const void *message, Handle *handle)
{
    return static_cast<RIDL_ITEM_(handle) *>(ridl_untyped_items(message, handle));
}
template <class Handle> auto ridl_typed_items_(const void *message, const Handle *handle)
{
    return static_cast<const RIDL_ITEM_(handle) *>(ridl_untyped_items(message, handle));
}
template <class T> T *ridl_unqualified_(const T *);

#define RIDL_CAST_(type, pointer) static_cast<type>(pointer)
#define RIDL_UNQUALIFIED_(pointer) decltype(ridl_unqualified_(pointer))
#define RIDL_SAME_TYPE_(a, b) __is_same(RIDL_UNQUALIFIED_(a), RIDL_UNQUALIFIED_(b))
#else
#define RIDL_CAST_(type, pointer) ((type)(pointer))
#define RIDL_UNQUALIFIED_(pointer) __typeof__(((void)0, *(pointer))) *
#define RIDL_SAME_TYPE_(a, b) __builtin_types_compatible_p(__typeof__(*(a)), __typeof__(*(b)))
#endif

#endif
