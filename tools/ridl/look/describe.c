#include "tools/ridl/address.h"
#include "tools/ridl/subcommand.h"
#include "tools/text/members.h"

#include <stdlib.h>

enum {
    OPTION_JSON = 256,
    LONGEST_TOOL_NAME = 64
};

struct describe {
    const char *address;
    bool is_json;
};

static const struct argp_option options[] = {
    {"json", OPTION_JSON, NULL, 0,
     "Print one JSON object, with a JSON Schema for each role. Its name, description and "
     "input_schema are a tool definition for a language model",
     0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct describe *describe = state->input;
    if (key != OPTION_JSON)
        return parse_address(key, argument, &describe->address);
    describe->is_json = true;
    return 0;
}

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[NODE:]CONTRACT",
    .doc = "Print a contract's text, and the complete definition of each of its types.\v"
           "They come from a live provider, or else from RIDL_PATH or the catalog.",
};

static const char *role_name(const ridl_contract *contract, ridl_role role)
{
    static const char *const names[][RIDL_ROLE_COUNT] = {{"input", "output", "result"},
                                                         {"request", "", "response"}};
    return names[contract->kind == RIDL_QUERY][role];
}

static void print_plainly(const ridl_contract *contract)
{
    char *text = need_memory(ridl_contract_text(contract));
    print_safely(stdout, "%s", text);
    free(text);
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        const ridl_type *type = contract->types[role];
        if (!type)
            continue;
        text = need_memory(ridl_type_definition(type));
        print_safely(stdout, "\n# %s: %s\n# %s\n%s", role_name(contract, role), type->name,
                     type->hash, text);
        free(text);
    }
}

/* Nothing for NULL. */
static void add_member(struct text *json, const char *name, const char *string)
{
    if (string)
        json_string(json, name, string);
}

static void add_tool(struct text *json, const ridl_contract *contract)
{
    char name[LONGEST_TOOL_NAME + 1];
    size_t length = strlen(contract->id);
    snprintf(name, sizeof name, "%s",
             contract->id + (length > LONGEST_TOOL_NAME ? length - LONGEST_TOOL_NAME : 0));
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    const ridl_annotation *description = ridl_find_annotation(contract, "desc");
    add_member(json, "name", name);
    add_member(json, "description", description && description->value ? description->value : "");
    text_add(json, ",\"input_schema\":");
    if (contract->types[RIDL_ROLE_INPUT])
        text_add_json_schema(json, contract, RIDL_ROLE_INPUT);
    else
        text_add(json, "{\"type\":\"object\",\"properties\":{},\"additionalProperties\":false}");
}

static void add_annotations(struct text *json, const ridl_contract *contract)
{
    text_add(json, ",\"annotations\":[");
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const ridl_annotation *note = &contract->annotations[i];
        text_printf(json, "%s{\"key\":\"%s\"", i ? "," : "", note->key);
        add_member(json, "role", note->field ? role_name(contract, note->role) : NULL);
        add_member(json, "field", note->field);
        add_member(json, "parameter", note->parameter);
        add_member(json, "value", note->value);
        text_add(json, "}");
    }
    text_add(json, "]");
}

static void add_roles(struct text *json, const ridl_contract *contract)
{
    const char *separator = "";
    text_add(json, ",\"roles\":{");
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        const ridl_type *type = contract->types[role];
        if (!type)
            continue;
        text_printf(json, "%s\"%s\":{\"type\":\"%s\"", separator, role_name(contract, role),
                    type->name);
        char *definition = need_memory(ridl_type_definition(type));
        add_member(json, "hash", type->hash);
        add_member(json, "definition", definition);
        free(definition);
        text_add(json, ",\"schema\":");
        text_add_json_schema(json, contract, role);
        text_add(json, "}");
        separator = ",";
    }
    text_add(json, "}");
}

static bool print_json(const ridl_contract *contract)
{
    struct text json = {0};
    text_printf(&json, "{\"id\":\"%s\",\"kind\":\"%s\",\"version\":\"%u.%u\"", contract->id,
                kind_name(contract->kind), contract->major_version, contract->minor_version);
    add_tool(&json, contract);
    add_annotations(&json, contract);
    char *text = need_memory(ridl_contract_text(contract));
    add_member(&json, "text", text);
    free(text);
    add_roles(&json, contract);
    text_add(&json, "}\n");
    if (json.failed)
        say("the schema of %s is too large", contract->id);
    else
        fwrite(json.data, 1, json.length, stdout);
    free(json.data);
    return !json.failed;
}

static int run(int argc, char **argv)
{
    struct describe describe = {0};
    parse_arguments(&grammar, argc, argv, &describe);
    struct channel channel = {0};
    ridl_node *node = open_tool_node();
    bool good = node && find_channel(node, describe.address, ALL_KINDS, &channel);
    if (good && describe.is_json)
        good = print_json(channel.contract);
    else if (good)
        print_plainly(channel.contract);
    ridl_node_close(node);
    ridl_contract_free(channel.contract);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct subcommand describe_command = {"describe", "Print a contract and its types", &grammar,
                                            ALL_KINDS, run};
