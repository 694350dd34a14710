#include "tools/ridl/look/follow.h"
#include "tools/ridl/look/picture.h"
#include "tools/ridl/printer.h"
#include "tools/ridl/subcommand.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OPTION_FIELD = 256,
    OPTION_PNG,
    OPTION_ONCE,
    BATCH_SIZE = 32 << 10
};

struct echo {
    struct follower follower;
    struct printer printer;
    const char *field, *png;
    uint64_t shown, lost, unmatched;
    int64_t next_loss_report;
};

static const struct argp_option options[] = {
    {"field", OPTION_FIELD, "PATH", 0, "Print only a part, such as pose.position or ranges[0]", 0},
    {"png", OPTION_PNG, "FILE", 0,
     "Save the next image, or a colour map of a depth frame; - is standard output", 0},
    {"once", OPTION_ONCE, NULL, 0, "The same as --count 1", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct echo *echo = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &echo->follower;
        state->child_inputs[1] = &echo->printer;
        return 0;
    case OPTION_FIELD:
        echo->field = argument;
        return 0;
    case OPTION_PNG:
        echo->png = argument;
        return 0;
    case OPTION_ONCE:
        echo->follower.most = 1;
        return 0;
    case ARGP_KEY_END:
        if (echo->png && (echo->printer.is_json || echo->follower.most > 1))
            usage_error("--png saves one frame, and prints none");
        if (echo->png && strcmp(echo->png, "-") == 0 && isatty(STDOUT_FILENO))
            usage_error("a PNG is not for a terminal; name a file, or add a pipe");
        if (echo->png)
            echo->follower.most = 1;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[NODE:]CONTRACT",
    .doc = "Print a stream's messages, or the calls that a query or a command gets.\v"
           "It never slows the channel. If it falls behind, it says how many messages it missed.",
    .children =
        (const struct argp_child[]){{.argp = &follower_grammar}, {.argp = &printer_grammar}, {0}},
};

/* Before the first sample, which may be long in coming. */
static bool check_choices(const struct echo *echo, const ridl_contract *contract)
{
    char error[TEXT_ERROR_SIZE];
    if (!echo->field && !echo->png)
        return true;
    if (!(KIND_BIT(contract->kind) & STREAM_KINDS)) {
        say("--field and --png are for streams, and %s is a %s", contract->id,
            kind_name(contract->kind));
        return false;
    }
    ridl_role role = contract->kind == RIDL_OUTPUT_STREAM ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT;
    struct text_value value = text_message(contract->types[role], NULL);
    if (echo->field && !text_select(&value, echo->field, error)) {
        say("%s", error);
        return false;
    }
    return !echo->png || check_picture(value);
}

static bool show(struct echo *echo, const void *message)
{
    char error[TEXT_ERROR_SIZE];
    ridl_observation event;
    if (ridl_observed(echo->follower.subscriber, message, &event) != RIDL_OK)
        return !complain_of_ridl();
    echo->lost += ridl_info(echo->follower.subscriber, message).lost;
    if (event.event != RIDL_EVENT_SAMPLE) {
        print_event(&echo->printer, &event, message);
        echo->shown++;
        return true;
    }
    struct text_value value = text_message(event.type, message);
    if (echo->field && !text_select(&value, echo->field, error)) {
        if (echo->unmatched++ == 0)
            say("passing over messages in which %s", error);
        return true;
    }
    echo->shown++;
    if (echo->png)
        return save_picture(value, echo->png);
    print_value(&echo->printer, value);
    print_separator(&echo->printer);
    return true;
}

static void flush(struct echo *echo, bool is_last)
{
    echo->follower.failed |= !printer_flush(&echo->printer);
    if (echo->lost > 0 && (is_last || ridl_monotonic_ns() >= echo->next_loss_report)) {
        say("fell behind, and missed %" PRIu64 " messages", echo->lost);
        echo->lost = 0;
        echo->next_loss_report = deadline_in(RIDL_MS(1000));
    }
}

static void show_all(struct echo *echo)
{
    struct follower *follower = &echo->follower;
    follower->failed = !check_choices(echo, follower->channel.contract);
    while (follower_is_on(follower) && (!follower->most || echo->shown < follower->most)) {
        const void *message = follower_take(follower, echo->printer.text.length ? 0 : RIDL_FOREVER);
        if (message) {
            follower->failed = !show(echo, message);
            ridl_release(follower->subscriber, message);
        }
        if (!message || echo->printer.text.length >= BATCH_SIZE)
            flush(echo, false);
    }
}

static int run(int argc, char **argv)
{
    struct echo echo = {0};
    struct follower *follower = &echo.follower;
    parse_arguments(&grammar, argc, argv, &echo);
    for (bool is_open = follower_open(follower, ALL_KINDS); is_open;
         is_open = follower_renew(follower))
        show_all(&echo);
    flush(&echo, true);
    free(echo.printer.text.data);
    return follower_close(follower);
}

const struct subcommand echo_command = {"echo", "Print a channel's messages", &grammar, ALL_KINDS,
                                        run};
