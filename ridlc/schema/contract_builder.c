#include "ridlc/schema/closure.h"
#include "ridlc/schema/contract.h"
#include "ridlc/schema/message.h"
#include "ridlc/schema/search.h"
#include "ridlc/schema/source.h"

#include <stdlib.h>
#include <string.h>

/* Which part of a service or an action a role means. */
static const size_t part_of_role[RIDL_ROLE_COUNT] = {
    [RIDL_ROLE_INPUT] = 0, [RIDL_ROLE_RESULT] = 1, [RIDL_ROLE_OUTPUT] = 2};

bool contract_add(schema_store *store, contract_draft *draft)
{
    const schema_unit *earlier = dict_get(store->contracts, draft->unit.name);
    if (earlier)
        report_error(store, draft->unit.place, "'%.400s' is already declared in %s",
                     draft->unit.name, earlier->place.source->path);
    else
        dict_put(&store->memory, &store->contracts, draft->unit.name, &draft->unit);
    return !earlier;
}

static bool check_imports(schema_store *store, contract_file *file)
{
    bool found = true;
    for (const dict *entry = file->imports; entry; entry = dict_next(entry)) {
        contract_import *import = entry->value;
        if (!file->imports_checked)
            import->missing = !types_find(store, import->place, &import->name);
        found &= !import->missing;
    }
    file->imports_checked = true;
    return found;
}

static void report_not_imported(schema_store *store, const contract_file *file,
                                const contract_field *field)
{
    bool type_like = name_has_style(field->type, NAME_TYPE);
    report_error(store, field->place,
                 type_like ? "'%.200s' is not imported" : "there is no type '%.200s'", field->type);
    if (!store->suggestion_wanted)
        return;
    spelling guess = {.word = field->type};
    for (const dict *entry = file->short_names; entry; entry = dict_next(entry))
        spelling_consider(&guess, entry->key);
    const char *full = search_short_name(store, field->type);
    if (full && !(guess.best && guess.distance == 0))
        report_suggestion(store, "add 'import %s'", full);
    else
        report_likely(store, guess.best ? guess.best : primitive_meant(field->type));
}

static bool name_of_field_type(schema_store *store, const contract_file *file,
                               const contract_field *field, type_name *name)
{
    bool in_full = strchr(field->type, '/');
    const contract_import *import =
        dict_get(in_full ? file->imports : file->short_names, field->type);
    if (!import && in_full)
        return contract_type_name(store, field->place, field->type, name) &&
               strcmp(field->type, name->full) == 0;
    if (!import) {
        report_not_imported(store, file, field);
        return false;
    }
    if (import->rival && !in_full) {
        report_error(store, field->place, "'%s' could be '%s' or '%s'", field->type,
                     import->name.full, import->rival);
        report_suggestion(store, "write the full name");
        return false;
    }
    *name = import->name;
    return !import->missing;
}

static bool resolve_field(schema_store *store, const contract_draft *draft, contract_field *field)
{
    type_name name;
    if (field->form.item != RIDL_ITEM_MESSAGE)
        return true;
    if (!name_of_field_type(store, draft->file, field, &name))
        return false;
    field->type = name.full;
    if (!name.is_message) {
        size_t part = part_of_role[field->role];
        if (part >= name.family->part_count) {
            report_error(store, field->place, "a service has no part for 'output'");
            report_suggestion(store, "name a part, such as '%s_Response'", name.full);
            return false;
        }
        name.full = arena_printf(&store->memory, "%s%s", name.full, name.family->suffixes[part]);
    }
    schema_unit *unit = types_find(store, field->place, &name);
    if (unit && types_build(store, unit))
        field->form.type = dict_get(store->messages, name.full);
    return field->form.type;
}

