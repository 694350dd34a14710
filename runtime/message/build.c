/* Strings and sequences take their room from the front of what is left of a loan. */
#include "runtime/message/builder.h"

#include "transport/os/error.h"

#include <sys/param.h>

enum {
    BULK_SIZE = 256,
    LARGEST_ITEM_ALIGNMENT = 8
};

/* `kept` more bytes are taken from the back. */
static inline void *take_room(struct builder *builder, const ridl_field *field, size_t size,
                              size_t alignment, size_t kept)
{
    struct message_prefix *prefix = builder_prefix(builder);
    size_t offset =
        prefix->size + (-((uintptr_t)builder->message + prefix->size) & (alignment - 1));
    size_t end = offset + size + kept;
    size_t capacity = prefix->capacity - builder->block_count * sizeof(struct block);
    if (end > capacity) {
        builder_lacks_room(builder, field, size, end - capacity);
        return NULL;
    }
    prefix->size = (uint32_t)(offset + size);
    return builder->message + offset;
}

static void point_handle(const struct builder *builder, struct handle *handle, const char *items,
                         size_t count)
{
    *handle = (struct handle){(uint32_t)(items - builder->message), (uint32_t)count,
                              builder_prefix(builder)->tag};
}

/* Even bytes suit any number, since an image's are cast to its pixels' type. */
static size_t alignment_for(const struct builder *builder, size_t size)
{
    if (size < BULK_SIZE)
        return LARGEST_ITEM_ALIGNMENT;
    return size >= builder->mould->alignment ? builder->mould->alignment : MESSAGE_BULK_ALIGNMENT;
}

void *build_sequence(struct builder *builder, const ridl_field *field, struct handle *handle,
                     size_t count)
{
    if (count > (field->length ? field->length : UINT32_MAX)) {
        builder_fail(builder, RIDL_LIMIT, field, count);
        return NULL;
    }
    size_t size = count * field->item_size;
    bool is_block = count > 0 && items_have_handles(field);
    char *items = take_room(builder, field, size, alignment_for(builder, size),
                            is_block ? sizeof(struct block) : 0);
    if (!items)
        return NULL;
    point_handle(builder, handle, items, count);
    if (is_block)
        *((struct block *)builder - ++builder->block_count) =
            (struct block){handle->offset, (uint32_t)size, field};
    return items;
}

size_t text_length(ridl_item item, const void *text)
{
    if (item == RIDL_ITEM_STRING)
        return strlen(text);
    const char16_t *end = text;
    while (*end)
        end++;
    return (size_t)(end - (const char16_t *)text);
}

ridl_status build_text(struct builder *builder, const ridl_field *field, struct handle *handle,
                       const void *text, size_t length)
{
    if (length > (field->string_bound ? field->string_bound : UINT32_MAX))
        return builder_fail(builder, RIDL_LIMIT, field, length);
    if (length == 0) {
        *handle = (struct handle){0};
        return RIDL_OK;
    }
    size_t unit = field->item == RIDL_ITEM_STRING ? 1 : sizeof(char16_t);
    char *copy = take_room(builder, field, (length + 1) * unit, unit, 0);
    if (!copy)
        return RIDL_NO_ROOM;
    point_handle(builder, handle, copy, length);
    memset(copy + length * unit, 0, unit);
    if (text)
        memcpy(copy, text, length * unit);
    return RIDL_OK;
}

/* The field whose handle this is; NULL after builder_fail. */
static const ridl_field *field_of(struct builder *builder, const void *handle, bool is_sequence)
{
    size_t offset = (uintptr_t)handle - (uintptr_t)builder->message;
    if (offset < MOULD_TABLED_BYTES && offset % RIDL_HANDLE_ALIGNMENT == 0) {
        const ridl_field *field = builder->mould->handle_fields[offset / RIDL_HANDLE_ALIGNMENT];
        if (field && (field->shape == RIDL_SHAPE_SEQUENCE) == is_sequence)
            return field;
    }
    struct part part;
    if (part_at(builder, handle, RIDL_HANDLE_SIZE, &part) && part_is_handle(&part) &&
        part.is_sequence == is_sequence)
        return part.field;
    builder_fail(builder, RIDL_INVALID, NULL, 0);
    return NULL;
}

