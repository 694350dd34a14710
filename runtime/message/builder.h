/* A message on loan, as the files of this folder see it. */
#ifndef RIDL_RUNTIME_MESSAGE_BUILDER_H
#define RIDL_RUNTIME_MESSAGE_BUILDER_H

#include "runtime/message/message.h"
#include "transport/os/cpu.h"

/* ridl_str, ridl_wstr and RIDL_SEQUENCE, without their const. */
struct __attribute__((may_alias)) handle {
    uint32_t offset;
    uint32_t count;
    uint64_t tag;
};
_Static_assert(sizeof(struct handle) == RIDL_HANDLE_SIZE && sizeof(ridl_str) == RIDL_HANDLE_SIZE,
               "handle.h and this describe the same bytes");

struct builder {
    char *message;
    const struct message_mould *mould;
    uint32_t room; /* as asked for */
    uint32_t block_count;
    ridl_status failure; /* the first */
    /* Set only with a failure. */
    uint32_t failed_amount; /* the bytes that did not fit, or the length that was too high */
    uint32_t needed_room;
    const ridl_field *failed_field;
};

/* The items of a sequence that have handles of their own. With these and the type's descriptor,
 * any address in the message leads to its field. Block n lies n + 1 places before the builder. */
struct block {
    uint32_t offset;
    uint32_t size;
    const ridl_field *field;
};

/* Some items of one field, or that field's sequence handle. */
struct part {
    const ridl_field *field; /* NULL: the whole message */
    uint32_t count;
    bool is_sequence;
};

static inline struct message_prefix *builder_prefix(const struct builder *builder)
{
    return (struct message_prefix *)(void *)builder->message - 1;
}

static inline bool is_text(const ridl_field *field)
{
    return field->item == RIDL_ITEM_STRING || field->item == RIDL_ITEM_WSTRING;
}

static inline bool part_is_handle(const struct part *part)
{
    return part->is_sequence || (part->field && is_text(part->field) && part->count == 1);
}

static inline bool items_have_handles(const ridl_field *field)
{
    return is_text(field) || (field->type && field->type->flags & RIDL_TYPE_HAS_HANDLES);
}

static inline uint32_t items_in_place(const ridl_field *field)
{
    return field->shape == RIDL_SHAPE_ARRAY ? field->length : 1;
}

/* loan.c */
/* NULL, with the reason, unless `message` is on loan. */
struct builder *builder_of(void *message);
/* Records the failure, so that publishing fails too, and gives the status. */
RARE ridl_status builder_fail(struct builder *builder, ridl_status status, const ridl_field *field,
                              size_t amount);
/* Makes publishing fail after a payload was refused. It leaves the last error as it is. */
RARE void builder_spoil(struct builder *builder);
/* RIDL_NO_ROOM, for `size` bytes of which `shortfall` did not fit. */
RARE void builder_lacks_room(struct builder *builder, const ridl_field *field, size_t size,
                             size_t shortfall);

/* build.c */
/* Room for a sequence's items, not yet filled in. NULL after builder_fail. */
void *build_sequence(struct builder *builder, const ridl_field *field, struct handle *handle,
                     size_t count);
/* `length` is in characters of the field's kind. With no `text` the caller fills them in. */
ridl_status build_text(struct builder *builder, const ridl_field *field, struct handle *handle,
                       const void *text, size_t length);
size_t text_length(ridl_item item, const void *text);

/* parts.c */
/* The innermost part that is `size` bytes at `address`. False if there is none: the bytes are
 * outside the message, or in a sequence whose items have no handles. */
__attribute__((noinline)) bool part_at(const struct builder *builder, const void *address,
                                       size_t size, struct part *part);

/* defaults.c */
/* Into a struct of zeros. */
__attribute__((noinline)) void defaults_set_numbers(const ridl_type *type, void *memory);
RARE ridl_status defaults_set_handles(struct builder *builder, const ridl_type *type, void *memory);
/* The room that defaults_set_handles takes. */
RARE uint64_t defaults_room(const ridl_type *type);

#endif
