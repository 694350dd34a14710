#include "ridlc/schema/store.h"
#include "transport/os/error.h"

#include <ridl/reflect.h>

#include <string.h>

static const ridl_field *find_member(const ridl_type *type, const char *name, size_t length)
{
    for (uint32_t i = 0; i < type->field_count; i++)
        if (strncmp(type->fields[i].name, name, length) == 0 && !type->fields[i].name[length])
            return &type->fields[i];
    fail(RIDL_INVALID, "%s has no field '%.*s'", type->name, (int)length, name);
    return NULL;
}

const ridl_field *ridl_find_field(const ridl_type *type, const char *path, size_t *offset)
{
    if (!type || !path) {
        fail(RIDL_INVALID, "the type or the field's path is NULL");
        return NULL;
    }
    for (size_t sum = 0;;) {
        size_t length = strcspn(path, ".");
        const ridl_field *field = find_member(type, path, length);
        if (!field)
            return NULL;
        sum += field->offset;
        if (!path[length]) {
            if (offset)
                *offset = sum;
            return field;
        }
        if (!field->type || field->shape != RIDL_SHAPE_SINGLE) {
            fail(RIDL_INVALID, "'%s' of %s is no single message, so a path ends there", field->name,
                 type->name);
            return NULL;
        }
        type = field->type;
        path += length + 1;
    }
}

const ridl_annotation *ridl_find_annotation(const ridl_contract *contract, const char *key)
{
    for (uint32_t i = 0; contract && key && i < contract->annotation_count; i++)
        if (!contract->annotations[i].field && strcmp(contract->annotations[i].key, key) == 0)
            return &contract->annotations[i];
    return NULL;
}

const char *ridl_likelier_name(const char *typed, const char *best, const char *name)
{
    spelling guess = {.word = typed};
    if (best)
        spelling_consider(&guess, best);
    spelling_consider(&guess, name);
    return guess.best;
}
