#include "tools/bag/recorder.h"
#include "tools/ridl/address.h"
#include "tools/ridl/bag/bag.h"
#include "tools/ridl/figures.h"
#include "tools/ridl/subcommand.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    OPTION_CALLS = 256,
    OPTION_COMPRESSION,
    OPTION_MAX_SIZE,
    OPTION_MAX_DURATION,
    OPTION_MEMORY,
    OPTION_DURATION,
    OPTION_EXCLUDE
};

struct request {
    const char *output;
    char **addresses, **excluded;
    bool *has_matched; /* by address */
    size_t address_count, excluded_count;
    bool with_calls, had_trouble;
    int64_t duration;
    bag_writer_options writing;
};

static int64_t parse_time(const char *option, const char *text)
{
    int64_t time = parse_duration(option, text);
    if (time == 0)
        usage_error("%s must be more than 0", option);
    return time;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case 'o':
        request->output = argument;
        return 0;
    case OPTION_CALLS:
        request->with_calls = true;
        return 0;
    case OPTION_EXCLUDE:
        request->excluded[request->excluded_count++] = argument;
        return 0;
    case OPTION_DURATION:
        request->duration = parse_time("--duration", argument);
        return 0;
    case OPTION_COMPRESSION:
        request->writing.compression = parse_compression(argument);
        return 0;
    case OPTION_MAX_SIZE:
        request->writing.max_size = parse_size("--max-size", argument, 16000);
        return 0;
    case OPTION_MAX_DURATION:
        request->writing.max_duration = parse_time("--max-duration", argument);
        return 0;
    case OPTION_MEMORY:
        request->writing.memory = parse_size("--memory", argument, 1000000);
        return 0;
    case ARGP_KEY_ARGS:
        request->addresses = state->argv + state->next;
        request->address_count = (size_t)(state->argc - state->next);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"output", 'o', "FOLDER", .doc = "The new bag (default: ridl_DATE_TIME)"},
    {"calls", OPTION_CALLS, .doc = "Record every query and command, too"},
    {"exclude", OPTION_EXCLUDE, "NAME", .doc = "Leave out a node, or a [NODE:]CONTRACT"},
    {"duration", OPTION_DURATION, "TIME", .doc = "Stop after this long, such as 30 or 5m"},
    {"compression", OPTION_COMPRESSION, "NAME", .doc = "none (default), zstd or lz4"},
    {"max-size", OPTION_MAX_SIZE, "SIZE", .doc = "Split into files of this size, such as 2G"},
    {"max-duration", OPTION_MAX_DURATION, "TIME", .doc = "Split into files of this duration"},
    {"memory", OPTION_MEMORY, "SIZE",
     .doc = "For samples that wait for the disk (default: 256MiB)"},
    {0}};

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[[NODE:]CONTRACT]...",
    .doc =
        "Record every stream, or the channels named, as a ROS 2 bag.\vChannels that appear later "
        "are recorded from their first sample. Ctrl-C ends the recording. No publisher ever "
        "waits for it; samples that it misses are counted, in the bag and at the end.",
};

static bool is_wanted(const ridl_provider *provider, void *user)
{
    struct request *request = user;
    bool is_named = false;
    for (size_t i = 0; i < request->address_count; i++)
        if (address_matches(request->addresses[i], provider->node, provider->contract))
            is_named = request->has_matched[i] = true;
    for (size_t i = 0; i < request->excluded_count; i++)
        if (strcmp(request->excluded[i], provider->node) == 0 ||
            address_matches(request->excluded[i], provider->node, provider->contract))
            return false;
    return is_named || (KIND_BIT(provider->kind) & STREAM_KINDS ? request->address_count == 0
                                                                : request->with_calls);
}

static void tell_of_channel(const ridl_provider *provider, const char *trouble, void *user)
{
    end_progress();
    if (trouble) {
        ((struct request *)user)->had_trouble = true;
        say("cannot record %s:%s: %s", provider->node, provider->contract, trouble);
    } else {
        say("recording %s:%s", provider->node, provider->contract);
    }
}

static void tell_of_unmatched(const struct request *request, const char *verb)
{
    for (size_t i = 0; i < request->address_count; i++)
        if (!request->has_matched[i])
            say("no node %s %s", verb, request->addresses[i]);
}

/* A failure of the disk is left for finish_bag to report. */
static int record(struct request *request, ridl_node *node, bag_writer *writer)
{
    bag_recorder *recorder;
    if (bag_recorder_open(node, writer,
                          &(bag_recorder_options){is_wanted, tell_of_channel, request},
                          &recorder) != RIDL_OK)
        return complain_of_bag();
    tell_of_unmatched(request, "yet provides");
    say("writing %s%s", request->output, request->duration ? "" : "; Ctrl-C ends it");
    ridl_status status = RIDL_OK;
    for (int64_t start = ridl_monotonic_ns(), elapsed = 0;
         status == RIDL_OK && !should_stop() && (!request->duration || elapsed < request->duration);
         elapsed = ridl_monotonic_ns() - start) {
        status = bag_recorder_step(recorder);
        bag_progress done = bag_recorder_progress(recorder);
        if (progress_is_due())
            show_progress("%.0f s: %" PRIu64 " messages, %s, %" PRIu64 " lost",
                          (double)elapsed / 1e9, done.message_count,
                          figure_in("B", (double)done.bytes).text, done.lost);
    }
    if (status == RIDL_OK)
        status = bag_recorder_drain(recorder);
    if (status != RIDL_OK && bag_wait(writer, 0) != status)
        complain_of_bag();
    bag_recorder_close(recorder);
    end_progress();
    tell_of_unmatched(request, "ever provided");
    return status == RIDL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
    char dated[64];
    struct tm parts;
    strftime(dated, sizeof dated, "ridl_%F_%H-%M-%S", localtime_r(&(time_t){time(NULL)}, &parts));
    struct request request = {.output = dated,
                              .excluded = need_memory(calloc((size_t)argc, sizeof(char *))),
                              .has_matched = need_memory(calloc((size_t)argc, sizeof(bool)))};
    parse_arguments(&grammar, argc, argv, &request);
    signal(SIGXFSZ, SIG_IGN);
    allow_more_descriptors();
    catch_stop_signals();
    int status = EXIT_FAILURE;
    bag_writer *writer = NULL;
    ridl_node *node = open_tool_node();
    if (node && bag_create(request.output, &request.writing, &writer) != RIDL_OK)
        complain_of_bag();
    if (writer) {
        status = record(&request, node, writer);
        status |= finish_bag(writer, request.output);
    }
    if (request.had_trouble)
        status = complain("some channels could not be recorded, as said above, and their samples "
                          "are not counted as lost");
    bag_free(writer);
    ridl_node_close(node);
    free(request.excluded);
    free(request.has_matched);
    return status;
}

const struct subcommand record_command = {"record", "Record channels as a ROS 2 bag", &grammar,
                                          ALL_KINDS, run};
