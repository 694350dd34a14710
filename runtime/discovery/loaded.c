#include "runtime/discovery/loaded.h"

#include "ridlc/schema/unit.h"
#include "runtime/node/endpoint.h"
#include "transport/os/spawn.h"

#include <ridl/definition.h>
#include <ridl/discovery.h>

#include <stdio.h>
#include <stdlib.h>

struct loaded {
    union {
        schema_message message; /* which begins with its ridl_type */
        ridl_contract contract;
    };
    schema_store *store;
};

static ridl_status fail_no_memory(const char *name)
{
    return fail(RIDL_SYSTEM, "there is no memory to load %s", name);
}

static ridl_status begin(const char *name, schema_store **store)
{
    *store = schema_create(true);
    return *store ? RIDL_OK : fail_no_memory(name);
}

ridl_status loaded_begin_type(const char *name, const ridl_type **type, schema_store **store)
{
    if (!type)
        return fail_no_place("type");
    *type = NULL;
    return name ? begin(name, store) : fail(RIDL_INVALID, "the type's name is NULL");
}

ridl_status loaded_begin_contract(const char *id, const ridl_contract **contract,
                                  schema_store **store)
{
    if (!contract)
        return fail_no_place("contract");
    *contract = NULL;
    ridl_status status = check_name("contract id", id, CONTRACT_ID_SIZE);
    return status == RIDL_OK ? begin(id, store) : status;
}

void loaded_add_files(schema_store *store)
{
    schema_add_path_list(store, setting("RIDL_PATH"));
    char program[PATH_MAX];
    if (spawn_find("ridld", program) == RIDL_OK)
        schema_add_catalog_beside(store, program);
}

static ridl_status fail_with_diagnostic(const schema_store *store, const char *id)
{
    const schema_diagnostic *fault = schema_diagnostics(store);
    while (fault && fault->severity != SCHEMA_ERROR)
        fault = fault->next;
    if (!fault)
        return fail_no_memory(id);
    char place[ERROR_TEXT_SIZE] = "";
    if (fault->file && fault->line)
        snprintf(place, sizeof place, "%s:%u:%u: ", fault->file, fault->line, fault->column);
    else if (fault->file)
        snprintf(place, sizeof place, "%s: ", fault->file);
    return fail(RIDL_INVALID, "cannot load %s: %s%s%s%s", id, place, fault->message,
                fault->suggestion ? "; " : "", fault->suggestion ? fault->suggestion : "");
}

static bool is_faulty(const schema_store *store)
{
    return schema_count(store, SCHEMA_ERROR) > 0;
}

static ridl_status finish(const struct loaded *found, bool is_sound, const char *name,
                          struct loaded **loaded)
{
    *loaded = is_sound ? malloc(sizeof **loaded) : NULL;
    if (*loaded) {
        **loaded = *found;
        return RIDL_OK;
    }
    ridl_status status = fail_with_diagnostic(found->store, name);
    schema_destroy(found->store);
    return status;
}

ridl_status loaded_type(schema_store *store, const char *name, const ridl_type **type)
{
    const ridl_type *found = is_faulty(store) ? NULL : schema_find_type(store, name);
    struct loaded *loaded, copy = {.store = store};
    if (found)
        copy.message = *schema_message_of(found);
    ridl_status status = finish(&copy, found != NULL, name, &loaded);
    *type = loaded ? &loaded->message.type : NULL;
    return status;
}

ridl_status loaded_contract(schema_store *store, const char *id, const ridl_contract **contract)
{
    const ridl_contract *found = is_faulty(store) ? NULL : schema_find_contract(store, id);
    struct loaded *loaded, copy = {.contract = found ? *found : (ridl_contract){0}, .store = store};
    ridl_status status = finish(&copy, found != NULL, id, &loaded);
    *contract = loaded ? &loaded->contract : NULL;
    return status;
}

static void free_loaded(const void *descriptor)
{
    union {
        const void *given;
        struct loaded *loaded;
    } pointer = {descriptor};
    if (!descriptor)
        return;
    schema_destroy(pointer.loaded->store);
    free(pointer.loaded);
}

void ridl_type_free(const ridl_type *type)
{
    free_loaded(type);
}

void ridl_contract_free(const ridl_contract *contract)
{
    free_loaded(contract);
}