static ridl_status set_text(void *message, void *handle, ridl_item item, const void *text,
                            size_t length)
{
    struct builder *builder = builder_of(message);
    const ridl_field *field = builder ? field_of(builder, handle, false) : NULL;
    if (!field)
        return RIDL_INVALID;
    if (field->item != item)
        return builder_fail(builder, RIDL_INVALID, NULL, 0);
    /* NULL is what ridl_string gives for a foreign handle, so it is not taken as empty. */
    if (!text && length) {
        builder_fail(builder, RIDL_INVALID, field, 0);
        return fail(RIDL_INVALID, "the text for '%s' is NULL", field->name);
    }
    return build_text(builder, field, handle, text, length);
}

HOT SENDING ridl_status ridl_set_string_n(void *message, ridl_str *handle, const char *text,
                                          size_t length)
{
    return set_text(message, handle, RIDL_ITEM_STRING, text, length);
}

ridl_status ridl_set_wstring(void *message, ridl_wstr *handle, const char16_t *text)
{
    return set_text(message, handle, RIDL_ITEM_WSTRING, text,
                    text ? text_length(RIDL_ITEM_WSTRING, text) : 1);
}

__attribute__((noinline)) static bool
set_item_defaults(struct builder *builder, const ridl_field *field, char *items, size_t count)
{
    const ridl_type *type = field->type;
    memset(items, 0, count * field->item_size);
    if (!type || !(type->flags & RIDL_TYPE_HAS_DEFAULTS) || count == 0)
        return true;
    defaults_set_numbers(type, items);
    for (size_t done = 1; done < count; done *= 2)
        memcpy(items + done * type->size, items,
               (done < count - done ? done : count - done) * type->size);
    for (size_t i = 0; i < count && type->flags & RIDL_TYPE_HAS_HANDLE_DEFAULTS; i++)
        if (defaults_set_handles(builder, type, items + i * type->size) != RIDL_OK)
            return false;
    return true;
}

HOT SENDING void *ridl_alloc_items(void *message, void *handle, size_t count)
{
    struct builder *builder = builder_of(message);
    const ridl_field *field = builder ? field_of(builder, handle, true) : NULL;
    if (!field)
        return NULL;
    void *items = build_sequence(builder, field, handle, count);
    if (items &&
        (!(field->type || is_text(field)) || set_item_defaults(builder, field, items, count)))
        return items;
    /* The room that is named must also hold the default strings of every item. */
    if (builder->failure == RIDL_NO_ROOM && field->type && count <= UINT32_MAX) {
        size_t defaults = count * MIN(defaults_room(field->type), MESSAGE_MAX_ROOM);
        if (defaults)
            builder_lacks_room(builder, field, count * field->item_size + defaults,
                               builder->needed_room - builder->room + defaults);
    }
    return NULL;
}

ridl_status ridl_truncate_items(void *message, void *handle, size_t count)
{
    struct builder *builder = builder_of(message);
    const ridl_field *field = builder ? field_of(builder, handle, true) : NULL;
    if (!field)
        return RIDL_INVALID;
    struct handle *sequence = handle;
    if (!ridl_untyped_items(message, handle))
        return builder_fail(builder, RIDL_INVALID, field, 0);
    if (count > sequence->count) {
        builder_fail(builder, RIDL_LIMIT, field, count);
        return fail(RIDL_LIMIT, "'%s' has %u items, and cannot be truncated to %zu", field->name,
                    sequence->count, count);
    }
    /* The newest sequence gives its room back, so that a copy of the message is no longer. */
    struct message_prefix *prefix = builder_prefix(builder);
    if (!items_have_handles(field) &&
        sequence->offset + sequence->count * field->item_size == prefix->size)
        prefix->size = sequence->offset + (uint32_t)count * field->item_size;
    sequence->count = (uint32_t)count;
    return RIDL_OK;
}

void *ridl_foreign_handle_(void)
{
    fail(RIDL_INVALID, "the string or sequence belongs to another message: the first argument must "
                       "be the whole message, and only ridl_copy may copy a part");
    return NULL;
}
