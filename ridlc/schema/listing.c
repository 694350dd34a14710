/* Walks a root for the files that we read. */
#include "ridlc/schema/package.h"
#include "ridlc/schema/search.h"
#include "ridlc/schema/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool worth_entering(schema_store *store, const search_root *root, const FTSENT *folder)
{
    /* Build trees hold copies, and ROS 2's tools pass over a folder with one of the others. */
    static const char *const markers[] = {"CMakeCache.txt", "COLCON_IGNORE", "AMENT_IGNORE",
                                          "CATKIN_IGNORE"};
    if (folder->fts_level == FTS_ROOTLEVEL)
        return true;
    if (*folder->fts_name == '.')
        return false;
    if (root->rank == SEARCH_BESIDE && !family_named(folder->fts_name))
        return folder->fts_level == 1 && (path_has(store, folder->fts_path, "msg") ||
                                          path_has(store, folder->fts_path, "srv") ||
                                          path_has(store, folder->fts_path, "action"));
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (path_has(store, folder->fts_path, markers[i]))
            return false;
    return true;
}

static bool worth_reading(schema_store *store, const search_root *root, const FTSENT *file)
{
    const char *name = file->fts_name;
    if (*name == '.')
        return false;
    if (name_ends_with(name, ".ridl"))
        return root->rank != SEARCH_BESIDE;
    /* An install has each service's parts again, as srv/T_Request.msg and srv/T_Response.msg. */
    if (name_ends_with(name, "_Request.msg") || name_ends_with(name, "_Response.msg"))
        return strcmp(file->fts_parent->fts_name, "srv") != 0;
    return family_of_file(name) && !is_generated_idl(store, file->fts_path);
}

static void report_unlisted(schema_store *store, const search_root *root, const char *path,
                            int error)
{
    if (error == ENOMEM)
        arena_give_up(&store->memory);
    if (root->rank != SEARCH_BESIDE)
        (root->rank == SEARCH_GIVEN ? report_error : report_warning)(
            store, source_named(store, path), "cannot list it: %s", strerrordesc_np(error));
}

static void visit(schema_store *store, search_root *root, FTSENT *entry, dict **entered)
{
    arena *memory = &store->memory;
    if (entry->fts_info == FTS_D) {
        /* Links can lead to one folder by countless paths; its name can make it another package. */
        const char *key = arena_printf(
            memory, "%lx:%lx:%s/%s", entry->fts_statp->st_dev, entry->fts_statp->st_ino,
            family_named(entry->fts_name) ? entry->fts_parent->fts_name : "", entry->fts_name);
        if (worth_entering(store, root, entry) && dict_mark(memory, entered, key))
            dict_mark(memory, &store->inputs, arena_printf(memory, "%s", entry->fts_path));
        else
            fts_set(store->walk, entry, FTS_SKIP);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
        report_unlisted(store, root, entry->fts_path, entry->fts_errno);
    } else if (entry->fts_info != FTS_DP && entry->fts_info != FTS_DC &&
               worth_reading(store, root, entry)) {
        search_file file = {.path = arena_printf(memory, "%s", entry->fts_path),
                            .depth = entry->fts_level};
        file.below = file.path + strlen(root->folder);
        file.below += *file.below == '/';
        ARENA_PUSH(memory, root->files, root->file_count, file);
    }
}

void search_list(schema_store *store, search_root *root)
{
    if (root->listed)
        return;
    root->listed = true;
    char *folders[] = {arena_printf(&store->memory, "%s", root->folder), NULL};
    store->walk = fts_open(folders, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    dict *entered = NULL;
    for (FTSENT *entry; store->walk && (errno = 0, entry = fts_read(store->walk));)
        visit(store, root, entry, &entered);
    int error = errno;
    if (store->walk)
        fts_close(store->walk);
    store->walk = NULL;
    if (error)
        report_unlisted(store, root, root->folder, error);
}
