#include "tests/fuzz/descriptors.h"

#include "ridlc/emit/emit.h"
#include "ridlc/schema/definition.h"
#include "tests/fuzz/fuzz.h"

#include <ridl/handle.h>

#include <stdlib.h>
#include <string.h>

static void check_diagnostics(const schema_store *store, bool built)
{
    bool has_error = false;
    for (const schema_diagnostic *found = schema_diagnostics(store); found; found = found->next) {
        has_error |= found->severity == SCHEMA_ERROR;
        require(*found->message);
        if (found->line)
            require(found->at >= found->line_start &&
                    found->at <= strchrnul(found->line_start, '\n'));
    }
    require(has_error == !built);
}

static void check_layout(const ridl_type *type)
{
    require(type->size > 0 && type->size <= SCHEMA_MAX_STRUCT && type->size % type->alignment == 0);
    uint64_t end = 0;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const ridl_field *field = &type->fields[i];
        require(field->offset >= end);
        require(field->item != RIDL_ITEM_MESSAGE || field->item_size == field->type->size);
        uint64_t items = field->shape == RIDL_SHAPE_SINGLE ? 1 : field->length;
        require(field->default_count <= items || items == 0);
        end = field->offset +
              (field->shape == RIDL_SHAPE_SEQUENCE ? sizeof(ridl_str) : items * field->item_size);
    }
    require(end <= type->size);
}

static void add_definition(schema_store *store, const ridl_type *type)
{
    char *text = schema_definition(type);
    require(schema_add_definition(store, type->name, text, strlen(text)));
    free(text);
}

static void require_same(const ridl_type *type, const ridl_type *again)
{
    require(again && strcmp(type->hash, again->hash) == 0 && type->size == again->size &&
            type->flags == again->flags);
}

static void check_type(const ridl_type *type)
{
    check_layout(type);
    schema_store *store = schema_create(false);
    add_definition(store, type);
    require_same(type, schema_find_type(store, type->name));
    schema_destroy(store);
}

static void check_idl(schema_store *store, const schema_unit *unit)
{
    const char *text = schema_unit_idl(store, unit);
    if (!text)
        return; /* its file has another struct, which is faulty */
    schema_store *again = schema_create(false);
    require(schema_add_definition(again, unit->name, text, strlen(text)));
    for (size_t i = 0; i < SCHEMA_MAX_PARTS && unit->messages[i]; i++)
        require_same(&unit->messages[i]->type,
                     schema_find_type(again, unit->messages[i]->type.name));
    schema_destroy(again);
}

/* As a tool does with the description that a provider left with the broker. */
static void check_contract(arena *memory, const ridl_contract *contract)
{
    strbuf text = {0};
    for (const char *const *piece = contract->text; *piece; piece++)
        strbuf_printf(memory, &text, "%s", *piece);
    schema_store *store = schema_create(true);
    require(schema_add_contract(store, contract->id, text.data, text.length));
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        if (contract->types[role])
            add_definition(store, contract->types[role]);

    const ridl_contract *again = schema_find_contract(store, contract->id);
    require(again && again->kind == contract->kind &&
            again->major_version == contract->major_version &&
            again->annotation_count == contract->annotation_count);
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        if (contract->types[role]) {
            check_layout(contract->types[role]);
            require_same(contract->types[role], again->types[role]);
        }
    }
    schema_destroy(store);
}

void check_store(schema_store *store)
{
    bool built = schema_build_all(store);
    check_diagnostics(store, built);
    if (!built)
        return;
    static arena memory;
    if (setjmp(memory.escape))
        fuzz_fail("there is memory", __FILE__, __LINE__);
    const schema_unit *last = NULL;
    for (const schema_unit *unit = schema_units(store); unit; last = unit, unit = unit->next)
        if (unit->contract)
            check_contract(&memory, unit->contract);
    /* The last unit uses all the others. */
    for (size_t i = 0; last && !last->contract && i < SCHEMA_MAX_PARTS && last->messages[i]; i++)
        check_type(&last->messages[i]->type);
    if (last && !last->contract)
        check_idl(store, last);
    emit_headers(&memory, store, NULL);
    arena_free(&memory);
}
