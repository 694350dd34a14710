#include "tools/ridl/printer.h"

#include "tools/ridl/console.h"
#include "tools/text/members.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    OPTION_JSON = 1000,
    OPTION_FULL,
    SHOWN_ITEMS = 36, /* a covariance is whole */
    STALLED_AFTER_MS = 200
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct printer *printer = state->input;
    (void)argument;
    if (key != OPTION_JSON && key != OPTION_FULL)
        return ARGP_ERR_UNKNOWN;
    *(key == OPTION_JSON ? &printer->is_json : &printer->is_full) = true;
    return 0;
}

static const struct argp_option options[] = {
    {"json", OPTION_JSON, NULL, 0, "Print JSON, one whole message a line, instead of YAML", 0},
    {"full", OPTION_FULL, NULL, 0, "Do not shorten long arrays in YAML", 0},
    {0},
};

const struct argp printer_grammar = {.options = options, .parser = parse_option};

void print_value(struct printer *printer, struct text_value value)
{
    if (printer->is_json) {
        text_add_json(&printer->text, value);
        text_add(&printer->text, "\n");
    } else {
        text_add_yaml(&printer->text, value, printer->is_full ? SIZE_MAX : SHOWN_ITEMS);
    }
}

void print_separator(struct printer *printer)
{
    if (!printer->is_json)
        text_add(&printer->text, "---\n");
}

const char *outcome_name(ridl_status outcome)
{
    switch (outcome) {
    case RIDL_OK:
        return "succeeded";
    case RIDL_REJECTED:
        return "rejected";
    case RIDL_CANCELLED:
        return "cancelled";
    case RIDL_TIMEOUT:
        return "timed out";
    case RIDL_PEER_LOST:
        return "peer lost";
    default:
        return "failed";
    }
}

static void add_json_event(struct text *text, const char *name, const ridl_observation *event,
                           const void *message)
{
    text_printf(text, "{\"event\":\"%s\"", name);
    if (event->call) {
        text_printf(text, ",\"call\":\"%" PRIu64 "\"", event->call);
        json_string(text, "client", event->client);
    }
    if (event->event == RIDL_EVENT_OUTCOME)
        json_string(text, "outcome", outcome_name(event->outcome));
    if (*event->reason)
        json_string(text, "reason", event->reason);
    if (event->type) {
        text_add(text, ",\"message\":");
        text_add_json(text, text_message(event->type, message));
    }
    text_add(text, "}\n");
}

void print_event(struct printer *printer, const ridl_observation *event, const void *message)
{
    static const char *const names[] = {
        [RIDL_EVENT_SAMPLE] = "sample",     [RIDL_EVENT_REQUEST] = "request",
        [RIDL_EVENT_CANCEL] = "cancel",     [RIDL_EVENT_ACCEPTED] = "accepted",
        [RIDL_EVENT_PROGRESS] = "progress", [RIDL_EVENT_OUTCOME] = "outcome"};
    struct text *text = &printer->text;
    if (printer->is_json) {
        add_json_event(text, names[event->event], event, message);
        return;
    }
    bool is_outcome = event->event == RIDL_EVENT_OUTCOME;
    text_printf(text, "# %s", is_outcome ? outcome_name(event->outcome) : names[event->event]);
    if (event->call) {
        text_printf(text, ", call %" PRIu64 " of ", event->call);
        text_add_json_string(text, event->client);
    }
    if (*event->reason) {
        text_add(text, ": ");
        text_add_json_string(text, event->reason);
    }
    text_add(text, "\n");
    if (event->type) {
        print_value(printer, text_message(event->type, message));
        print_separator(printer);
    }
}

bool printer_flush(struct printer *printer)
{
    struct text *text = &printer->text;
    size_t length = text->length;
    text->length = 0;
    if (text->failed)
        need_memory(NULL);
    for (size_t done = 0; done < length;) {
        struct pollfd output = {.fd = STDOUT_FILENO, .events = POLLOUT};
        bool is_ending = should_stop();
        if (is_ending && poll(&output, 1, STALLED_AFTER_MS) == 0)
            break;
        ssize_t count = write(STDOUT_FILENO, text->data + done,
                              is_ending ? MIN(length - done, PIPE_BUF) : length - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno == EPIPE) {
            break;
        } else if (errno == EAGAIN) {
            poll(&output, 1, STALLED_AFTER_MS);
        } else if (errno != EINTR) {
            say("cannot write the output: %s", strerror(errno));
            return false;
        }
    }
    return true;
}
