/* The defaults that a .msg file gives its fields. */
#include "runtime/message/builder.h"

static bool nests(const ridl_field *field, uint32_t flag)
{
    return field->type && field->shape != RIDL_SHAPE_SEQUENCE && field->type->flags & flag;
}

static const void *default_text(const ridl_field *field, uint32_t index)
{
    if (field->item == RIDL_ITEM_STRING)
        return ((const char *const *)field->defaults)[index];
    return ((const char16_t *const *)field->defaults)[index];
}

void defaults_set_numbers(const ridl_type *type, void *memory)
{
    for (uint32_t f = 0; f < type->field_count; f++) {
        const ridl_field *field = &type->fields[f];
        char *items = (char *)memory + field->offset;
        if (nests(field, RIDL_TYPE_HAS_DEFAULTS))
            for (size_t i = 0; i < items_in_place(field); i++)
                defaults_set_numbers(field->type, items + i * field->item_size);
        else if (field->default_count && field->shape != RIDL_SHAPE_SEQUENCE && !is_text(field))
            memcpy(items, field->defaults, (size_t)field->default_count * field->item_size);
    }
}

static ridl_status set_field(struct builder *builder, const ridl_field *field, void *items)
{
    if (field->shape == RIDL_SHAPE_SEQUENCE) {
        items = build_sequence(builder, field, items, field->default_count);
        if (!items)
            return RIDL_NO_ROOM;
        if (!is_text(field))
            memcpy(items, field->defaults, (size_t)field->default_count * field->item_size);
    }
    ridl_status status = RIDL_OK;
    for (uint32_t i = 0; i < field->default_count && is_text(field) && status == RIDL_OK; i++) {
        const void *text = default_text(field, i);
        status = build_text(builder, field, (struct handle *)items + i, text,
                            text_length(field->item, text));
    }
    return status;
}

ridl_status defaults_set_handles(struct builder *builder, const ridl_type *type, void *memory)
{
    ridl_status status = RIDL_OK;
    for (uint32_t f = 0; f < type->field_count && status == RIDL_OK; f++) {
        const ridl_field *field = &type->fields[f];
        char *items = (char *)memory + field->offset;
        if (nests(field, RIDL_TYPE_HAS_HANDLE_DEFAULTS))
            for (size_t i = 0; i < items_in_place(field) && status == RIDL_OK; i++)
                status = defaults_set_handles(builder, field->type, items + i * field->item_size);
        else if (field->default_count)
            status = set_field(builder, field, items);
    }
    return status;
}

uint64_t defaults_room(const ridl_type *type)
{
    uint64_t room = 0;
    for (uint32_t f = 0; f < type->field_count && room <= MESSAGE_MAX_ROOM; f++) {
        const ridl_field *field = &type->fields[f];
        if (nests(field, RIDL_TYPE_HAS_HANDLE_DEFAULTS))
            room += items_in_place(field) * defaults_room(field->type);
        if (field->default_count && field->shape == RIDL_SHAPE_SEQUENCE)
            room += RIDL_ROOM(char, (size_t)field->default_count * field->item_size);
        for (uint32_t i = 0; i < field->default_count && is_text(field); i++)
            room += (text_length(field->item, default_text(field, i)) + 2) * sizeof(char16_t);
    }
    return room;
}
