#include "tools/ridl/address.h"
#include "tools/ridl/figures.h"
#include "tools/ridl/subcommand.h"
#include "tools/ridl/survey/survey.h"
#include "tools/ridl/survey/top_screen.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define FIRST_INTERVAL RIDL_MS(500)
#define SHORTEST_INTERVAL RIDL_MS(10)

#define CHANNEL_COLUMNS " %10s %11s %9s\n"
#define LINK_COLUMNS " %-13s %8s %7s %8s %4s\n"
enum {
    CHANNEL_COLUMNS_WIDTH = 33,
    LINK_COLUMNS_WIDTH = 45,
    LEAST_WIDTH = 60,
    USUAL_WIDTH = 80,
    HEAD_LINES = 3,
    LONGEST_NAME = RIDL_NODE_NAME_SIZE + RIDL_CONTRACT_ID_SIZE + 32,
};

enum {
    OPTION_JSON = 256
};

struct top {
    const char *address;
    int64_t interval;
    uint64_t count;
    bool json, has_screen;
    const ridl_survey *before, *now;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct top *top = state->input;
    if (key == 'i')
        top->interval = parse_duration("--interval", argument);
    else if (key == 'n')
        top->count = parse_count("--count", argument, 1, UINT64_MAX);
    else if (key == OPTION_JSON)
        top->json = true;
    else if (key == ARGP_KEY_ARG && !top->address)
        top->address = argument;
    else
        return ARGP_ERR_UNKNOWN;
    if (top->interval < SHORTEST_INTERVAL || top->interval > RIDL_MS(3600 * 1000))
        usage_error("--interval must be from 10ms to 1h");
    return 0;
}

static const struct argp_option options[] = {
    {"interval", 'i', "TIME", 0, "The time between views (default: 1s)", 0},
    {"count", 'n', "N", 0, "Print N views, and exit", 0},
    {"json", OPTION_JSON, NULL, 0, "Print each view as one line of JSON", 0},
    {0},
};

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[[NODE:]CONTRACT]",
    .doc =
        "Show each channel's rate, bandwidth and memory, and each consumer's transport, latency, "
        "lag, loss and held samples.\v"
        "On a terminal the view is redrawn in place: q quits, and the arrows scroll. Elsewhere, "
        "or with --count, the views are printed one after another.",
};

/* A second's worth; NAN if it is not known. */
struct rates {
    double samples, bytes;
};

static struct rates rates_of(const struct top *top, const ridl_endpoint_report *now)
{
    double seconds = (double)(top->now->time - top->before->time) / 1e9;
    EACH_ENDPOINT (before, top->before)
        if (before->id == now->id && before->sequence >= 0 && now->sequence >= 0)
            return (struct rates){(double)(now->sequence - before->sequence) / seconds,
                                  (double)(now->bytes - before->bytes) / seconds};
    return (struct rates){NAN, NAN};
}

static bool is_shown(const struct top *top, const ridl_endpoint_report *endpoint)
{
    return !endpoint->observes && is_addressed(endpoint, top->address);
}

static const ridl_endpoint_report *next_shown(const struct top *top,
                                              const ridl_endpoint_report *provider,
                                              const ridl_endpoint_report *last)
{
    while ((last = next_consumer(top->now, provider, last)) && last->observes)
        continue;
    return last;
}

static void add_json_rate(struct text *text, const char *key, double rate)
{
    json_key(text, key);
    if (isnan(rate))
        text_add(text, "null");
    else
        text_printf(text, "%.3f", rate);
}

static void add_json(struct text *text, const struct top *top)
{
    text_add(text, "{\"channels\":[");
    EACH_ENDPOINT (provider, top->now) {
        if (!provider->provides || !is_shown(top, provider))
            continue;
        struct rates rates = rates_of(top, provider);
        json_item(text);
        json_channel(text, provider);
        add_json_rate(text, "rate_hz", rates.samples);
        add_json_rate(text, "bytes_per_s", rates.bytes);
        text_add(text, ",\"consumers\":[");
        for (const ridl_endpoint_report *each = provider;
             (each = next_shown(top, provider, each));) {
            json_item(text);
            json_link(text, each);
            json_figure(text, "latency_ns", each->link.latency);
            text_add(text, "}");
        }
        text_add(text, "]}");
    }
    text_add(text, "]}\n");
}

static int name_of(const ridl_endpoint_report *endpoint, char name[LONGEST_NAME])
{
    return snprintf(name, LONGEST_NAME, "%s%s%s%s", endpoint->node->name,
                    endpoint->provides ? ":" : "", endpoint->provides ? endpoint->contract : "",
                    presence_note(endpoint->node));
}

/* One that is too long loses its middle, since both ends tell names apart. */
static void add_name(struct text *text, const ridl_endpoint_report *endpoint, int width)
{
    char name[LONGEST_NAME];
    int length = name_of(endpoint, name), start = (width - 2) * 2 / 5;
    if (length <= width)
        text_printf(text, "%-*s", width, name);
    else
        text_printf(text, "%.*s..%s", start, name, name + length - (width - 2 - start));
}

