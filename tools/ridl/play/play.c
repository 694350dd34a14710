#include "tools/ridl/address.h"
#include "tools/ridl/bag/bag.h"
#include "tools/ridl/play/controls.h"
#include "tools/ridl/play/timeline.h"
#include "tools/ridl/subcommand.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_START = 256,
    KEY_DURATION,
    KEY_PAUSED,
    KEY_READERS,
    KEY_CLOCK,
    KEY_MAP,
    KEY_ANY_FRAME,
    KEY_INCLUDE,
    KEY_EXCLUDE,
};

static const struct argp_option option_table[] = {
    {"rate", 'r', "R", 0,
     "Play R times as fast. `max` is as fast as the readers take them, with no loss", 1},
    {"loop", 'l', NULL, 0, "Start again at the end", 1},
    {"start", KEY_START, "TIME", 0, "Begin this far into the bag, such as 1.5 or 200ms", 1},
    {"duration", KEY_DURATION, "TIME", 0, "Play only this much of it", 1},
    {"paused", KEY_PAUSED, NULL, 0, "Begin paused", 1},
    {"wait-for-readers", KEY_READERS, "N", 0,
     "Begin once the streams have N readers in all. Tools such as echo do not count", 1},
    {"clock", KEY_CLOCK, NULL, 0, "Make ridl_now give the bag's time in every node", 1},
    {"map", KEY_MAP, "TOPIC=CONTRACT", 0, "Play a topic as CONTRACT or NODE:CONTRACT", 2},
    {"any-frame", KEY_ANY_FRAME, NULL, 0, "Play mapped topics whatever their contract's @frame", 2},
    {"include", KEY_INCLUDE, "CHANNEL", 0, "Also send this input stream, query or command", 2},
    {"exclude", KEY_EXCLUDE, "NODE", 0, "Leave out this node's channels", 2},
    {0},
};

static void add_word(struct words *words, char *word)
{
    words->word = need_memory(reallocarray(words->word, words->count + 1, sizeof word));
    words->word[words->count++] = word;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct play_options *options = state->input;
    switch (key) {
    case 'r':
        options->rate = strcmp(argument, "max") == 0 ? 0 : parse_positive("--rate", argument);
        break;
    case 'l':
        options->loop = true;
        break;
    case KEY_START:
        options->start = parse_duration("--start", argument);
        break;
    case KEY_DURATION:
        options->duration = parse_duration("--duration", argument);
        break;
    case KEY_READERS:
        options->readers = parse_count("--wait-for-readers", argument, 0, UINT32_MAX);
        break;
    case KEY_PAUSED:
        options->paused = true;
        break;
    case KEY_CLOCK:
        options->clock = true;
        break;
    case KEY_ANY_FRAME:
        options->any_frame = true;
        break;
    case KEY_MAP:
        if (!strchr(argument, '='))
            usage_error("--map takes TOPIC=CONTRACT, not '%s'", argument);
        add_word(&options->maps, argument);
        break;
    case KEY_INCLUDE:
    case KEY_EXCLUDE:
        add_word(key == KEY_INCLUDE ? &options->included : &options->excluded, argument);
        break;
    case ARGP_KEY_ARG:
        if (options->bag)
            add_word(&options->only, argument);
        else
            options->bag = argument;
        break;
    case ARGP_KEY_NO_ARGS:
        usage_error("name a bag");
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp grammar = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "BAG [CHANNEL]...",
    .doc = "Play a ROS 2 bag: all of its output streams, or the channels named."
           "\vA CHANNEL is a topic, a CONTRACT or NODE:CONTRACT. Recorded channels come back under "
           "their nodes and contracts, and a foreign topic /a/b as ridl.bag:ros/a/b. Input streams "
           "and calls move robots, so they are sent only if named.\n\n"
           "Space or SIGUSR1 pauses and goes on. The arrow keys seek by 5 seconds.",
};

static bool play(bag_reader *bag, ridl_node *node, const struct play_options *options)
{
    const bag_summary *summary = bag_summary_of(bag);
    int64_t length;
    if (__builtin_sub_overflow(summary->end_time, summary->start_time, &length))
        return !complain("the bag's times cannot be true: they span more than 292 years");
    if (options->start > length)
        return !complain("--start is past the end of the bag, which lasts %.3f s",
                         (double)length / 1e9);
    ridl_clock *clock = NULL;
    if (options->clock && ridl_clock_open(node, &clock) != RIDL_OK)
        return !complain_of_ridl();

    struct tracks tracks;
    struct cast cast = {0};
    bool is_whole = tracks_choose(&tracks, bag, node, options) &&
                    cast_open(&cast, bag, &tracks, node, options->rate == 0);
    if (is_whole) {
        is_whole = timeline_play(&cast, options, clock) && tracks.is_whole && !cast.unsent;
        if (cast.unsent)
            say("played %" PRIu64 " messages, and could not play %" PRIu64, cast.sent, cast.unsent);
        else
            say("played %" PRIu64 " %s", cast.sent, cast.sent == 1 ? "message" : "messages");
    }
    cast_close(&cast);
    tracks_close(&tracks);
    return is_whole;
}

static int run(int argc, char **argv)
{
    struct play_options options = {.rate = 1, .duration = RIDL_FOREVER};
    controls_catch_pause();
    parse_arguments(&grammar, argc, argv, &options);
    bag_reader *bag = open_bag(options.bag);
    ridl_node *node = bag ? open_tool_node() : NULL;
    catch_stop_signals();
    bool is_whole = node && play(bag, node, &options);
    ridl_node_close(node);
    bag_close(bag);
    struct words lists[] = {options.only, options.included, options.excluded, options.maps};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i].word);
    return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct subcommand play_command = {"play", "Play a bag", &grammar, 0, run};
