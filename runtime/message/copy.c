/* Copies of a part into a loan, and of a whole message to the heap. */
#include "runtime/message/builder.h"

#include "transport/os/error.h"

#include <stdlib.h>

/* The bytes are copied first. Each handle among them then still belongs to `source`, and is
 * rebuilt in place. */
struct copy {
    struct builder *builder;
    const void *source;
};

static ridl_status rebuild_items(const struct copy *copy, const ridl_field *field, char *items,
                                 size_t count);

static ridl_status rebuild_handle(const struct copy *copy, const ridl_field *field,
                                  struct handle *handle, bool is_sequence)
{
    size_t count = handle->count;
    const void *original = ridl_untyped_items(copy->source, handle);
    *handle = (struct handle){0};
    if (!original)
        return builder_fail(copy->builder, RIDL_INVALID, field, 0);
    if (!is_sequence)
        return build_text(copy->builder, field, handle, original, count);
    if (count == 0)
        return RIDL_OK;

    char *items = build_sequence(copy->builder, field, handle, count);
    if (!items)
        return copy->builder->failure;
    memcpy(items, original, count * field->item_size);
    return rebuild_items(copy, field, items, count);
}

static ridl_status rebuild_struct(const struct copy *copy, const ridl_type *type, char *memory)
{
    ridl_status status = RIDL_OK;
    for (uint32_t f = 0; f < type->field_count && status == RIDL_OK; f++) {
        const ridl_field *field = &type->fields[f];
        void *member = memory + field->offset;
        status = field->shape == RIDL_SHAPE_SEQUENCE
                     ? rebuild_handle(copy, field, member, true)
                     : rebuild_items(copy, field, member, items_in_place(field));
    }
    return status;
}

static ridl_status rebuild_items(const struct copy *copy, const ridl_field *field, char *items,
                                 size_t count)
{
    ridl_status status = RIDL_OK;
    for (size_t i = 0; i < count && items_have_handles(field) && status == RIDL_OK; i++) {
        void *item = items + i * field->item_size;
        status = field->type ? rebuild_struct(copy, field->type, item)
                             : rebuild_handle(copy, field, item, false);
    }
    return status;
}

static bool lies_in(const void *message, const void *part, size_t size)
{
    size_t offset = (uintptr_t)part - (uintptr_t)message, end = message_prefix(message)->size;
    return offset <= end && size <= end - offset;
}

ridl_status ridl_copy_part(void *message, void *part, const void *source_message,
                           const void *source_part, size_t size)
{
    struct copy copy = {builder_of(message), source_message};
    if (!copy.builder)
        return RIDL_INVALID;
    if (!source_message || !source_part || !lies_in(message, part, size))
        return builder_fail(copy.builder, RIDL_INVALID, NULL, 0);

    struct part found;
    bool is_plain = !part_at(copy.builder, part, size, &found);
    memmove(part, source_part, size);
    if (is_plain)
        return RIDL_OK;
    if (!found.field)
        return rebuild_struct(&copy, copy.builder->mould->type, part);
    return found.is_sequence ? rebuild_handle(&copy, found.field, part, true)
                             : rebuild_items(&copy, found.field, part, found.count);
}

void message_copy_loan(void *loan, void *original)
{
    const struct builder *from = builder_of(original);
    struct builder *to = builder_of(loan);
    if (from->failure != RIDL_OK) {
        to->needed_room = from->needed_room;
        builder_fail(to, from->failure, from->failed_field, from->failed_amount);
    } else {
        ridl_copy_part(loan, loan, original, original, from->mould->type->size);
    }
}

/* A clone keeps its original's place within a cache line, so that bulk data stays aligned. */
static size_t lead_of(const void *message)
{
    return (uintptr_t)message_prefix(message) % MESSAGE_BULK_ALIGNMENT;
}

void *ridl_clone_message(const void *message)
{
    if (!message) {
        fail(RIDL_INVALID, "the message to clone is NULL");
        return NULL;
    }
    size_t size = sizeof(struct message_prefix) + message_prefix(message)->size;
    void *memory;
    if (posix_memalign(&memory, MESSAGE_BULK_ALIGNMENT, lead_of(message) + size) != 0) {
        fail(RIDL_SYSTEM, "there is no memory for a clone of %zu bytes", size);
        return NULL;
    }
    struct message_prefix *prefix =
        memcpy((char *)memory + lead_of(message), message_prefix(message), size);
    prefix->capacity = 0;
    return prefix + 1;
}

void ridl_free(void *clone)
{
    if (clone)
        free((char *)clone - sizeof(struct message_prefix) - lead_of(clone));
}
