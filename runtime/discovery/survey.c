#include "runtime/discovery/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A link is found by both its ends, a node by its number, and the others by their id. */
static int by_key(const void *left, const void *right)
{
    const struct fact *a = left, *b = right;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->kind == FACT_NODE)
        return COMPARE(a->node, b->node);
    return a->id != b->id || a->kind != FACT_LINK ? COMPARE(a->id, b->id)
                                                  : COMPARE(a->peer, b->peer);
}

static struct fact *find(const struct survey *survey, enum fact_kind kind, uint64_t id,
                         uint64_t peer)
{
    struct fact key = {.kind = kind, .node = id, .id = id, .peer = peer};
    return bsearch(&key, survey->facts, survey->fact_count, sizeof key, by_key);
}

/* A node's name lies in its fact. */
static struct fact *fact_of_node(const struct survey *survey, const ridl_node_report *node)
{
    return survey->facts + (size_t)(node->name - survey->facts->name) / sizeof *survey->facts;
}

static int by_name(const void *left, const void *right)
{
    const ridl_node_report *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->name, b->name);
}

static int by_contract(const void *left, const void *right)
{
    const ridl_endpoint_report *a = left, *b = right;
    int order = strcmp(a->contract, b->contract);
    order = order ? order : b->provides - a->provides;
    order = order ? order : COMPARE(a->node, b->node);
    return order ? order : COMPARE(a->id, b->id);
}

static void list_nodes(struct survey *survey)
{
    size_t count = 0;
    for (const struct fact *fact = survey->facts;
         count < survey->fact_count && fact->kind == FACT_NODE; fact++)
        survey->nodes[count++] = (ridl_node_report){fact->name, fact->pid, fact->presence};
    qsort(survey->nodes, count, sizeof *survey->nodes, by_name);
    for (size_t i = 0; i < count; i++)
        fact_of_node(survey, &survey->nodes[i])->place = i;
    survey->public.node_count = count;
}

static ridl_endpoint_report report_of(const struct survey *survey, const struct fact *entry,
                                      const struct fact *node)
{
    const struct fact *own = find(survey, FACT_ENDPOINT, entry->id, 0);
    /* Only the consumer knows of a refusal by its provider. */
    const struct fact *verdict = own && own->status && !entry->status ? own : entry;
    return (ridl_endpoint_report){
        .id = entry->id,
        .node = &survey->nodes[node->place],
        .contract = entry->contract,
        .kind = entry->contract_kind,
        .major_version = entry->major_version,
        .minor_version = entry->minor_version,
        .asked_transport = entry->transport,
        .channel = entry->channel,
        .provides = entry->provides,
        .observes = entry->observes,
        .sequence = own ? own->sequence : RIDL_UNKNOWN,
        .bytes = own ? own->bytes : RIDL_UNKNOWN,
        .memory = own ? own->memory : RIDL_UNKNOWN,
        .wanted = entry->name,
        .status = verdict->status,
        .reason = verdict->reason,
        .link = {"", "", false, false, RIDL_UNKNOWN, RIDL_UNKNOWN, RIDL_UNKNOWN, RIDL_UNKNOWN},
    };
}

static void list_endpoints(struct survey *survey)
{
    size_t count = 0;
    for (const struct fact *fact = survey->facts; fact < survey->facts + survey->fact_count;
         fact++) {
        const struct fact *node =
            fact->kind == FACT_ENTRY ? find(survey, FACT_NODE, fact->node, 0) : NULL;
        if (node)
            survey->endpoints[count++] = report_of(survey, fact, node);
    }
    qsort(survey->endpoints, count, sizeof *survey->endpoints, by_contract);
    for (size_t i = 0; i < count; i++)
        find(survey, FACT_ENTRY, survey->endpoints[i].id, 0)->place = i;
    survey->public.endpoint_count = count;
}

