#include "ridlc/schema/package.h"

#include "ridlc/schema/source.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *path_real(schema_store *store, const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        path = real;
    else if (errno == ENOMEM)
        arena_give_up(&store->memory);
    return arena_copy(&store->memory, path, strlen(path));
}

/* The same place, spelled so that its last component is its name. Other links are left alone,
 * since a link may be what gives a package its name. */
static const char *ending_in_name(schema_store *store, const char *path)
{
    const char *name = basename(path);
    return strspn(name, ".") == strlen(name) ? path_real(store, path) : path;
}

const char *path_parent(schema_store *store, const char *path)
{
    path = ending_in_name(store, path);
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_copy(&store->memory, path, (size_t)(slash - path));
}

bool path_has(schema_store *store, const char *folder, const char *name)
{
    return access(arena_printf(&store->memory, "%s/%s", folder, name), F_OK) == 0;
}

/* A manifest has one <name>, of plain letters. */
static const char *declared_name(schema_store *store, const char *folder)
{
    if (!path_has(store, folder, "package.xml"))
        return NULL;
    const schema_source *manifest =
        source_from_file(store, arena_printf(&store->memory, "%s/package.xml", folder));
    for (const char *at = manifest ? manifest->text : NULL; at && (at = strchr(at, '<'));) {
        if (strncmp(at, "<name>", 6) == 0) {
            at += 6 + strspn(at + 6, " \t\n");
            return arena_copy(&store->memory, at, strcspn(at, "< \t\n"));
        }
        at = strncmp(at, "<!--", 4) == 0 ? strstr(at, "-->") : at + 1;
    }
    return NULL;
}

static package find_package(schema_store *store, const char *folder)
{
    const char *name = declared_name(store, folder);
    if (name)
        return (package){name, folder};
    const char *named = ending_in_name(store, folder);
    const char *parent = path_parent(store, named);
    if (family_named(basename(named))) {
        name = declared_name(store, parent);
        return (package){name ? name : basename(ending_in_name(store, parent)), parent};
    }
    const package *outer = strcmp(parent, folder) == 0 ? NULL : package_around(store, parent);
    return outer ? *outer : (package){0};
}

const package *package_around(schema_store *store, const char *folder)
{
    package *found = dict_get(store->packages, folder);
    if (!found) {
        found = arena_alloc(&store->memory, sizeof *found);
        folder = arena_copy(&store->memory, folder, strlen(folder));
        dict_put(&store->memory, &store->packages, folder, found);
        *found = find_package(store, folder);
    }
    return found->name && *found->name ? found : NULL;
}

const type_family *family_of_file(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return dot ? family_named(is_idl_file(dot) ? "msg" : dot + 1) : NULL;
}

bool is_idl_file(const char *path)
{
    return name_ends_with(path, ".idl");
}

/* An .idl file's is that of its folder. */
static const char *family_word(schema_store *store, const char *path)
{
    if (!is_idl_file(path))
        return strrchr(path, '.') + 1;
    const char *folder = basename(ending_in_name(store, path_parent(store, path)));
    return family_named(folder) ? folder : "msg";
}

bool is_generated_idl(schema_store *store, const char *path)
{
    return is_idl_file(path) &&
           access(arena_printf(&store->memory, "%.*s%s", (int)(strlen(path) - strlen("idl")), path,
                               family_word(store, path)),
                  F_OK) == 0;
}

const char *package_type_name(schema_store *store, const char *path)
{
    const package *owner = package_around(store, path_parent(store, path));
    const char *name = basename(path), *dot = strrchr(name, '.');
    if (!owner)
        return NULL;
    return arena_printf(&store->memory, "%s/%s/%.*s", owner->name, family_word(store, path),
                        (int)(dot - name), name);
}
