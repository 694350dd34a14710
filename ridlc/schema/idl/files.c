/* IDL files and sections, and what includes what. */
#include "ridlc/schema/definition.h"
#include "ridlc/schema/idl/idl.h"
#include "ridlc/schema/message.h"
#include "ridlc/schema/package.h"
#include "ridlc/schema/search.h"
#include "ridlc/schema/source.h"

#include <string.h>

static idl_file *declare_file(schema_store *store, const char *path)
{
    const char *real = path_real(store, path);
    const dict *known = dict_find(store->idl_files, real);
    if (known)
        return known->value;
    schema_source *source = source_from_file(store, path);
    idl_file *file = source ? arena_alloc(&store->memory, sizeof *file) : NULL;
    if (file)
        *file = (idl_file){.name = package_type_name(store, path),
                           .start = {source, source->text},
                           .end = strchr(source->text, '\0')};
    dict_put(&store->memory, &store->idl_files, real, file);
    return file;
}

idl_file *idl_add_file(schema_store *store, const char *path)
{
    idl_file *file = declare_file(store, path);
    if (file)
        idl_parse(store, file);
    return file;
}

idl_file *idl_declare_section(schema_store *store, const char *name, schema_place start,
                              const char *end)
{
    idl_file *file = arena_alloc(&store->memory, sizeof *file);
    *file = (idl_file){.name = name, .start = start, .end = end, .is_section = true};
    const char *keys[] = {name, basename(name)};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!dict_find(store->idl_sections, keys[i]))
            dict_put(&store->memory, &store->idl_sections, keys[i], file);
    return file;
}

/* Beside the file, then as a type is found, then below any folder that is searched. */
static idl_file *find_included(schema_store *store, const idl_file *file, const char *path,
                               const char *name)
{
    const char *folder = path_parent(store, file->start.source->path), *found = NULL;
    if (!path_has(store, folder, path)) {
        if (dict_find(store->types, name))
            return ((schema_unit *)dict_get(store->types, name))->idl;
        found = search_type_quietly(store, name);
        for (const search_root *root = store->roots; root && !found; root = root->next)
            if (path_has(store, root->folder, path))
                found = arena_printf(&store->memory, "%s/%s", root->folder, path);
    } else {
        found = arena_printf(&store->memory, "%s/%s", folder, path);
    }
    return found && is_idl_file(found) && !is_generated_idl(store, found)
               ? declare_file(store, found)
               : NULL;
}

void idl_include(schema_store *store, idl_file *file, schema_place place, const char *path)
{
    if (!is_idl_file(path))
        return;
    const char *name = arena_copy(&store->memory, path, strlen(path) - strlen(".idl"));
    idl_file *included = file->is_section ? dict_get(store->idl_sections, name)
                                          : find_included(store, file, path, name);
    if (!included && file->is_section)
        included = dict_get(store->idl_sections, basename(name));
    if (!included)
        return;
    if (!included->name)
        included->name = name;
    ARENA_PUSH(&store->memory, file->includes, file->include_count, included);
    if (store->idl_depth == SCHEMA_MAX_NESTING) {
        report_error(store, place, "includes nest more than %d deep", SCHEMA_MAX_NESTING);
        return;
    }
    store->idl_depth++;
    idl_parse(store, included);
    store->idl_depth--;
}

/* A queue and no recursion, since a chain of files with several structs each has no bound. */
typedef struct sections {
    schema_store *store;
    dict *seen;
    struct section {
        const char *name;
        const schema_unit *unit;
        const idl_file *file; /* NULL: the unit is not from IDL */
    } * list;
    size_t count;
} sections;

static void add_section(sections *self, const char *name, const schema_unit *unit,
                        const idl_file *file)
{
    arena *memory = &self->store->memory;
    if (dict_mark(memory, &self->seen,
                  file ? arena_printf(memory, "%p", (const void *)file) : name))
        ARENA_PUSH(memory, self->list, self->count,
                   ((struct section){file && file->name ? file->name : name, unit, file}));
}

static void add_used(sections *self, const schema_unit *unit)
{
    for (size_t i = 0; i < SCHEMA_MAX_PARTS && unit->messages[i]; i++) {
        const ridl_type *type = &unit->messages[i]->type;
        for (const ridl_field *field = type->fields;
             field && field < type->fields + type->field_count; field++) {
            const schema_unit *used = field->type ? schema_message_of(field->type)->unit : NULL;
            if (used)
                add_section(self, used->name, used, used->idl);
        }
    }
}

const char *idl_definition(schema_store *store, const schema_unit *unit)
{
    sections self = {.store = store};
    strbuf text = {0};
    add_section(&self, unit->name, unit, unit->idl);
    for (size_t next = 0; next < self.count; next++) {
        const struct section section = self.list[next];
        const idl_file *file = section.file;
        strbuf_printf(&store->memory, &text, DEFINITION_RULE "IDL: %s\n", section.name);
        if (!file) {
            idl_write_unit(store, &text, section.unit);
            add_used(&self, section.unit);
            continue;
        }
        strbuf_add(&store->memory, &text, file->start.at, (size_t)(file->end - file->start.at));
        for (size_t i = 0; i < file->unit_count; i++)
            if (types_build(store, file->units[i]))
                add_used(&self, file->units[i]);
        for (size_t i = 0; i < file->include_count; i++)
            add_section(&self, file->includes[i]->name, NULL, file->includes[i]);
    }
    return text.data;
}
