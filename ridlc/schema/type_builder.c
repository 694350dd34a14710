/* Joins parsed messages to the types that they use, and lays them out as a C compiler does. */
#include "ridlc/schema/derived.h"
#include "ridlc/schema/hash.h"
#include "ridlc/schema/message.h"
#include "ridlc/schema/search.h"

#include <ridl/handle.h>

#include <string.h>
#include <sys/param.h>

/* The units being built, outermost first. */
typedef struct chain {
    schema_store *store;
    schema_unit *units[SCHEMA_MAX_NESTING];
    size_t length;
    bool too_deep;
} chain;

schema_unit *types_find(schema_store *store, schema_place place, const type_name *name)
{
    const schema_message *message = dict_get(store->messages, name->full);
    schema_unit *unit = message ? message->unit : dict_get(store->types, name->unit);
    type_name whole;
    if (!unit && type_name_parse(store, place, name->unit, NULL, &whole)) {
        const char *path = search_type(store, place, &whole);
        unit = path ? types_add_file(store, &whole, path) : NULL;
    }
    if (unit && !unit->malformed && name->is_message && !dict_find(store->messages, name->full)) {
        unit = derived_add(store, name);
        if (!unit)
            report_error(store, place, "there is no type '%s'", name->full);
    }
    return unit;
}

/* Fills the field's item size and its share of the flags, and gives its items' alignment. */
static uint32_t measure(ridl_field *field, uint32_t *flags)
{
    bool is_message = field->item == RIDL_ITEM_MESSAGE;
    bool is_handle = field->shape == RIDL_SHAPE_SEQUENCE || field->item == RIDL_ITEM_STRING ||
                     field->item == RIDL_ITEM_WSTRING;
    field->item_size = is_message ? field->type->size : primitive_of(field->item)->size;
    if (field->default_count)
        *flags |= RIDL_TYPE_HAS_DEFAULTS | (is_handle ? RIDL_TYPE_HAS_HANDLE_DEFAULTS : 0);
    if (is_handle) {
        *flags |= RIDL_TYPE_HAS_HANDLES;
        return RIDL_HANDLE_ALIGNMENT;
    }
    if (!is_message)
        return field->item_size;
    *flags |= field->type->flags;
    return field->type->alignment;
}

static void report_too_deep(schema_store *store, schema_place place, const char *name)
{
    report_error(store, place, "'%s' nests types more than %d deep", name, SCHEMA_MAX_NESTING);
}

bool message_build(schema_store *store, schema_message *message)
{
    ridl_type *type = &message->type;
    uint64_t size = 0;
    type->alignment = message->nesting = 1;
    for (uint32_t i = 0; i < type->field_count; i++) {
        ridl_field *field = &message->fields[i];
        uint32_t alignment = measure(field, &type->flags);
        type->alignment = MAX(type->alignment, alignment);
        size = roundup(size, alignment);
        field->offset = (uint32_t)size;
        if (field->shape == RIDL_SHAPE_SEQUENCE)
            size += RIDL_HANDLE_SIZE;
        else
            size += (uint64_t)field->item_size * MAX(field->length, 1);
        if (size > SCHEMA_MAX_STRUCT) {
            report_error(store, message->members[i].place, "with this field '%s' is over %d GiB",
                         type->name, SCHEMA_MAX_STRUCT >> 30);
            report_suggestion(store, "use a sequence for bulk data");
            return false;
        }
        if (field->type)
            message->nesting = MAX(message->nesting, schema_message_of(field->type)->nesting + 1);
        if (message->nesting > SCHEMA_MAX_NESTING) {
            report_too_deep(store, message->members[i].place, type->name);
            return false;
        }
    }
    type->size = (uint32_t)roundup(MAX(size, 1), type->alignment);
    type->hash = hash_message(store, type);
    return true;
}

static void report_cycle(const chain *self, schema_place place, const schema_unit *unit)
{
    size_t first = self->length - 1;
    while (first && self->units[first] != unit)
        first--;
    strbuf path = {0};
    for (size_t i = first; i < self->length; i++)
        strbuf_printf(&self->store->memory, &path, "%s -> ", self->units[i]->name);
    report_error(self->store, place, "'%s' is recursive: %s%s", unit->name, path.data, unit->name);
}

static bool build_unit(chain *self, schema_unit *unit);

static const ridl_type *resolve(chain *self, schema_member *member)
{
    schema_store *store = self->store;
    type_name name;
    schema_unit *unit = NULL;
    if (member->type_name && type_name_parse(store, member->place, member->type_name, NULL, &name))
        unit = types_find(store, member->place, &name);
    if (unit && unit->state == UNIT_BUILDING)
        report_cycle(self, member->place, unit);
    if (!unit || unit->state == UNIT_BUILDING) {
        member->type_name = NULL;
        return NULL;
    }
    if (!build_unit(self, unit)) {
        if (self->too_deep && self->length == 1)
            report_too_deep(store, member->place, self->units[0]->name);
        return NULL;
    }
    return dict_get(store->messages, name.full);
}

static bool resolve_fields(chain *self, schema_message *message)
{
    bool resolved = true;
    for (uint32_t i = 0; i < message->type.field_count && !self->too_deep; i++) {
        ridl_field *field = &message->fields[i];
        if (field->item == RIDL_ITEM_MESSAGE) {
            field->type = resolve(self, &message->members[i]);
            resolved &= field->type != NULL;
        }
    }
    return resolved && !self->too_deep;
}

static bool build_unit(chain *self, schema_unit *unit)
{
    if (unit->state != UNIT_PARSED)
        return unit->state == UNIT_BUILT;
    if (self->length == SCHEMA_MAX_NESTING) {
        self->too_deep = true;
        return false;
    }
    unit->state = UNIT_BUILDING;
    self->units[self->length++] = unit;
    bool built = !unit->malformed;
    for (size_t i = 0; i < SCHEMA_MAX_PARTS && unit->messages[i]; i++)
        built = resolve_fields(self, unit->messages[i]) && built &&
                message_build(self->store, unit->messages[i]);
    self->length--;
    if (self->too_deep && self->length) {
        unit->state = UNIT_PARSED; /* only the outermost is known to be too deep */
        return false;
    }
    return store_finish(self->store, unit, built);
}

bool types_build(schema_store *store, schema_unit *unit)
{
    return build_unit(&(chain){.store = store}, unit);
}
