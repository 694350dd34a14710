/* Types and contracts to and from text. */
#include "ridlc/schema/definition.h"
#include "ridlc/schema/unit.h"
#include "runtime/discovery/loaded.h"
#include "transport/os/error.h"

#include <ridl/definition.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *given_out(char *text, const void *source, const char *what)
{
    if (!text)
        fail(source ? RIDL_SYSTEM : RIDL_INVALID,
             source ? "there is no memory for the text of a %s" : "the %s is NULL", what);
    return text;
}

char *ridl_type_definition(const ridl_type *type)
{
    return given_out(type ? schema_definition(type) : NULL, type, "type");
}

char *ridl_type_bag_definition(const ridl_type *type)
{
    return given_out(type ? schema_bag_definition(type) : NULL, type, "type");
}

char *ridl_contract_text(const ridl_contract *contract)
{
    return given_out(contract ? schema_joined(contract->text) : NULL, contract, "contract");
}

ridl_status ridl_type_parse(const char *name, const char *text, size_t length,
                            const ridl_type **type)
{
    schema_store *store;
    ridl_status status = loaded_begin_type(name, type, &store);
    if (status != RIDL_OK)
        return status;
    schema_add_definition(store, name, text, text ? length : 0);
    return loaded_type(store, name, type);
}

ridl_status ridl_type_load(const char *name, const ridl_type **type)
{
    schema_store *store;
    ridl_status status = loaded_begin_type(name, type, &store);
    if (status != RIDL_OK)
        return status;
    loaded_add_files(store);
    return loaded_type(store, name, type);
}

ridl_status ridl_contract_parse(const char *id, const char *text,
                                const ridl_definition *definitions, size_t count,
                                const ridl_contract **contract)
{
    schema_store *store;
    ridl_status status = loaded_begin_contract(id, contract, &store);
    if (status != RIDL_OK)
        return status;
    schema_add_contract(store, id, text, text ? strlen(text) : 0);
    for (const ridl_definition *one = definitions; one && one < definitions + count; one++)
        if (one->name)
            schema_add_definition(store, one->name, one->text, one->text ? one->length : 0);
    return loaded_contract(store, id, contract);
}

static ridl_status check_roles(const char *id, ridl_kind kind, const ridl_type *const *types)
{
    if (!strchr(id, '/'))
        return fail(RIDL_INVALID, "the contract id '%s' needs a namespace, as in 'ros/%s'", id, id);
    if (!types || (unsigned)kind > RIDL_COMMAND)
        return fail(RIDL_INVALID, "the types of %s are NULL, or its kind is unknown", id);
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        bool is_other_way = (kind == RIDL_OUTPUT_STREAM && role == RIDL_ROLE_INPUT) ||
                            (kind == RIDL_INPUT_STREAM && role == RIDL_ROLE_OUTPUT);
        if (types[role] && (is_other_way || !schema_role_keyword(kind, role)))
            return fail(RIDL_INVALID, "%s is given for a role that the kind of %s lacks",
                        types[role]->name, id);
    }
    return RIDL_OK;
}

/* False if there is no memory. */
static bool add_made_contract(schema_store *store, const char *id, ridl_kind kind,
                              const ridl_type *const *types)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return false;
    const char *slash = strrchr(id, '/');
    fprintf(out, "namespace %.*s\n%s %s {\n", (int)(slash - id), id, schema_kind_keyword(kind),
            slash + 1);
    bool is_whole = true;
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        char *definition = types[role] ? schema_definition(types[role]) : NULL;
        is_whole &= definition || !types[role];
        if (!definition)
            continue;
        fprintf(out, "%s message %s;\n", schema_role_keyword(kind, role), types[role]->name);
        schema_add_definition(store, types[role]->name, definition, strlen(definition));
        free(definition);
    }
    fputs("version 1.0;\n}\n", out);
    is_whole &= fclose(out) == 0 && text;
    if (is_whole)
        schema_add_contract(store, id, text, length);
    free(text);
    return is_whole;
}

ridl_status ridl_contract_make(const char *id, ridl_kind kind,
                               const ridl_type *const types[RIDL_ROLE_COUNT],
                               const ridl_contract **contract)
{
    schema_store *store;
    ridl_status status = loaded_begin_contract(id, contract, &store);
    if (status != RIDL_OK)
        return status;
    status = check_roles(id, kind, types);
    if (status == RIDL_OK && !add_made_contract(store, id, kind, types))
        status = fail(RIDL_SYSTEM, "there is no memory to make %s", id);
    if (status == RIDL_OK)
        return loaded_contract(store, id, contract);
    schema_destroy(store);
    return status;
}
