#include "tools/ridl/bag/bag.h"
#include "tools/ridl/figures.h"
#include "tools/ridl/subcommand.h"
#include "tools/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

enum {
    OPTION_JSON = 256,
    WIDEST_COLUMN = 72
};

struct request {
    const char *path;
    bool as_json;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        usage_error("name a bag");
    if (key == OPTION_JSON)
        request->as_json = true;
    else if (key == ARGP_KEY_ARG && !request->path)
        request->path = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp grammar = {
    .options =
        (const struct argp_option[]){{"json", OPTION_JSON, .doc = "Print one JSON object"}, {0}},
    .parser = parse_option,
    .args_doc = "BAG",
    .doc = "Print a bag's size, times and channels.\vBAG is a rosbag2 folder, or one .mcap or .db3 "
           "file. If it is damaged, the exit status is 1.",
};

static uint64_t duration_of(const bag_summary *bag)
{
    return (uint64_t)bag->end_time - (uint64_t)bag->start_time;
}

static uint64_t lost_in(const bag_summary *bag)
{
    uint64_t lost = 0;
    for (size_t i = 0; i < bag->channel_count; i++)
        lost += bag->channels[i].lost;
    return lost;
}

static void add_member(struct text *json, const char *key, const char *value)
{
    text_printf(json, ",\"%s\":", key);
    if (value && *value)
        text_add_json_string(json, value);
    else
        text_add(json, "null");
}

static void print_json(const bag_summary *bag)
{
    struct text json = {0};
    text_printf(&json,
                "{\"messages\":%" PRIu64 ",\"lost\":%" PRIu64 ",\"start_ns\":%" PRId64
                ",\"end_ns\":%" PRId64 ",\"files\":%zu,\"bytes\":%" PRIu64 ",\"format\":%u",
                bag->message_count, lost_in(bag), bag->start_time, bag->end_time, bag->file_count,
                bag->size, bag->format_version);
    add_member(&json, "storage", bag->storage);
    add_member(&json, "compression", bag->compression);
    add_member(&json, "damage", bag->damage);
    text_add(&json, ",\"channels\":[");
    for (size_t i = 0; i < bag->channel_count; i++) {
        const bag_channel *channel = &bag->channels[i];
        text_add(&json, i ? ",{\"topic\":" : "{\"topic\":");
        text_add_json_string(&json, channel->topic);
        add_member(&json, "type", channel->type_name);
        add_member(&json, "node", channel->node);
        add_member(&json, "contract", channel->contract_id);
        add_member(&json, "kind", *channel->contract_id ? bag_kind_names[channel->kind] : NULL);
        add_member(&json, "role", *channel->contract_id ? bag_role_names[channel->role] : NULL);
        text_printf(&json, ",\"history\":%u,\"messages\":%" PRIu64 ",\"lost\":%" PRIu64 "}",
                    channel->history, channel->message_count, channel->lost);
    }
    text_add(&json, "]}\n");
    fwrite(need_memory(json.failed ? NULL : json.data), 1, json.length, stdout);
    free(json.data);
}

static void print_channels(const bag_summary *bag)
{
    size_t width = strlen("TOPIC");
    for (size_t i = 0; i < bag->channel_count; i++)
        width = MAX(width, MIN(strlen(bag->channels[i].topic), WIDEST_COLUMN));
    printf("\n%-*s  %10s  %8s  %8s  TYPE\n", (int)width, "TOPIC", "MESSAGES", "RATE", "LOST");
    double seconds = (double)duration_of(bag) / 1e9;
    for (size_t i = 0; i < bag->channel_count; i++) {
        const bag_channel *channel = &bag->channels[i];
        bool has_rate = channel->message_count > 1 && seconds > 0;
        double rate = has_rate ? (double)(channel->message_count - 1) / seconds : NAN;
        print_safely(stdout, "%-*s  %10" PRIu64 "  %8s  %8" PRIu64 "  %s\n", (int)width,
                     channel->topic, channel->message_count, figure_in("Hz", rate).text,
                     channel->lost, channel->type_name);
        if (*channel->contract_id)
            print_safely(stdout, "  %s:%s\n", channel->node, channel->contract_id);
    }
}

static void print_text(const bag_summary *bag)
{
    printf("storage   %s, compression %s\n", bag->storage, bag->compression);
    printf("size      %s in %zu file%s\n", figure_in("B", (double)bag->size).text, bag->file_count,
           bag->file_count == 1 ? "" : "s");
    if (bag->message_count) {
        char date[64];
        struct tm parts;
        time_t seconds = bag->start_time / RIDL_MS(1000);
        strftime(date, sizeof date, "%F %T %Z", localtime_r(&seconds, &parts));
        printf("start     %s (%" PRId64 " ns)\n", date, bag->start_time);
        printf("duration  %.3f s\n", (double)duration_of(bag) / 1e9);
    }
    printf("messages  %" PRIu64 ", and %" PRIu64 " lost\n", bag->message_count, lost_in(bag));
    if (bag->channel_count)
        print_channels(bag);
}

static int run(int argc, char **argv)
{
    struct request request = {0};
    parse_arguments(&grammar, argc, argv, &request);
    bag_reader *reader = open_bag(request.path);
    if (!reader)
        return EXIT_FAILURE;
    const bag_summary *bag = bag_summary_of(reader);
    (request.as_json ? print_json : print_text)(bag);
    fflush(stdout);
    int status = bag->damage ? complain("%s; `ridl bag recover` copies what is whole", bag->damage)
                             : EXIT_SUCCESS;
    bag_close(reader);
    return status;
}

const struct subcommand bag_info_command = {"bag info", "Print what a bag holds", &grammar, 0, run};
