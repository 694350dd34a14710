#include "ridlc/schema/given.h"

#include "ridlc/schema/idl/idl.h"
#include "ridlc/schema/message.h"
#include "ridlc/schema/package.h"
#include "ridlc/schema/search.h"
#include "ridlc/schema/source.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

/* Whether `pattern` matches some run of whole components of `name`. */
static bool matches(const char *pattern, const char *name)
{
    while (fnmatch(pattern, name, FNM_PATHNAME | FNM_LEADING_DIR) != 0) {
        name = strchr(name, '/');
        if (!name)
            return false;
        name++;
    }
    return true;
}

static bool lies_in(const char *path, const char *place)
{
    size_t length = strlen(place);
    return strncmp(path, place, length) == 0 && (!path[length] || path[length] == '/');
}

/* `real` is a file's real path, or NULL. */
static bool excluded(schema_store *store, const char *name, const char *real)
{
    bool found = false;
    for (const dict *entry = store->exclusions; entry; entry = dict_next(entry)) {
        exclusion *rule = entry->value;
        bool hit = matches(entry->key, name) || (real && lies_in(real, rule->real_path));
        rule->used |= hit;
        found |= hit;
    }
    return found;
}

static bool excluded_file(schema_store *store, const char *path, const char *below)
{
    if (!store->exclusions)
        return false;
    const char *stem = arena_copy(&store->memory, below, (size_t)(strrchr(below, '.') - below));
    return excluded(store, below, path_real(store, path)) || excluded(store, stem, NULL);
}

void given_exclude(schema_store *store, const char *pattern)
{
    size_t length = strlen(pattern);
    pattern = arena_copy(&store->memory, pattern, length - name_ends_with(pattern, "/"));
    if (!*pattern || dict_find(store->exclusions, pattern))
        return;
    exclusion *rule = arena_alloc(&store->memory, sizeof *rule);
    rule->real_path = path_real(store, pattern);
    dict_put(&store->memory, &store->exclusions, pattern, rule);
}

void given_check_exclusions(schema_store *store)
{
    for (const dict *entry = store->exclusions; entry; entry = dict_next(entry)) {
        exclusion *rule = entry->value;
        if (!rule->used)
            report_warning(store, NOWHERE, "excluding '%s' leaves nothing out", entry->key);
        rule->used = true;
    }
}

void given_add_contracts(schema_store *store, const contract_file *file)
{
    for (size_t i = 0; i < file->draft_count; i++) {
        contract_draft *draft = file->drafts[i];
        if (!excluded(store, draft->unit.name, NULL) && contract_add(store, draft))
            ARENA_PUSH(&store->memory, store->added, store->added_count, &draft->unit);
    }
}

static bool all_excluded(schema_store *store, const char *path)
{
    const contract_file *file = store->exclusions ? contract_parse_file(store, path, true) : NULL;
    for (size_t i = 0; file && i < file->draft_count; i++)
        if (!excluded(store, file->drafts[i]->unit.name, NULL))
            return false;
    return file && file->draft_count;
}

static void add_contract_file(schema_store *store, const char *path)
{
    if (!dict_mark(&store->memory, &store->contract_files, path_real(store, path)) ||
        all_excluded(store, path))
        return;
    const contract_file *file = contract_parse_file(store, path, false);
    if (file)
        given_add_contracts(store, file);
}

static void add_type_file(schema_store *store, const char *path)
{
    const char *written = package_type_name(store, path);
    const schema_place file = source_named(store, path);
    type_name name;
    if (!written) {
        report_error(store, file, "cannot tell which package this is in");
        report_suggestion(store, "move it to <package>/%s/", family_of_file(path)->word);
    } else if (!excluded(store, written, NULL) &&
               type_name_parse(store, file, written, NULL, &name)) {
        schema_unit *unit = types_add_file(store, &name, path);
        if (unit)
            ARENA_PUSH(&store->memory, store->added, store->added_count, unit);
    }
}

/* Its modules name its types, so it may lie anywhere. */
static void add_idl_file(schema_store *store, const char *path)
{
    const char *written = package_type_name(store, path);
    const idl_file *file =
        written && excluded(store, written, NULL) ? NULL : idl_add_file(store, path);
    for (size_t i = 0; file && i < file->unit_count; i++)
        if (!excluded(store, file->units[i]->name, NULL))
            ARENA_PUSH(&store->memory, store->added, store->added_count, file->units[i]);
}

static void add_file(schema_store *store, const char *path, const char *below)
{
    if (excluded_file(store, path, below))
        return;
    if (is_idl_file(path))
        add_idl_file(store, path);
    else if (family_of_file(path))
        add_type_file(store, path);
    else
        add_contract_file(store, path);
}

/* Makes the folder's own package, and the packages next to that, known. */
static void search_around(schema_store *store, const char *folder)
{
    const package *own = package_around(store, folder);
    if (!own)
        return;
    if (path_has(store, own->folder, "msg"))
        search_add(store, arena_printf(&store->memory, "%s/msg", own->folder), SEARCH_GIVEN);
    search_add(store, own->folder, SEARCH_BESIDE);
    search_add(store, path_parent(store, own->folder), SEARCH_BESIDE);
}

static void add_folder(schema_store *store, const char *folder)
{
    search_root *root = search_add(store, folder, SEARCH_GIVEN);
    search_list(store, root);
    if (!root->file_count)
        report_error(store, source_named(store, folder),
                     "there is no .ridl, .msg, .srv, .action or .idl file in this folder");
    const char *inside = arena_printf(&store->memory, "%s/msg", root->folder);
    search_around(store, path_has(store, root->folder, "msg") ? inside : root->folder);
    for (size_t i = 0; i < root->file_count; i++)
        add_file(store, root->files[i].path, root->files[i].below);
}

void given_add_path(schema_store *store, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        const char *reason = strerrordesc_np(errno);
        report_error(store, source_named(store, path), "cannot read it: %s", reason);
    } else if (S_ISDIR(status.st_mode)) {
        add_folder(store, path);
    } else if (family_of_file(path) || name_ends_with(path, ".ridl")) {
        const char *folder = path_parent(store, path);
        search_around(store, folder);
        search_add(store, folder, SEARCH_BESIDE);
        add_file(store, path, basename(path));
    } else {
        report_error(store, source_named(store, path),
                     "this is not a .ridl, .msg, .srv, .action or .idl file");
    }
}
