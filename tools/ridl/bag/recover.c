#include "tools/ridl/bag/bag.h"
#include "tools/ridl/subcommand.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

enum {
    OPTION_COMPRESSION = 256,
    COPY_MEMORY = 16 << 20 /* nothing is lost by waiting for the disk */
};

struct request {
    const char *path, *output, *compression;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        usage_error("name a bag");
    if (key == 'o')
        request->output = argument;
    else if (key == OPTION_COMPRESSION)
        request->compression = bag_compression_names[parse_compression(argument)];
    else if (key == ARGP_KEY_ARG && !request->path)
        request->path = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option options[] = {
    {"output", 'o', "FOLDER", .doc = "The new bag (default: BAG_recovered)"},
    {"compression", OPTION_COMPRESSION, "NAME", .doc = "none, zstd or lz4 (default: as in BAG)"},
    {0}};

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "BAG",
    .doc = "Copy all that is whole in a bag into a new, indexed one.\vUse it after a recorder was "
           "killed. BAG is left as it is. Each piece of damage is reported, and skipped.",
};

/* Beside the bag, also for "." and "walk/walk_0.mcap". */
static char *default_output(const char *path)
{
    char *real = need_memory(realpath(path, NULL)), *output;
    char *ending = strstr(basename(real), ".mcap");
    if (ending || (ending = strstr(basename(real), ".db3")))
        *ending = '\0';
    need_memory(asprintf(&output, "%s_recovered", real) < 0 ? NULL : output);
    free(real);
    return output;
}

/* A failure of the disk is left for finish_bag to report. */
static int copy(bag_reader *reader, bag_writer *writer)
{
    const bag_summary *bag = bag_summary_of(reader);
    /* The channels are distinct, so each keeps its index. */
    for (uint32_t i = 0, index; i < bag->channel_count; i++) {
        if (bag_add_channel(writer, &bag->channels[i], &index) != RIDL_OK)
            return complain_of_bag();
        bag_add_loss(writer, index, bag->channels[i].lost);
    }
    for (uint64_t copied = 0; !should_stop();) {
        const bag_message *message;
        ridl_status status = bag_next(reader, &message);
        if (status != RIDL_OK) {
            complain_of_bag();
            if (status == RIDL_INVALID)
                continue;
            return EXIT_FAILURE;
        }
        if (!message)
            return EXIT_SUCCESS;
        if (bag_write(writer, message) != RIDL_OK)
            return bag_wait(writer, 0) == RIDL_OK ? complain_of_bag() : EXIT_FAILURE;
        if (++copied % 16 == 0 && progress_is_due())
            show_progress("copied %" PRIu64 " of %" PRIu64 " messages", copied, bag->message_count);
    }
    end_progress();
    return complain("interrupted, so the copy is not complete");
}

static int run(int argc, char **argv)
{
    struct request request = {0};
    parse_arguments(&grammar, argc, argv, &request);
    bag_reader *reader = open_bag(request.path);
    if (!reader)
        return EXIT_FAILURE;
    if (bag_summary_of(reader)->start_time < 0) {
        bag_close(reader);
        return complain("%s has times before 1970, which MCAP cannot hold", request.path);
    }
    char *output =
        request.output ? need_memory(strdup(request.output)) : default_output(request.path);
    const char *compression =
        request.compression ? request.compression : bag_summary_of(reader)->compression;
    bag_writer_options chosen = {.compression = parse_compression(compression),
                                 .memory = COPY_MEMORY};
    signal(SIGXFSZ, SIG_IGN);
    catch_stop_signals();
    bag_writer *writer;
    int status = EXIT_FAILURE;
    if (bag_create(output, &chosen, &writer) == RIDL_OK) {
        status = copy(reader, writer);
        status |= finish_bag(writer, output);
    } else {
        complain_of_bag();
    }
    bag_free(writer);
    bag_close(reader);
    free(output);
    return status;
}

const struct subcommand bag_recover_command = {"bag recover", "Make a whole copy of a damaged bag",
                                               &grammar, 0, run};
