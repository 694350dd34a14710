#include "tools/ridl/address.h"
#include "tools/ridl/subcommand.h"
#include "tools/ridl/survey/survey.h"

#include <stdlib.h>

enum {
    OPTION_JSON = 256,
    OPTION_DOT
};

struct listing {
    const char *address;
    int format;
    ridl_node *node;
    const ridl_survey *survey;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct listing *listing = state->input;
    if (key == ARGP_KEY_ARG && !listing->address) {
        listing->address = argument;
        return 0;
    }
    if (key != OPTION_JSON && key != OPTION_DOT)
        return ARGP_ERR_UNKNOWN;
    if (listing->format && listing->format != key)
        usage_error("give --json or --dot, not both");
    listing->format = key;
    return 0;
}

static const struct argp_option options[] = {
    {"json", OPTION_JSON, NULL, 0, "Print one JSON object", 0},
    {"dot", OPTION_DOT, NULL, 0, "Print a graph for Graphviz: ridl list --dot | dot -Tsvg", 0},
    {0},
};

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[[NODE:]CONTRACT]",
    .doc = "List the domain's nodes and channels, each link with its transport and the reason for "
           "it, and the consumers that have no link.",
};

static bool is_unlinked(const ridl_endpoint_report *endpoint)
{
    return !endpoint->provides && !endpoint->provider;
}

static const char *state_of(const ridl_endpoint_report *unlinked)
{
    return unlinked->status == RIDL_NO_PROVIDER ? "waiting" : "refused";
}

static bool is_listed(const struct listing *listing, const ridl_node_report *node)
{
    if (!listing->address)
        return !is_own_node(node, listing->node);
    EACH_ENDPOINT (each, listing->survey)
        if (each->node == node && is_addressed(each, listing->address))
            return true;
    return false;
}

static void print_link(const ridl_endpoint_report *consumer)
{
    static const char *const roles[] = {[RIDL_OUTPUT_STREAM] = "reader",
                                        [RIDL_INPUT_STREAM] = "sender",
                                        [RIDL_QUERY] = "client",
                                        [RIDL_COMMAND] = "client"};
    const ridl_link_report *link = &consumer->link;
    print_safely(stdout, "    %s %s%s", consumer->observes ? "observer" : roles[consumer->kind],
                 consumer->node->name, presence_note(consumer->node));
    if (link->lossless && consumer->kind == RIDL_OUTPUT_STREAM)
        printf(", lossless");
    if (*link->transport)
        print_safely(stdout, ", on %s: %s", link->transport, link->why);
    putchar('\n');
}

static void print_provider(const ridl_survey *survey, const ridl_endpoint_report *provider)
{
    print_safely(stdout, "  provider %s%s, %s %u.%u, channel %s\n", provider->node->name,
                 presence_note(provider->node), kind_name(provider->kind), provider->major_version,
                 provider->minor_version, provider->channel);
    for (int observes = 0; observes <= 1; observes++)
        for (const ridl_endpoint_report *each = provider;
             (each = next_consumer(survey, provider, each));)
            if (each->observes == observes)
                print_link(each);
}

static void print_plain(const struct listing *listing)
{
    const ridl_survey *survey = listing->survey;
    size_t count = 0;
    EACH_NODE (node, survey) {
        if (!is_listed(listing, node))
            continue;
        if (count++ == 0)
            print_safely(stdout, "nodes in domain '%s'\n", survey->domain);
        print_safely(stdout, "  %s%s, pid %d\n", node->name, presence_note(node), node->pid);
    }
    if (count == 0)
        say("domain '%s' (broker folder %s) has no nodes", survey->domain, survey->folder);

    const char *contract = "";
    EACH_ENDPOINT (each, survey) {
        if (each->provider || !is_addressed(each, listing->address))
            continue;
        if (strcmp(each->contract, contract) != 0)
            print_safely(stdout, "\n%s\n", contract = each->contract);
        if (each->provides)
            print_provider(survey, each);
        else
            print_safely(stdout, "  %s %s%s%s: %s\n", state_of(each),
                         each->observes ? "observer " : "", each->node->name,
                         presence_note(each->node), each->reason);
    }
}

static void add_links(struct text *text, const ridl_survey *survey,
                      const ridl_endpoint_report *provider, bool observes)
{
    json_key(text, observes ? "observers" : "consumers");
    text_add(text, "[");
    for (const ridl_endpoint_report *each = provider;
         (each = next_consumer(survey, provider, each));) {
        if (each->observes != observes)
            continue;
        json_item(text);
        json_link(text, each);
        text_add(text, "}");
    }
    text_add(text, "]");
}

