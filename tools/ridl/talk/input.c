#include "tools/ridl/talk/input.h"

#include "tools/ridl/subcommand.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT RIDL_MS(5000)

enum {
    OPTION_TIMEOUT = 1200
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct input *input = state->input;
    bool is_message = key == ARGP_KEY_ARG && input->address;
    if (is_message && input->message && strchr(input->message, '/') && !strchr(input->message, ':'))
        usage_error("leave out '%s': the contract gives the type", input->message);
    if ((key == 'f' || is_message) && (input->message || input->path))
        usage_error("give one message, in quotes, or one --file");
    if (key == 'f' || (is_message && strcmp(argument, "-") == 0)) {
        input->path = argument;
    } else if (is_message) {
        input->message = argument;
    } else if (key == OPTION_TIMEOUT) {
        input->timeout = parse_duration("--timeout", argument);
        input->has_timeout = true;
    } else {
        return parse_address(key, argument, &input->address);
    }
    return 0;
}

static const struct argp_option options[] = {
    {"file", 'f', "FILE", 0, "Read the messages from FILE", 0},
    {"timeout", OPTION_TIMEOUT, "TIME", 0,
     "Wait this long (2, 200ms, 1m) for the other end to appear, and to respond; 5 seconds by "
     "default. If it is given, wait even for a contract that is not known yet",
     0},
    {0},
};

const struct argp input_grammar = {.options = options, .parser = parse_option};

static const ridl_type *type_to_send(const ridl_contract *contract)
{
    return contract
        ->types[contract->kind == RIDL_OUTPUT_STREAM ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT];
}

static void close_stream(struct input *input)
{
    text_reader_close(input->reader);
    if (input->stream && input->stream != stdin)
        fclose(input->stream);
    input->reader = NULL;
    input->stream = NULL;
}

static bool open_stream(struct input *input, const ridl_type *type)
{
    static char defaults[] = "{}";
    bool is_unnamed = !input->message && !input->path;
    if (is_unnamed && (type->field_count == 0 ||
                       (input->channel.contract->kind == RIDL_QUERY && isatty(STDIN_FILENO))))
        input->message = defaults;
    else if (is_unnamed && isatty(STDIN_FILENO))
        return !complain("give a %s as YAML or JSON; '{}' has its defaults", type->name);
    if (input->message && !*input->message)
        input->message = defaults;

    if (input->message)
        input->stream = need_memory(fmemopen(input->message, strlen(input->message), "r"));
    else if (!input->path || strcmp(input->path, "-") == 0)
        input->stream = stdin;
    else if (!(input->stream = fopen(input->path, "re")))
        return !complain("cannot read %s: %s", input->path, strerror(errno));
    input->reader = need_memory(text_reader_open(input->stream, type));
    return true;
}

bool input_open(struct input *input, unsigned kinds)
{
    catch_stop_signals();
    if (!input->has_timeout)
        input->timeout = DEFAULT_TIMEOUT;
    input->deadline = deadline_in(input->timeout);
    struct wanted_channel wanted = {input->address, kinds, .to_provide = true,
                                    .deadline = input->deadline, .is_patient = input->has_timeout};
    input->failed = true;
    if (!(input->node = open_tool_node()) || !await_channel(input->node, &wanted, &input->channel))
        return false;
    const ridl_type *type = type_to_send(input->channel.contract);
    if (!type && (input->path || (input->message && strcmp(input->message, "{}") != 0)))
        return !complain("%s takes no message", input->channel.contract->id);
    input->failed = type && !open_stream(input, type);
    return !input->failed;
}

int input_close(struct input *input)
{
    close_stream(input);
    ridl_node_close(input->node);
    ridl_contract_free(input->channel.contract);
    return input->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool report_fault(struct input *input, const char *fault)
{
    const char *name = input->stream == stdin ? "standard input" : input->path;
    input->failed = complain("%s: %s", name ? name : "the message", fault);
    return false;
}

bool input_next(struct input *input, size_t *room)
{
    *room = 0;
    if (input->failed || should_stop())
        return false;
    if (!input->reader)
        return input->count++ == 0;
    bool has_more = text_reader_next(input->reader, room);
    if (should_stop()) /* what was read may be cut short */
        return false;
    if (has_more)
        return ++input->count;
    if (text_reader_error(input->reader))
        return report_fault(input, text_reader_error(input->reader));
    if (input->count > 0)
        return false;
    /* Only a query goes with its defaults unasked: the rest may move a robot. */
    if (input->channel.contract->kind != RIDL_QUERY || input->message || input->path)
        return report_fault(input, "it is empty; '{}' is a message with the defaults");
    static char empty[] = "";
    close_stream(input);
    input->message = empty;
    return open_stream(input, type_to_send(input->channel.contract)) && input_next(input, room);
}

bool input_fill(struct input *input, void *loan)
{
    return text_reader_fill(input->reader, loan, ridl_now(input->node)) ||
           report_fault(input, text_reader_error(input->reader));
}
