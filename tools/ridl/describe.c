#include "tools/ridl/address.h"
#include "tools/ridl/subcommand.h"

#include <stdlib.h>

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    const char **address = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        usage_error("name a contract");
    if (key != ARGP_KEY_ARG || *address)
        return ARGP_ERR_UNKNOWN;
    *address = argument;
    return 0;
}

static const struct argp grammar = {
    .parser = parse_option,
    .args_doc = "[NODE:]CONTRACT",
    .doc = "Print a contract's text, and the complete definition of each of its types.",
};

static void describe(const ridl_contract *contract)
{
    for (const char *const *piece = contract->text; *piece; piece++)
        print_safely(stdout, "%s", *piece);
    for (int role = 0; role < RIDL_ROLE_COUNT; role++) {
        if (!contract->types[role])
            continue;
        char *definition = need_memory(ridl_type_definition(contract->types[role]));
        print_safely(stdout, "\n# %s\n%s", contract->types[role]->name, definition);
        free(definition);
    }
}

static int run(int argc, char **argv)
{
    const char *address = NULL;
    parse_arguments(&grammar, argc, argv, &address);
    struct channel channel = {0};
    ridl_node *node = open_tool_node();
    bool found = node && find_channel(node, address, ALL_KINDS, &channel);
    if (found)
        describe(channel.contract);
    ridl_node_close(node);
    ridl_contract_free(channel.contract);
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct subcommand describe_command = {"describe", "Print a contract and its types", &grammar,
                                            ALL_KINDS, run};
