#include "tools/text/value.h"

#include <ridl/ridl.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

struct text_value text_message(const ridl_type *type, const void *message)
{
    return (struct text_value){
        message,
        {.name = type->name, .item = RIDL_ITEM_MESSAGE, .item_size = type->size, .type = type},
        message};
}

struct text_value value_items(const struct text_value *value, size_t *count)
{
    struct text_value item = *value;
    item.field.shape = RIDL_SHAPE_SINGLE;
    *count = value->field.length;
    if (value->field.shape == RIDL_SHAPE_SEQUENCE && value->message) {
        item.place = ridl_untyped_items(value->message, value->place);
        *count = item.place ? ((const ridl_str *)value->place)->count : 0;
    } else if (*count == 0) {
        *count = UINT32_MAX;
    }
    return item;
}

const ridl_field *find_member(const ridl_type *type, const char *name, uint32_t hint,
                              char error[TEXT_ERROR_SIZE])
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const ridl_field *field = &type->fields[(hint + i) % type->field_count];
        if (strcmp(field->name, name) == 0)
            return field;
    }
    const char *likely = NULL;
    for (uint32_t i = 0; i < type->field_count; i++)
        likely = ridl_likelier_name(name, likely, type->fields[i].name);
    size_t length =
        (size_t)snprintf(error, TEXT_ERROR_SIZE, "%.300s has no field '%.100s'", type->name, name);
    if (strchr(name, ':'))
        snprintf(error + length, TEXT_ERROR_SIZE - length, "; put a space after the colon");
    else if (isdigit((unsigned char)*name))
        snprintf(error + length, TEXT_ERROR_SIZE - length, "; write decimals with a point");
    else if (likely)
        snprintf(error + length, TEXT_ERROR_SIZE - length, "; did you mean '%s'?", likely);
    else
        for (uint32_t i = 0; i < type->field_count && length < TEXT_ERROR_SIZE; i++)
            length += (size_t)snprintf(error + length, TEXT_ERROR_SIZE - length, "%s%s",
                                       i ? ", " : "; it has ", type->fields[i].name);
    return NULL;
}

/* These give the rest of the path, or NULL. */
static const char *select_item(struct text_value *value, const char *path, char *error)
{
    char *end;
    size_t count, index = strtoul(path + 1, &end, 10);
    if (value->field.shape == RIDL_SHAPE_SINGLE) {
        snprintf(error, TEXT_ERROR_SIZE, "'%s' is not an array", value->field.name);
        return NULL;
    }
    *value = value_items(value, &count);
    if (!isdigit((unsigned char)path[1]) || *end != ']' || index >= count) {
        snprintf(error, TEXT_ERROR_SIZE, "'%s' has no item %.*s", value->field.name,
                 (int)strcspn(path, "."), path);
        return NULL;
    }
    if (value->message)
        value->place += index * value->field.item_size;
    return end + 1;
}

static const char *select_member(struct text_value *value, const char *path, char *error)
{
    char name[256];
    size_t length = strcspn(path, ".[");
    snprintf(name, sizeof name, "%.*s", (int)length, path);
    if (!value->field.type || value->field.shape != RIDL_SHAPE_SINGLE) {
        snprintf(error, TEXT_ERROR_SIZE,
                 value->field.type ? "'%s' is an array; choose an item, as in [0]"
                                   : "'%s' has no fields",
                 value->field.name);
        return NULL;
    }
    const ridl_field *field = find_member(value->field.type, name, 0, error);
    if (!field)
        return NULL;
    value->field = *field;
    if (value->message)
        value->place += field->offset;
    return path + length;
}

bool text_select(struct text_value *value, const char *path, char error[TEXT_ERROR_SIZE])
{
    while (path && *path)
        path = *path == '[' ? select_item(value, path, error)
                            : select_member(value, path + (*path == '.'), error);
    return path;
}