static void add_json(struct text *text, const struct listing *listing)
{
    static const char *const presences[] = {
        [RIDL_ANSWERED] = "running", [RIDL_PAUSED] = "paused", [RIDL_SILENT] = "not answering"};
    const ridl_survey *survey = listing->survey;
    text_add(text, "{");
    json_string(text, "domain", survey->domain);
    text_add(text, ",\"nodes\":[");
    EACH_NODE (node, survey) {
        if (!is_listed(listing, node))
            continue;
        json_item(text);
        json_string(text, "name", node->name);
        text_printf(text, ",\"pid\":%d,\"state\":\"%s\"}", node->pid, presences[node->presence]);
    }
    text_add(text, "],\"channels\":[");
    EACH_ENDPOINT (each, survey) {
        if (!each->provides || !is_addressed(each, listing->address))
            continue;
        json_item(text);
        json_channel(text, each);
        add_links(text, survey, each, false);
        add_links(text, survey, each, true);
        text_add(text, "}");
    }
    text_add(text, "],\"unlinked\":[");
    EACH_ENDPOINT (each, survey) {
        if (!is_unlinked(each) || !is_addressed(each, listing->address))
            continue;
        json_item(text);
        json_string(text, "contract", each->contract);
        json_string(text, "node", each->node->name);
        json_string(text, "provider", each->wanted);
        json_string(text, "state", state_of(each));
        json_string(text, "reason", each->reason);
        text_printf(text, ",\"observer\":%s}", each->observes ? "true" : "false");
    }
    text_add(text, "]}\n");
}

/* Graphviz reads a JSON string's quotes and backslashes as JSON does. */
static void add_label(struct text *text, const char *label)
{
    text_add(text, "label=");
    text_add_json_string(text, label);
}

/* Arrows follow the samples, or the requests. */
static void add_edge(struct text *text, const ridl_survey *survey,
                     const ridl_endpoint_report *endpoint)
{
    const ridl_endpoint_report *channel = endpoint->provider ? endpoint->provider : endpoint;
    bool sends =
        endpoint->provides == (endpoint->kind == RIDL_OUTPUT_STREAM) && !endpoint->observes;
    ptrdiff_t node = endpoint->node - survey->nodes, box = channel - survey->endpoints;
    text_printf(text, "  %c%td -> %c%td [", sends ? 'n' : 'c', sends ? node : box,
                sends ? 'c' : 'n', sends ? box : node);
    add_label(text, is_unlinked(endpoint) ? state_of(endpoint) : endpoint->link.transport);
    if (is_unlinked(endpoint))
        text_add(text, ", style=dashed, color=red");
    else if (endpoint->observes)
        text_add(text, ", style=dotted");
    text_add(text, "];\n");
}

static void add_graph(struct text *text, const struct listing *listing)
{
    const ridl_survey *survey = listing->survey;
    text_add(text, "digraph ridl {\n  rankdir=LR;\n");
    EACH_NODE (node, survey) {
        if (!is_listed(listing, node))
            continue;
        text_printf(text, "  n%td [", node - survey->nodes);
        add_label(text, node->name);
        text_add(text, "];\n");
    }
    EACH_ENDPOINT (each, survey) {
        if (!is_addressed(each, listing->address))
            continue;
        if (!each->provider) {
            text_printf(text, "  c%td [", each - survey->endpoints);
            add_label(text, each->contract);
            text_printf(text, ", shape=box%s];\n", each->provides ? "" : ", style=dashed");
        }
        add_edge(text, survey, each);
    }
    text_add(text, "}\n");
}

static int run(int argc, char **argv)
{
    struct listing listing = {0};
    parse_arguments(&grammar, argc, argv, &listing);
    listing.node = open_tool_node();
    listing.survey = listing.node ? take_survey(listing.node) : NULL;
    bool is_found = listing.survey && check_addressed(listing.survey, listing.address);
    struct text text = {0};
    if (is_found && listing.format)
        (listing.format == OPTION_JSON ? add_json : add_graph)(&text, &listing);
    else if (is_found)
        print_plain(&listing);
    print_text(&text);
    ridl_survey_free(listing.survey);
    ridl_node_close(listing.node);
    return is_found ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct subcommand list_command = {"list", "List nodes, channels and links", &grammar,
                                        ALL_KINDS, run};
