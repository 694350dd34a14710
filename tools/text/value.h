/* Stepping into the parts of a message. */
#ifndef RIDL_TOOLS_TEXT_VALUE_H
#define RIDL_TOOLS_TEXT_VALUE_H

#include "tools/text/text.h"

static inline bool is_byte(ridl_item item)
{
    return item == RIDL_ITEM_UINT8 || item == RIDL_ITEM_BYTE || item == RIDL_ITEM_CHAR;
}

static inline bool is_string(ridl_item item)
{
    return item == RIDL_ITEM_STRING || item == RIDL_ITEM_WSTRING;
}

static inline struct text_value value_member(const struct text_value *value, uint32_t index)
{
    const ridl_field *field = &value->field.type->fields[index];
    return (struct text_value){value->message, *field, value->place + field->offset};
}

/* An array's or a sequence's first item. The next lies `field.item_size` further. */
struct text_value value_items(const struct text_value *value, size_t *count);

/* NULL, with a suggestion in `error`, if there is none. The field at `hint` is tried first. */
const ridl_field *find_member(const ridl_type *type, const char *name, uint32_t hint,
                              char error[TEXT_ERROR_SIZE]);

#endif
