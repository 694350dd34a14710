/* JSON Schemas of what json.c writes. Types are inlined, since not every user follows a $ref. */
#include "tools/text/buffer.h"
#include "tools/text/scalar.h"
#include "tools/text/value.h"

#include <inttypes.h>

enum {
    LARGEST_SCHEMA = 64 << 20 /* inlining may double the size at each level of nesting */
};

/* NULL below a role's own fields. */
struct described {
    const ridl_contract *contract;
    ridl_role role;
};

static void write_object(struct text *text, const ridl_type *type, const struct described *role);

static void write_item(struct text *text, const ridl_field *field)
{
    if (field->type) {
        write_object(text, field->type, NULL);
    } else if (is_string(field->item)) {
        text_add(text, "\"type\":\"string\"");
        if (field->string_bound)
            text_printf(text, ",\"maxLength\":%u", field->string_bound);
    } else if (field->item == RIDL_ITEM_BOOL) {
        text_add(text, "\"type\":\"boolean\"");
    } else if (number_type(field->item)->most) {
        text_printf(text, "\"type\":\"integer\",\"minimum\":%" PRId64 ",\"maximum\":%" PRIu64,
                    number_type(field->item)->least, number_type(field->item)->most);
    } else {
        text_add(text, "\"type\":\"number\"");
    }
}

static void write_field(struct text *text, const ridl_field *field)
{
    if (field->shape == RIDL_SHAPE_SINGLE) {
        write_item(text, field);
        if (field->default_count && field->item <= RIDL_ITEM_STRING)
            text_add(text, ",\"default\":");
        if (field->default_count && field->item == RIDL_ITEM_STRING)
            text_add_json_string(text, *(const char *const *)field->defaults);
        else if (field->default_count && field->item < RIDL_ITEM_STRING)
            number_write(text, field, field->defaults, SYNTAX_JSON);
    } else if (is_byte(field->item)) {
        text_add(text, "\"type\":\"string\",\"contentEncoding\":\"base64\"");
    } else {
        text_add(text, "\"type\":\"array\",\"items\":{");
        write_item(text, field);
        text_put(text, '}');
        if (field->shape == RIDL_SHAPE_ARRAY)
            text_printf(text, ",\"minItems\":%u", field->length);
        if (field->length)
            text_printf(text, ",\"maxItems\":%u", field->length);
    }
}

/* Of the role's field `name`, or with NULL of any. */
static void write_description(struct text *text, const struct described *role, const char *name)
{
    for (uint32_t i = 0; role && i < role->contract->annotation_count; i++) {
        const ridl_annotation *note = &role->contract->annotations[i];
        if (note->role == role->role && note->value && strcmp(note->key, "desc") == 0 &&
            (!name || strcmp(note->field, name) == 0)) {
            text_add(text, ",\"description\":");
            text_add_json_string(text, note->value);
            return;
        }
    }
}

static void write_object(struct text *text, const ridl_type *type, const struct described *role)
{
    text->failed |= text->length > LARGEST_SCHEMA;
    text_printf(text, "\"type\":\"object\",\"title\":\"%s\",\"properties\":{", type->name);
    for (uint32_t i = 0; i < type->field_count && !text->failed; i++) {
        text_printf(text, "%s\"%s\":{", i ? "," : "", type->fields[i].name);
        write_field(text, &type->fields[i]);
        write_description(text, role, type->fields[i].name);
        text_put(text, '}');
    }
    text_add(text, "},\"additionalProperties\":false");
}

/* Whether ridlc made the type of the role's fields. It names it after the contract's namespace. */
static bool is_wrapper(const ridl_contract *contract, const ridl_type *type)
{
    size_t length = (size_t)(strrchr(contract->id, '/') - contract->id);
    for (size_t i = 0; i < length; i++)
        if (type->name[i] != (contract->id[i] == '/' ? '_' : contract->id[i]))
            return false;
    return strncmp(type->name + length, "/msg/", 5) == 0 && strchr(type->name + length, '_');
}

void text_add_json_schema(struct text *text, const ridl_contract *contract, ridl_role role)
{
    struct described described = {contract, role};
    bool wraps = is_wrapper(contract, contract->types[role]);
    text_put(text, '{');
    write_object(text, contract->types[role], wraps ? &described : NULL);
    write_description(text, wraps ? NULL : &described, NULL);
    text_put(text, '}');
}