static double known(int64_t figure)
{
    return figure == RIDL_UNKNOWN ? NAN : (double)figure;
}

static void add_channel(struct text *text, const struct top *top,
                        const ridl_endpoint_report *provider, int width)
{
    struct rates rates = rates_of(top, provider);
    add_name(text, provider, width - CHANNEL_COLUMNS_WIDTH);
    text_printf(text, CHANNEL_COLUMNS, figure_in("Hz", rates.samples).text,
                figure_in("B/s", rates.bytes).text, figure_in("B", known(provider->memory)).text);
    for (const ridl_endpoint_report *each = provider; (each = next_shown(top, provider, each));) {
        const ridl_link_report *link = &each->link;
        text_add(text, "  ");
        add_name(text, each, width - 2 - LINK_COLUMNS_WIDTH);
        text_printf(text, LINK_COLUMNS, *link->transport ? link->transport : "-",
                    figure_of_time(known(link->latency)).text, figure_of_count(link->lag).text,
                    figure_of_count(link->lost).text, figure_of_count(link->held).text);
    }
}

static void add_table(struct text *text, const struct top *top)
{
    int width = USUAL_WIDTH;
    size_t channels = 0, unlinked = 0;
    int64_t memory = 0;
    EACH_ENDPOINT (each, top->now) {
        if (!is_shown(top, each))
            continue;
        char name[LONGEST_NAME];
        int columns = each->provides ? CHANNEL_COLUMNS_WIDTH : LINK_COLUMNS_WIDTH + 2;
        width = MAX(width, name_of(each, name) + columns);
        channels += each->provides;
        unlinked += !each->provides && !each->provider;
        memory += each->provides ? MAX(each->memory, 0) : 0;
    }
    if (top->has_screen)
        width = MAX(MIN(width, screen_width()), LEAST_WIDTH);
    text_printf(text, "domain '%s': %zu channel%s in %s", top->now->domain, channels,
                channels == 1 ? "" : "s", figure_in("B", (double)memory).text);
    if (unlinked)
        text_printf(text, "; %zu unlinked (see ridl doctor)", unlinked);
    text_printf(text, "\n%-*s" CHANNEL_COLUMNS, width - CHANNEL_COLUMNS_WIDTH, "CHANNEL", "RATE",
                "BANDWIDTH", "MEMORY");
    text_printf(text, "%-*s" LINK_COLUMNS, width - LINK_COLUMNS_WIDTH, "  CONSUMER", "TRANSPORT",
                "LATENCY", "LAG", "LOST", "HELD");
    EACH_ENDPOINT (each, top->now)
        if (each->provides && is_shown(top, each))
            add_channel(text, top, each, width);
}

static void show(const struct top *top, bool is_first)
{
    struct text text = {0};
    (top->json ? add_json : add_table)(&text, top);
    need_memory(text.failed ? NULL : &text);
    if (top->has_screen)
        screen_draw(&text, HEAD_LINES);
    else
        print_safely(stdout, "%s%.*s", is_first || top->json ? "" : "\n", (int)text.length,
                     text.data);
    fflush(stdout);
    free(text.data);
}

/* False: the user has had enough. */
static bool wait_until(const struct top *top, int64_t time)
{
    if (!top->has_screen)
        return sleep_until(time);
    enum screen_event event;
    while ((event = screen_wait(time)) == SCREEN_CHANGED)
        show(top, false);
    return event == SCREEN_TIME_IS_UP;
}

static int watch(struct top *top, ridl_node *node)
{
    if (!(top->before = top->now = take_survey(node)) || !check_addressed(top->now, top->address))
        return EXIT_FAILURE;
    top->has_screen = !top->json && !top->count && screen_open();
    if (top->has_screen)
        show(top, true);
    int64_t pause = top->has_screen ? MIN(top->interval, FIRST_INTERVAL) : top->interval;
    for (uint64_t shown = 0; !top->count || shown < top->count; shown++) {
        if (!wait_until(top, top->now->time + pause))
            break;
        pause = top->interval;
        const ridl_survey *next;
        if (ridl_inspect(node, MIN(top->interval, SURVEY_PATIENCE), &next) != RIDL_OK) {
            screen_close();
            return complain_of_ridl();
        }
        if (top->before != top->now)
            ridl_survey_free(top->before);
        top->before = top->now;
        top->now = next;
        show(top, shown == 0);
    }
    screen_close();
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    struct top top = {.interval = RIDL_MS(1000)};
    parse_arguments(&grammar, argc, argv, &top);
    catch_stop_signals();
    ridl_node *node = open_tool_node();
    int status = node ? watch(&top, node) : EXIT_FAILURE;
    if (top.before != top.now)
        ridl_survey_free(top.before);
    ridl_survey_free(top.now);
    ridl_node_close(node);
    return status;
}

const struct subcommand top_command = {"top", "Watch every channel's rate, memory and readers",
                                       &grammar, ALL_KINDS, run};
