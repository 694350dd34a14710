#include "tools/ridl/subcommand.h"
#include "tools/ridl/talk/request.h"

static const struct argp grammar = {
    .parser = parse_request_option,
    .args_doc = INPUT_OPERANDS,
    .doc = "Call a query, and print its response.\v" INPUT_HELP,
    .children = request_children,
};

static void show(struct printer *printer, const ridl_update *update, const ridl_type *type)
{
    if (type)
        print_value(printer, text_message(type, update->message));
}

static int run(int argc, char **argv)
{
    struct requests requests = {.time_limit = RIDL_FOREVER, .show = show};
    parse_arguments(&grammar, argc, argv, &requests);
    return run_requests(&requests, RIDL_QUERY);
}

const struct subcommand call_command = {"call", "Call a query", &grammar, KIND_BIT(RIDL_QUERY),
                                        run};