/* A line of a .msg file, which ROS 2 reads too. */
static void write_wrapper_field(arena *memory, strbuf *text, const contract_field *field)
{
    for (const char *line = field->notes.description; line && *line;) {
        size_t length = strcspn(line, "\r\n");
        strbuf_printf(memory, text, "# %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    const char *type = field->form.type ? field->form.type->name : field->type;
    type = type_name_in_field(memory, type);
    strbuf_printf(memory, text, "%s%s %s\n", type, field->bounds, field->form.name);
}

/* "robonix_system_map/msg/SemanticQuery_Response". ROS 2 allows no '_' in the name of a .msg file,
 * so it is no real type's. */
static const char *wrapper_name(schema_store *store, const contract_draft *draft, ridl_role role)
{
    char *package = arena_printf(&store->memory, "%s", draft->file->namespace);
    for (char *slash = package; (slash = strchr(slash, '/'));)
        *slash = '_';
    const char *keyword = schema_role_keyword(draft->contract.kind, role);
    return arena_printf(&store->memory, "%s/msg/%.190s_%s", package,
                        name_restyled(store, draft->name, NAME_TYPE),
                        name_restyled(store, keyword, NAME_TYPE));
}

static bool uses_own_name(schema_store *store, const ridl_type *type)
{
    const ridl_type **used = schema_closure(&type, 1);
    if (!used)
        arena_give_up(&store->memory);
    bool found = false;
    for (size_t i = 0; used[i]; i++)
        found |= strcmp(used[i]->name, type->name) == 0;
    free(used);
    return found;
}

static const ridl_type *build_wrapper(schema_store *store, contract_draft *draft, ridl_role role)
{
    strbuf text = {0};
    for (size_t i = 0; i < draft->field_count; i++)
        if (draft->fields[i].role == role)
            write_wrapper_field(&store->memory, &text, &draft->fields[i]);
    const char *name = wrapper_name(store, draft, role);
    schema_place start = source_named(store, name);
    start.source->text = start.at = text.data;
    schema_message *wrapper =
        message_parse(store, &draft->unit, name, start, start.at + text.length);
    if (draft->unit.malformed)
        return NULL;

    for (size_t i = 0, next = 0; i < draft->field_count; i++) {
        if (draft->fields[i].role != role)
            continue;
        wrapper->members[next].place = draft->fields[i].place;
        wrapper->fields[next++].type = draft->fields[i].form.type;
    }
    if (uses_own_name(store, &wrapper->type)) {
        report_error(store, draft->unit.place, "its struct '%s' is named like a type in it", name);
        return NULL;
    }
    draft->unit.messages[role] = wrapper;
    return message_build(store, wrapper) ? &wrapper->type : NULL;
}

static bool build_role(schema_store *store, contract_draft *draft, ridl_role role)
{
    const ridl_field *last = NULL;
    size_t count = 0;
    for (size_t i = 0; i < draft->field_count; i++) {
        if (draft->fields[i].role == role) {
            last = &draft->fields[i].form;
            count++;
        }
    }
    if (!last)
        return true;
    bool plain = count == 1 && last->type && last->shape == RIDL_SHAPE_SINGLE;
    draft->contract.types[role] = plain ? last->type : build_wrapper(store, draft, role);
    return draft->contract.types[role];
}

/* Written anew, so that it is strictly valid and needs no type that the contract does not use. */
static const char *const *contract_text(schema_store *store, const contract_draft *draft)
{
    arena *memory = &store->memory;
    const ridl_contract *contract = &draft->contract;
    strbuf text = {0};
    strbuf_printf(memory, &text, "namespace %s\n\n%s %s%s {\n", draft->file->namespace,
                  schema_kind_keyword(contract->kind), draft->name,
                  strbuf_text(&draft->notes.written));
    for (size_t i = 0; i < draft->field_count; i++) {
        const contract_field *field = &draft->fields[i];
        strbuf_printf(memory, &text, "    %s %s %s%s%s;\n",
                      schema_role_keyword(contract->kind, field->role), field->form.name,
                      field->type, field->bounds, strbuf_text(&field->notes.written));
    }
    strbuf_printf(memory, &text, "    version %u.%u;\n}\n", contract->major_version,
                  contract->minor_version);
    return source_pieces(store, text.data, text.length);
}

bool contract_build(schema_store *store, contract_draft *draft)
{
    if (draft->unit.state != UNIT_PARSED)
        return draft->unit.state == UNIT_BUILT;
    bool built = check_imports(store, draft->file) && !draft->unit.malformed;
    for (size_t i = 0; i < draft->field_count; i++)
        built &= resolve_field(store, draft, &draft->fields[i]);
    for (ridl_role role = 0; built && role < RIDL_ROLE_COUNT; role++)
        built = build_role(store, draft, role);
    if (built) {
        draft->contract.annotations = draft->annotations;
        draft->contract.text = contract_text(store, draft);
    }
    return store_finish(store, &draft->unit, built);
}
