/* Messages in block style, as ros2 topic echo has them, but an array of numbers on one line. */
#include "tools/text/buffer.h"
#include "tools/text/scalar.h"
#include "tools/text/value.h"

struct writer {
    struct text *text;
    size_t most_items;
};

static void write_value(const struct writer *writer, const struct text_value *value, size_t indent);

static void new_line(struct text *text, size_t indent)
{
    text_put(text, '\n');
    while (indent-- > 0)
        text_put(text, ' ');
}

static bool takes_lines(const struct text_value *value)
{
    size_t count = 1;
    if (value->field.shape != RIDL_SHAPE_SINGLE)
        value_items(value, &count);
    return value->field.type && value->field.type->field_count > 0 && count > 0;
}

static void write_array(const struct writer *writer, const struct text_value *value, size_t indent)
{
    size_t count;
    struct text_value item = value_items(value, &count);
    bool is_block = takes_lines(value);
    text_add(writer->text, is_block ? "- " : "[");
    for (size_t i = 0; i < count; i++, item.place += item.field.item_size) {
        if (i > 0 && is_block)
            new_line(writer->text, indent);
        if (i > 0)
            text_append(writer->text, is_block ? "- " : ", ", 2);
        if (i == writer->most_items) {
            text_printf(writer->text, "(%zu more)", count - i);
            break;
        }
        write_value(writer, &item, indent + 2);
    }
    if (!is_block)
        text_put(writer->text, ']');
}

static void write_mapping(const struct writer *writer, const struct text_value *value,
                          size_t indent)
{
    for (uint32_t i = 0; i < value->field.type->field_count; i++) {
        struct text_value member = value_member(value, i);
        size_t inner = member.field.shape == RIDL_SHAPE_SINGLE ? indent + 2 : indent;
        if (i > 0)
            new_line(writer->text, indent);
        string_write(writer->text, member.field.name, strlen(member.field.name), SYNTAX_YAML);
        text_put(writer->text, ':');
        if (takes_lines(&member))
            new_line(writer->text, inner);
        else
            text_put(writer->text, ' ');
        write_value(writer, &member, inner);
    }
}

/* Its first line has been begun, and its last is left open. */
static void write_value(const struct writer *writer, const struct text_value *value, size_t indent)
{
    if (value->field.shape != RIDL_SHAPE_SINGLE)
        write_array(writer, value, indent);
    else if (!value->field.type)
        scalar_write(writer->text, value, SYNTAX_YAML);
    else if (value->field.type->field_count == 0)
        text_add(writer->text, "{}");
    else
        write_mapping(writer, value, indent);
}

void text_add_yaml(struct text *text, struct text_value value, size_t most_items)
{
    write_value(&(struct writer){text, most_items}, &value, 0);
    text_put(text, '\n');
}
