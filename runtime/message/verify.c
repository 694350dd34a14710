#include "runtime/message/verify.h"

#include "runtime/message/builder.h"
#include "transport/os/error.h"

struct verifier {
    const unsigned char *message;
    size_t start, size; /* of where items may lie */
    uint64_t tag;
    /* Bytes of items that may yet be looked into. Only handles that overlap can use it up. */
    size_t budget;
    const char *fault;
    const ridl_field *field;
};

static bool refuse(struct verifier *verifier, const ridl_field *field, const char *fault)
{
    verifier->field = field;
    verifier->fault = fault;
    return false;
}

/* False if any bytes make a good item. */
static bool needs_looking_into(const ridl_field *field)
{
    if (field->item == RIDL_ITEM_BOOL || items_have_handles(field))
        return true;
    for (uint32_t i = 0; field->type && i < field->type->field_count; i++)
        if (needs_looking_into(&field->type->fields[i]))
            return true;
    return false;
}

/* For a handle that is not empty; nothing follows the offset of one that is. */
static bool check_handle(struct verifier *verifier, const ridl_field *field,
                         const struct handle *handle, uint32_t bound, uint64_t size,
                         size_t alignment)
{
    if (handle->tag != verifier->tag)
        return refuse(verifier, field, "belongs to another message");
    if (bound && handle->count > bound)
        return refuse(verifier, field, "is longer than its bound");
    if (handle->offset < verifier->start || handle->offset > verifier->size ||
        size > verifier->size - handle->offset)
        return refuse(verifier, field, "lies outside the message");
    return handle->offset % alignment == 0 || refuse(verifier, field, "is misaligned");
}

static bool check_text(struct verifier *verifier, const ridl_field *field,
                       const struct handle *handle)
{
    if (handle->count == 0)
        return true;
    size_t unit = field->item == RIDL_ITEM_STRING ? 1 : sizeof(char16_t);
    uint64_t size = (handle->count + UINT64_C(1)) * unit;
    if (!check_handle(verifier, field, handle, field->string_bound, size, unit))
        return false;
    const unsigned char *ending = verifier->message + handle->offset + size - unit;
    return (!ending[0] && !ending[unit - 1]) || refuse(verifier, field, "does not end in a zero");
}

static bool check_struct(struct verifier *verifier, const ridl_type *type,
                         const unsigned char *bytes);

static bool check_items(struct verifier *verifier, const ridl_field *field,
                        const unsigned char *item, size_t count)
{
    bool is_good = true;
    for (; is_good && count > 0; count--, item += field->item_size) {
        if (field->type)
            is_good = check_struct(verifier, field->type, item);
        else if (is_text(field))
            is_good = check_text(verifier, field, (const void *)item);
        else
            is_good = *item <= 1 || refuse(verifier, field, "is neither true nor false");
    }
    return is_good;
}

static bool check_sequence(struct verifier *verifier, const ridl_field *field,
                           const struct handle *handle)
{
    if (handle->count == 0)
        return true;
    uint64_t size = (uint64_t)handle->count * field->item_size;
    size_t alignment = is_text(field) ? RIDL_HANDLE_ALIGNMENT : field->item_size;
    if (!check_handle(verifier, field, handle, field->length, size,
                      field->type ? field->type->alignment : alignment))
        return false;
    if (!needs_looking_into(field))
        return true;
    if (size > verifier->budget)
        return refuse(verifier, field, "overlaps other sequences");
    verifier->budget -= size;
    return check_items(verifier, field, verifier->message + handle->offset, handle->count);
}

/* No type contains itself, so the depth of this is the type's, whatever the bytes are. */
static bool check_struct(struct verifier *verifier, const ridl_type *type,
                         const unsigned char *bytes)
{
    bool is_good = true;
    for (uint32_t i = 0; is_good && i < type->field_count; i++) {
        const ridl_field *field = &type->fields[i];
        if (field->shape == RIDL_SHAPE_SEQUENCE)
            is_good = check_sequence(verifier, field, (const void *)(bytes + field->offset));
        else if (needs_looking_into(field))
            is_good = check_items(verifier, field, bytes + field->offset, items_in_place(field));
    }
    return is_good;
}

ridl_status message_verify(const ridl_type *type, const void *bytes, size_t size)
{
    const struct message_prefix *prefix = bytes;
    if (size < sizeof *prefix + type->size || prefix->size != size - sizeof *prefix)
        return fail(RIDL_INVALID, "a malformed %s came: its size is wrong", type->name);
    if (prefix->capacity)
        return fail(RIDL_INVALID, "a malformed %s came: it claims to be on loan", type->name);
    struct verifier verifier = {.message = (const unsigned char *)(prefix + 1),
                                .start = type->size,
                                .size = prefix->size,
                                .tag = prefix->tag,
                                .budget = prefix->size - type->size};
    if (check_struct(&verifier, type, verifier.message))
        return RIDL_OK;
    return fail(RIDL_INVALID, "a malformed %s came: '%s' %s", type->name, verifier.field->name,
                verifier.fault);
}
