#include "tools/ridl/subcommand.h"
#include "tools/ridl/talk/request.h"

enum {
    OPTION_TIME_LIMIT = 256
};

static const struct argp_option options[] = {
    {"time-limit", OPTION_TIME_LIMIT, "TIME", 0, "Cancel a goal that has run for TIME", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct requests *requests = state->input;
    if (key != OPTION_TIME_LIMIT)
        return parse_request_option(key, argument, state);
    requests->time_limit = parse_duration("--time-limit", argument);
    return 0;
}

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = INPUT_OPERANDS,
    .doc = "Send a goal to a command, and print its progress and its outcome.\v" INPUT_HELP
           "\n\nCtrl-C cancels the goal, if the command is @interruptible. The exit status is 0 "
           "only if the goal succeeded.",
    .children = request_children,
};

static void show(struct printer *printer, const ridl_update *update, const ridl_type *type)
{
    static const ridl_event events[] = {[RIDL_ACCEPTED] = RIDL_EVENT_ACCEPTED,
                                        [RIDL_PROGRESS] = RIDL_EVENT_PROGRESS,
                                        [RIDL_DONE] = RIDL_EVENT_OUTCOME};
    ridl_observation event = {.event = events[update->stage],
                              .type = type,
                              .outcome = update->outcome,
                              .reason = update->reason};
    print_event(printer, &event, update->message);
}

static int run(int argc, char **argv)
{
    struct requests requests = {.time_limit = RIDL_FOREVER, .show = show};
    parse_arguments(&grammar, argc, argv, &requests);
    return run_requests(&requests, RIDL_COMMAND);
}

const struct subcommand send_command = {"send", "Run a command", &grammar, KIND_BIT(RIDL_COMMAND),
                                        run};
