#include "tools/ridl/bag/bag.h"
#include "tools/ridl/subcommand.h"
#include "tools/text/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    OPTION_JSON = 256,
    OPTION_FULL,
    OPTION_START,
    OPTION_DURATION,
    SHOWN_ITEMS = 32,
    OUTPUT_BLOCK = 64 << 10
};

struct request {
    const char *path;
    char **topics;
    size_t topic_count;
    bool as_json, is_full;
    uint64_t count;
    int64_t start;
    int64_t duration; /* -1: to the end */
};

struct printer {
    const ridl_type *type;
    ridl_codec *codec;
    struct text heading; /* all that comes before the time */
    uint64_t faults;     /* messages that could not be decoded */
};

struct session {
    struct request request;
    bag_reader *reader;
    struct printer *printers; /* by channel */
    ridl_heap_message heap;
    struct text output;
    int status;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case OPTION_JSON:
        request->as_json = true;
        return 0;
    case OPTION_FULL:
        request->is_full = true;
        return 0;
    case OPTION_START:
        request->start = parse_duration("--start", argument);
        return 0;
    case OPTION_DURATION:
        request->duration = parse_duration("--duration", argument);
        return 0;
    case 'n':
        request->count = parse_count("--count", argument, 1, UINT64_MAX);
        return 0;
    case ARGP_KEY_ARGS:
        request->path = state->argv[state->next];
        request->topics = state->argv + state->next + 1;
        request->topic_count = (size_t)(state->argc - state->next - 1);
        return 0;
    case ARGP_KEY_NO_ARGS:
        usage_error("name a bag");
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"json", OPTION_JSON, .doc = "One object a line, with topic, time_ns and message"},
    {"full", OPTION_FULL, .doc = "Do not cut long arrays in YAML"},
    {"start", OPTION_START, "TIME", .doc = "Skip this much of the bag, such as 1.5 or 200ms"},
    {"duration", OPTION_DURATION, "TIME", .doc = "Print only this much of it"},
    {"count", 'n', "N", .doc = "Stop after N messages"},
    {0}};

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "BAG [TOPIC]...",
    .doc = "Print a bag's messages in time order, as YAML or JSON.\vA channel that ridl recorded "
           "may also be named as [NODE:]CONTRACT. What is damaged or cannot be decoded is reported "
           "and skipped, and the exit status is then 1.",
};

static bool select_topics(struct session *session)
{
    const struct request *request = &session->request;
    const bag_summary *bag = bag_summary_of(session->reader);
    for (size_t i = 0; i < bag->channel_count; i++)
        bag_select(session->reader, i, request->topic_count == 0);
    for (size_t n = 0; n < request->topic_count; n++) {
        bool is_found = false;
        for (size_t i = 0; i < bag->channel_count; i++)
            if (names_bag_channel(request->topics[n], &bag->channels[i]))
                bag_select(session->reader, i, is_found = true);
        if (!is_found) {
            complain("the bag has no topic '%s'; `ridl bag info` lists them", request->topics[n]);
            return false;
        }
    }
    return true;
}

static void write_output(struct session *session)
{
    struct text *output = &session->output;
    if (output->length || output->failed)
        fwrite(need_memory(output->failed ? NULL : output->data), 1, output->length, stdout);
    output->length = 0;
}

/* So that a complaint stands where its message would have. */
static void note_failure(struct session *session)
{
    write_output(session);
    fflush(stdout);
    session->status = EXIT_FAILURE;
}

static void open_printer(struct session *session, uint32_t channel)
{
    struct printer *printer = &session->printers[channel];
    bool as_json = session->request.as_json;
    text_add(&printer->heading, as_json ? "{\"topic\":" : "--- # ");
    text_add_json_string(&printer->heading,
                         bag_summary_of(session->reader)->channels[channel].topic);
    text_printf(&printer->heading, "%s%c", as_json ? ",\"time_ns\":" : " at ", '\0');
    need_memory(printer->heading.failed ? NULL : printer->heading.data);
    bool has_type = bag_type(session->reader, channel, &printer->type) == RIDL_OK;
    if (!has_type || ridl_codec_open(printer->type, &printer->codec) != RIDL_OK) {
        note_failure(session);
        say("%s", has_type ? ridl_last_error() : bag_last_error());
    }
}

static bool print_message(struct session *session, const bag_message *message)
{
    struct printer *printer = &session->printers[message->channel];
    if (!printer->heading.data)
        open_printer(session, message->channel);
    if (!printer->codec || ridl_cdr_decode_heap(printer->codec, message->data, message->size,
                                                &session->heap) != RIDL_OK) {
        if (printer->faults++ == 0 && printer->codec) {
            note_failure(session);
            say("cannot decode %s at %" PRId64 " ns: %s",
                bag_summary_of(session->reader)->channels[message->channel].topic, message->time,
                ridl_last_error());
        }
        return false;
    }
    struct text *output = &session->output;
    struct text_value value = text_message(printer->type, session->heap.message);
    text_add(output, printer->heading.data);
    text_printf(output, "%" PRId64, message->time);
    if (session->request.as_json) {
        text_add(output, ",\"message\":");
        text_add_json(output, value);
        text_add(output, "}\n");
    } else {
        text_add(output, " ns\n");
        text_add_yaml(output, value, session->request.is_full ? SIZE_MAX : SHOWN_ITEMS);
    }
    if (output->length >= OUTPUT_BLOCK)
        write_output(session);
    return true;
}

static int64_t later(int64_t time, int64_t by)
{
    return __builtin_add_overflow(time, by, &time) ? INT64_MAX : time;
}

static void print_messages(struct session *session)
{
    const struct request *request = &session->request;
    const bag_summary *bag = bag_summary_of(session->reader);
    int64_t start = later(bag->start_time, request->start);
    if (request->start > 0)
        bag_seek(session->reader, start);
    for (uint64_t left = request->count; left > 0 && !ferror(stdout);) {
        const bag_message *message;
        ridl_status status = bag_next(session->reader, &message);
        if (status != RIDL_OK) {
            note_failure(session);
            complain_of_bag();
            if (status == RIDL_INVALID)
                continue;
        }
        if (!message ||
            (request->duration >= 0 && message->time >= later(start, request->duration)))
            break;
        left -= print_message(session, message);
    }
    write_output(session);
}

static int run(int argc, char **argv)
{
    struct session session = {.request = {.count = UINT64_MAX, .duration = -1}};
    parse_arguments(&grammar, argc, argv, &session.request);
    if (!(session.reader = open_bag(session.request.path)))
        return EXIT_FAILURE;
    const bag_summary *bag = bag_summary_of(session.reader);
    session.printers = need_memory(calloc(bag->channel_count + 1, sizeof *session.printers));
    if (select_topics(&session))
        print_messages(&session);
    else
        session.status = EXIT_FAILURE;
    for (size_t i = 0; i < bag->channel_count; i++) {
        struct printer *printer = &session.printers[i];
        if (printer->faults) {
            note_failure(&session);
            say("%" PRIu64 " of the messages on %s could not be decoded", printer->faults,
                bag->channels[i].topic);
        }
        ridl_codec_close(printer->codec);
        free(printer->heading.data);
    }
    ridl_free(session.heap.message);
    free(session.output.data);
    free(session.printers);
    bag_close(session.reader);
    return session.status;
}

const struct subcommand bag_cat_command = {"bag cat", "Print a bag's messages", &grammar, 0, run};
