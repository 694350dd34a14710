/* The calls of schema.h and unit.h. Each sets the point to which a lack of memory returns. */
#include "ridlc/schema/given.h"
#include "ridlc/schema/hash.h"
#include "ridlc/schema/idl/idl.h"
#include "ridlc/schema/message.h"
#include "ridlc/schema/package.h"
#include "ridlc/schema/search.h"
#include "ridlc/schema/source.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RETURN_WITHOUT_MEMORY(store, result)                                                       \
    do {                                                                                           \
        if ((store)->memory.exhausted)                                                             \
            return result;                                                                         \
        if (setjmp((store)->memory.escape))                                                        \
            return result;                                                                         \
        (store)->errors_before_call = (store)->counts[SCHEMA_ERROR];                               \
    } while (0)

/* Keeps a function's variables out of the frame that calls setjmp. */
#define APART __attribute__((noinline))

static bool call_succeeded(const schema_store *store)
{
    return store->counts[SCHEMA_ERROR] == store->errors_before_call;
}

schema_store *schema_create(bool lenient)
{
    schema_store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->lenient = lenient;
    store->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (store->c_locale)
        return store;
    free(store);
    return NULL;
}

void schema_destroy(schema_store *store)
{
    if (!store)
        return;
    if (store->walk)
        fts_close(store->walk);
    freelocale(store->c_locale);
    arena_free(&store->memory);
    free(store);
}

bool store_finish(schema_store *store, schema_unit *unit, bool built)
{
    unit->state = built ? UNIT_BUILT : UNIT_FAILED;
    if (!built)
        return false;
    if (store->last_built)
        store->last_built->next = unit;
    else
        store->first_built = unit;
    store->last_built = unit;
    return true;
}

static bool add_root(schema_store *store, const char *folder, search_rank rank)
{
    RETURN_WITHOUT_MEMORY(store, false);
    if (*folder && path_has(store, folder, "."))
        search_add(store, folder, rank);
    else
        report_error(store, source_named(store, folder), "there is no such folder to search");
    return call_succeeded(store);
}

bool schema_add_path(schema_store *store, const char *folder)
{
    return add_root(store, folder, SEARCH_PATH);
}

bool schema_add_catalog(schema_store *store, const char *folder)
{
    return add_root(store, folder, SEARCH_CATALOG);
}

bool schema_add_catalog_beside(schema_store *store, const char *program)
{
    static const char *const from_program[] = {RIDL_CATALOG_FROM_BINDIR, "../share/ridl/catalog"};
    char home[PATH_MAX], path[2 * PATH_MAX], catalog[PATH_MAX];
    if (!realpath(program, home))
        return true;
    *strrchr(home, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(from_program); i++) {
        snprintf(path, sizeof path, "%s/%s", home, from_program[i]);
        if (realpath(path, catalog))
            return schema_add_catalog(store, catalog);
    }
    return true;
}

APART static void add_listed(schema_store *store, const char *list)
{
    char *rest = list ? arena_copy(&store->memory, list, strlen(list)) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder && path_has(store, folder, "."))
            search_add(store, folder, SEARCH_PATH);
}

bool schema_add_path_list(schema_store *store, const char *list)
{
    RETURN_WITHOUT_MEMORY(store, false);
    add_listed(store, list);
    return true;
}

bool schema_exclude(schema_store *store, const char *pattern)
{
    RETURN_WITHOUT_MEMORY(store, false);
    given_exclude(store, pattern);
    return true;
}

bool schema_add_file(schema_store *store, const char *path)
{
    RETURN_WITHOUT_MEMORY(store, false);
    given_add_path(store, path);
    return call_succeeded(store);
}

bool schema_add_contract(schema_store *store, const char *label, const char *text, size_t length)
{
    RETURN_WITHOUT_MEMORY(store, false);
    schema_source *source = source_from_text(store, label, text, length);
    if (source)
        given_add_contracts(store, contract_parse(store, source, NULL));
    return call_succeeded(store);
}

bool schema_add_definition(schema_store *store, const char *name, const char *text, size_t length)
{
    RETURN_WITHOUT_MEMORY(store, false);
    type_name parsed;
    schema_source *source = source_from_text(store, name, text, length);
    if (source && type_name_parse(store, NOWHERE, name, NULL, &parsed))
        types_add_definition(store, &parsed, source);
    return call_succeeded(store);
}

