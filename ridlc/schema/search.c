#include "ridlc/schema/search.h"

#include "ridlc/schema/package.h"
#include "ridlc/schema/source.h"

#include <string.h>

search_root *search_add(schema_store *store, const char *folder, search_rank rank)
{
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    const char *key = arena_printf(&store->memory, "%d%.*s", (int)rank, (int)length, folder);
    search_root *root = dict_get(store->root_keys, key);
    if (root)
        return root;
    root = arena_alloc(&store->memory, sizeof *root);
    dict_put(&store->memory, &store->root_keys, key, root);
    search_root **link = &store->roots;
    while (*link && (*link)->rank <= rank)
        link = &(*link)->next;
    *root = (search_root){.folder = key + 1, .rank = rank, .next = *link};
    return *link = root;
}

/* Within a root the file nearest the top wins. */
static void enter(schema_store *store, dict **table, const char *name, const search_file *file)
{
    search_file *best = dict_get(*table, name);
    if (!best) {
        best = arena_alloc(&store->memory, sizeof *best);
        dict_put(&store->memory, table, name, best);
    }
    if (!best->path || file->depth < best->depth)
        *best = *file;
    else if (file->depth == best->depth)
        best->rival = file->path;
}

static const dict *types_in(schema_store *store, search_root *root)
{
    search_list(store, root);
    for (size_t i = 0; !root->types_named && i < root->file_count; i++) {
        const char *path = root->files[i].path;
        const char *name = family_of_file(path) ? package_type_name(store, path) : NULL;
        if (name)
            enter(store, &root->types, name, &root->files[i]);
    }
    root->types_named = true;
    return root->types;
}

/* An id need not follow its path, so only reading the files tells. */
static const dict *contracts_in(schema_store *store, search_root *root)
{
    search_list(store, root);
    for (size_t i = 0; !root->contracts_named && i < root->file_count; i++) {
        const char *path = root->files[i].path;
        const contract_file *file =
            family_of_file(path) ? NULL : contract_parse_file(store, path, true);
        for (size_t j = 0; file && j < file->draft_count; j++)
            enter(store, &root->contracts, file->drafts[j]->unit.name, &root->files[i]);
    }
    root->contracts_named = true;
    return root->contracts;
}

static const char *unrivalled(schema_store *store, schema_place place, const char *name,
                              const search_file *file)
{
    if (!file->rival)
        return file->path;
    const schema_source *one = source_from_file(store, file->path);
    const schema_source *other = source_from_file(store, file->rival);
    if (one && other && strcmp(one->text, other->text) == 0)
        return file->path;
    report_error(store, place, "'%s' could be %s or %s", name, file->path, file->rival);
    report_suggestion(store, "put the folder of the right one earlier on the search path");
    return NULL;
}

/* What the known types say about one that is missing. */
typedef struct near_types {
    const char *package, *short_name;
    bool package_exists;
    spelling other_package, in_package;
    const char *full_in_package;
    const char *namesake; /* in any package */
} near_types;

static void compare_types(schema_store *store, near_types *near, const dict *types)
{
    const char *last = "";
    for (const dict *entry = types; entry; entry = dict_next(entry)) {
        const char *short_name = strrchr(entry->key, '/') + 1;
        size_t length = strcspn(entry->key, "/");
        if (strncmp(last, entry->key, length) != 0 || last[length]) {
            last = arena_copy(&store->memory, entry->key, length);
            spelling_consider(&near->other_package, last);
        }
        if (!near->namesake && strcmp(short_name, near->short_name) == 0)
            near->namesake = entry->key;
        if (strcmp(last, near->package) != 0)
            continue;
        near->package_exists = true;
        spelling_consider(&near->in_package, short_name);
        if (near->in_package.best == short_name)
            near->full_in_package = entry->key;
    }
}

static near_types find_near(schema_store *store, const char *package_name, const char *short_name)
{
    near_types near = {.package = package_name,
                       .short_name = short_name,
                       .other_package.word = package_name,
                       .in_package.word = short_name};
    compare_types(store, &near, store->types);
    for (search_root *root = store->roots; root; root = root->next)
        compare_types(store, &near, types_in(store, root));
    return near;
}

const char *search_short_name(schema_store *store, const char *short_name)
{
    return find_near(store, "", short_name).namesake;
}

static void report_missing_type(schema_store *store, schema_place place, const type_name *name)
{
    near_types near = {.package_exists = true};
    if (store->counts[SCHEMA_ERROR] < SCHEMA_MAX_REPORTS)
        near = find_near(store, name->package, strrchr(name->full, '/') + 1);
    if (near.package_exists) {
        report_error(store, place, "there is no type '%s'", name->full);
        bool exact = near.full_in_package && near.in_package.distance == 0;
        report_likely(store, near.namesake && !exact ? near.namesake : near.full_in_package);
        return;
    }
    report_error(store, place, "there is no package '%s', for '%s'", name->package, name->full);
    if (store->roots)
        report_suggestion(store, "name the folder that holds it with -I or in RIDL_PATH");
    report_likely(store, near.other_package.best);
}

static const search_file *find_type(schema_store *store, const char *name)
{
    const search_file *file = NULL;
    for (search_root *root = store->roots; root && !file; root = root->next)
        file = dict_get(types_in(store, root), name);
    return file;
}

const char *search_type_quietly(schema_store *store, const char *name)
{
    const search_file *file = find_type(store, name);
    return file ? file->path : NULL;
}

const char *search_type(schema_store *store, schema_place place, const type_name *name)
{
    const search_file *file = find_type(store, name->full);
    if (file)
        return unrivalled(store, place, name->full, file);
    report_missing_type(store, place, name);
    return NULL;
}

const dict *search_contract_ids(schema_store *store)
{
    dict *ids = NULL;
    for (search_root *root = store->roots; root; root = root->next)
        for (const dict *entry = contracts_in(store, root); entry; entry = dict_next(entry))
            dict_mark(&store->memory, &ids, entry->key);
    return ids;
}

const char *search_contract(schema_store *store, const char *id)
{
    for (search_root *root = store->roots; root; root = root->next) {
        const search_file *file = dict_get(contracts_in(store, root), id);
        if (file)
            return unrivalled(store, NOWHERE, id, file);
    }
    const char *ending = arena_printf(&store->memory, "/%s", id), *longer = NULL;
    spelling guess = {.word = id};
    for (const search_root *root = store->roots; root; root = root->next) {
        for (const dict *entry = root->contracts; entry; entry = dict_next(entry)) {
            spelling_consider(&guess, entry->key);
            if (!longer && name_ends_with(entry->key, ending))
                longer = entry->key;
        }
    }
    report_error(store, NOWHERE, "there is no contract '%.400s'", id);
    report_likely(store, longer ? longer : guess.best);
    return NULL;
}
