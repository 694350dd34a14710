/* From an address in a loan to the field that lies there. */
#include "runtime/message/builder.h"

static const struct block *block_at(const struct builder *builder, size_t offset)
{
    const struct block *first = (const struct block *)builder - 1;
    uint32_t low = 0, high = builder->block_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct block *block = first - middle;
        if (offset < block->offset)
            high = middle;
        else if (offset - block->offset >= block->size)
            low = middle + 1;
        else
            return block;
    }
    return NULL;
}

static const ridl_field *field_at(const ridl_type *type, size_t offset)
{
    const ridl_field *field = type->fields;
    for (uint32_t count = type->field_count; count > 1; count -= count / 2)
        if (field[count / 2].offset <= offset)
            field += count / 2;
    return field;
}

static size_t extent_of(const ridl_field *field)
{
    return field->shape == RIDL_SHAPE_SEQUENCE ? RIDL_HANDLE_SIZE
                                               : (size_t)field->item_size * items_in_place(field);
}

bool part_at(const struct builder *builder, const void *address, size_t size, struct part *part)
{
    size_t offset = (uintptr_t)address - (uintptr_t)builder->message;
    const ridl_field *field = NULL;
    const ridl_type *type = builder->mould->type;
    size_t item_size = type->size;
    if (offset >= item_size) {
        const struct block *block = block_at(builder, offset);
        if (!block)
            return false;
        field = block->field;
        type = field->type;
        item_size = field->item_size;
        offset = (uint32_t)(offset - block->offset) % field->item_size;
    }

    /* Here `offset` is within one item of `field`. Step inward while a member holds all of it. */
    while (type && type->field_count) {
        const ridl_field *member = field_at(type, offset);
        if (offset - member->offset + size > extent_of(member))
            break;
        field = member;
        type = field->type;
        item_size = field->item_size;
        offset -= field->offset;
        if (field->shape == RIDL_SHAPE_SEQUENCE || size > item_size) {
            *part = (struct part){field, field->length, field->shape == RIDL_SHAPE_SEQUENCE};
            return offset == 0 && size == extent_of(field);
        }
        if (offset >= item_size)
            offset %= item_size;
    }
    *part = (struct part){field, 1, false};
    return offset == 0 && size == item_size;
}