static bool build(schema_store *store, schema_unit *unit)
{
    return unit->contract ? contract_build(store, (contract_draft *)unit)
                          : types_build(store, unit);
}

APART static const schema_unit *find_contract(schema_store *store, const char *id)
{
    const char *path = dict_find(store->contracts, id) ? NULL : search_contract(store, id);
    const contract_file *file = path ? contract_parse_file(store, path, false) : NULL;
    for (size_t i = 0; file && i < file->draft_count; i++)
        if (strcmp(file->drafts[i]->unit.name, id) == 0)
            contract_add(store, file->drafts[i]);
    schema_unit *unit = dict_get(store->contracts, id);
    return unit && build(store, unit) ? unit : NULL;
}

APART static const schema_unit *find_types(schema_store *store, const char *written,
                                           type_name *name)
{
    if (!type_name_parse(store, NOWHERE, written, NULL, name)) {
        report_likely(store, search_short_name(store, written));
        return NULL;
    }
    schema_unit *unit = types_find(store, NOWHERE, name);
    return unit && build(store, unit) ? unit : NULL;
}

const ridl_contract *schema_find_contract(schema_store *store, const char *id)
{
    RETURN_WITHOUT_MEMORY(store, NULL);
    const schema_unit *unit = find_contract(store, id);
    return unit ? unit->contract : NULL;
}

APART static const char *list_contracts(schema_store *store)
{
    strbuf lines = {0};
    for (const dict *id = search_contract_ids(store); id; id = dict_next(id))
        strbuf_printf(&store->memory, &lines, "%s\n", id->key);
    return strbuf_text(&lines);
}

const char *schema_list_contracts(schema_store *store)
{
    RETURN_WITHOUT_MEMORY(store, NULL);
    return list_contracts(store);
}

const ridl_type *schema_find_type(schema_store *store, const char *name)
{
    RETURN_WITHOUT_MEMORY(store, NULL);
    type_name parsed;
    if (!find_types(store, name, &parsed))
        return NULL;
    if (parsed.is_message)
        return dict_get(store->messages, parsed.full);
    report_error(store, NOWHERE, "'%s' is a whole %s, not a message", name, parsed.family->word);
    report_suggestion(store, "name one part, such as '%s%s'", name, parsed.family->suffixes[0]);
    return NULL;
}

const schema_unit *schema_find_unit(schema_store *store, const char *name)
{
    RETURN_WITHOUT_MEMORY(store, NULL);
    type_name parsed;
    return strpbrk(name, UPPER_CASE) ? find_types(store, name, &parsed)
                                     : find_contract(store, name);
}

APART static void build_added(schema_store *store)
{
    given_check_exclusions(store);
    for (size_t i = 0; i < store->added_count; i++)
        build(store, store->added[i]);
}

bool schema_build_all(schema_store *store)
{
    RETURN_WITHOUT_MEMORY(store, false);
    build_added(store);
    return store->counts[SCHEMA_ERROR] == 0;
}

const char *schema_unit_hash(schema_store *store, const schema_unit *unit)
{
    RETURN_WITHOUT_MEMORY(store, NULL);
    return hash_unit(store, unit);
}

const char *schema_unit_idl(schema_store *store, const schema_unit *unit)
{
    RETURN_WITHOUT_MEMORY(store, NULL);
    const char *text = idl_definition(store, unit);
    return call_succeeded(store) ? text : NULL;
}

bool schema_refuse(schema_store *store, schema_place place, const char *message,
                   const char *suggestion)
{
    RETURN_WITHOUT_MEMORY(store, false);
    report_error(store, place, "%s", message);
    if (suggestion)
        report_suggestion(store, "%s", suggestion);
    return false;
}

const schema_unit *schema_units(const schema_store *store)
{
    return store->first_built;
}

const dict *schema_inputs(const schema_store *store)
{
    return store->inputs;
}

const schema_diagnostic *schema_diagnostics(const schema_store *store)
{
    static const schema_diagnostic no_memory = {.severity = SCHEMA_ERROR,
                                                .message = "out of memory"};
    return store->memory.exhausted ? &no_memory : store->first_report;
}

size_t schema_count(const schema_store *store, schema_severity severity)
{
    return store->memory.exhausted ? severity == SCHEMA_ERROR : store->counts[severity];
}
