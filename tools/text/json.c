#include "tools/text/buffer.h"
#include "tools/text/scalar.h"
#include "tools/text/value.h"

static void write_value(struct text *text, const struct text_value *value);

static void write_array(struct text *text, const struct text_value *value)
{
    size_t count;
    struct text_value item = value_items(value, &count);
    if (is_byte(item.field.item)) {
        base64_write(text, item.place, count);
        return;
    }
    text_put(text, '[');
    for (size_t i = 0; i < count; i++, item.place += item.field.item_size) {
        if (i > 0)
            text_put(text, ',');
        write_value(text, &item);
    }
    text_put(text, ']');
}

static void write_object(struct text *text, const struct text_value *value)
{
    text_put(text, '{');
    for (uint32_t i = 0; i < value->field.type->field_count; i++) {
        struct text_value member = value_member(value, i);
        if (i > 0)
            text_put(text, ',');
        text_put(text, '"');
        text_add(text, member.field.name); /* an identifier */
        text_append(text, "\":", 2);
        write_value(text, &member);
    }
    text_put(text, '}');
}

static void write_value(struct text *text, const struct text_value *value)
{
    if (value->field.shape != RIDL_SHAPE_SINGLE)
        write_array(text, value);
    else if (value->field.type)
        write_object(text, value);
    else
        scalar_write(text, value, SYNTAX_JSON);
}

void text_add_json(struct text *text, struct text_value value)
{
    write_value(text, &value);
}