static const char *why_chosen(const ridl_endpoint_report *consumer, const char *transport)
{
    bool by_consumer = strcmp(consumer->asked_transport, transport) == 0;
    if (strcmp(consumer->provider->asked_transport, transport) == 0)
        return by_consumer ? "both ends asked for it" : "the provider asked for it";
    if (by_consumer)
        return "the consumer asked for it";
    if (consumer->observes && consumer->kind != RIDL_OUTPUT_STREAM)
        return "copies for observers go there";
    return "chosen by auto";
}

/* Either end may be missing. `written` is the writer's count of samples. */
static void describe_link(ridl_endpoint_report *consumer, const struct fact *writer,
                          const struct fact *reader, int64_t written)
{
    ridl_link_report *link = &consumer->link;
    const struct fact *either = writer ? writer : reader;
    link->transport = either->transport;
    link->lossless = either->lossless;
    link->why = why_chosen(consumer, link->transport);
    if (writer) {
        link->fell_back = *writer->reason;
        link->why = link->fell_back ? writer->reason : link->why;
        link->lag = writer->lag;
        link->held = writer->held;
    }
    if (!reader)
        return;
    link->latency = reader->latency;
    link->lost = reader->lost;
    if (link->held == RIDL_UNKNOWN)
        link->held = reader->held;
    if (link->lag == RIDL_UNKNOWN && written >= 0 && reader->sequence > 0)
        link->lag = MAX(written - reader->sequence, 0);
}

static void join(const struct survey *survey, ridl_endpoint_report *consumer)
{
    uint64_t peer = find(survey, FACT_ENTRY, consumer->id, 0)->peer;
    const struct fact *entry = find(survey, FACT_ENTRY, peer, 0);
    if (!entry || !entry->provides || entry->place >= survey->public.endpoint_count) {
        consumer->status = RIDL_NO_PROVIDER;
        consumer->reason = "it has yet to be introduced to its provider";
        return;
    }
    ridl_endpoint_report *provider = &survey->endpoints[entry->place];
    consumer->provider = provider;
    consumer->channel = provider->channel;
    bool consumer_writes = consumer->kind != RIDL_OUTPUT_STREAM && !consumer->observes;
    if (consumer_writes && provider->memory >= 0)
        provider->memory =
            consumer->memory < 0 ? RIDL_UNKNOWN : provider->memory + consumer->memory;

    const struct fact *near = find(survey, FACT_LINK, consumer->id, peer);
    const struct fact *far = find(survey, FACT_LINK, peer, consumer->id);
    if (!near && !far)
        return;
    if (consumer->kind == RIDL_OUTPUT_STREAM)
        describe_link(consumer, far, near, provider->sequence);
    else if (consumer->observes)
        describe_link(consumer, far, near, RIDL_UNKNOWN);
    else
        describe_link(consumer, near, far,
                      consumer->kind == RIDL_INPUT_STREAM ? consumer->sequence : RIDL_UNKNOWN);
}

ridl_status survey_assemble(struct survey *survey)
{
    survey->nodes = calloc(survey->fact_count + 1, sizeof *survey->nodes);
    survey->endpoints = calloc(survey->fact_count + 1, sizeof *survey->endpoints);
    if (!survey->nodes || !survey->endpoints)
        return fail_errno("cannot put a survey together");
    qsort(survey->facts, survey->fact_count, sizeof *survey->facts, by_key);
    list_nodes(survey);
    list_endpoints(survey);
    for (size_t i = 0; i < survey->public.endpoint_count; i++)
        if (!survey->endpoints[i].provides && survey->endpoints[i].status == RIDL_OK)
            join(survey, &survey->endpoints[i]);
    survey->public.domain = *survey->domain.name ? survey->domain.name : "default";
    survey->public.folder = survey->domain.folder;
    survey->public.broker_io = survey->broker_io;
    survey->public.nodes = survey->nodes;
    survey->public.endpoints = survey->endpoints;
    return RIDL_OK;
}
