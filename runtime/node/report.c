/* A node's answer to a survey, from the control thread. */
#include "runtime/node/link.h"
#include "runtime/protocol/facts.h"

#include <stdio.h>
#include <string.h>

static struct lane_survey survey(struct lane_writer *writer, const struct lane_seat *seat)
{
    struct lane_survey found = {.memory = RIDL_UNKNOWN, .lag = RIDL_UNKNOWN, .held = RIDL_UNKNOWN};
    if (writer->ops->survey)
        writer->ops->survey(writer, seat, &found);
    return found;
}

/* The lane that carries the link's samples or requests. */
static ridl_role main_role(const struct link *link)
{
    const struct endpoint *endpoint = link->endpoint;
    bool flows_out = endpoint->contract->kind == RIDL_OUTPUT_STREAM || link->is_observer ||
                     endpoint_reads_mirror(endpoint);
    return flows_out ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT;
}

static void add_link(int *file, struct link *link)
{
    const struct endpoint *endpoint = link->endpoint;
    const struct link_lane *lane = &link->lanes[main_role(link)];
    if (link->gone || link->abandoned || (!lane->reader && !lane->seat))
        return;
    struct fact fact = {.kind = FACT_LINK, .id = endpoint->id, .peer = link->peer_id};
    const char *source;
    if (lane->reader) {
        source = lane->reader->source;
        fact.lossless = lane->demand.lossless != 0;
        fact.sequence = (int64_t)link->gauge.taken;
        fact.lost = (int64_t)link->gauge.lost;
        fact.latency = gauge_latency(&link->gauge);
        fact.held = endpoint->ops->count_held ? endpoint->ops->count_held(endpoint, lane->reader)
                                              : RIDL_UNKNOWN;
    } else {
        struct lane_survey found = survey(lane->writer, lane->seat);
        source = lane->writer->source;
        fact.lossless = lane->peer_demand.lossless != 0;
        fact.lag = found.lag;
        fact.held = found.held;
        snprintf(fact.reason, sizeof fact.reason, "%s", found.fallback);
    }
    const char *carrier = lane->peer.carrier->name;
    snprintf(fact.transport, sizeof fact.transport, "%s",
             strcmp(carrier, TRANSPORT_DEFAULT) == 0 ? source : carrier);
    facts_add(file, &fact);
}

static void add_memory(int64_t *sum, struct lane_writer *writer)
{
    int64_t memory = writer ? survey(writer, NULL).memory : 0;
    *sum = *sum == RIDL_UNKNOWN || memory == RIDL_UNKNOWN ? RIDL_UNKNOWN : *sum + memory;
}

static int64_t memory_of(const struct endpoint *endpoint)
{
    int64_t sum = 0;
    add_memory(&sum, endpoint->writer);
    add_memory(&sum, endpoint->mirror.writer);
    for (const struct link *link = endpoint->links; link && !endpoint->writer; link = link->next)
        for (size_t role = 0; role < RIDL_ROLE_COUNT && !link->is_observer; role++)
            add_memory(&sum, link->lanes[role].seat ? link->lanes[role].writer : NULL);
    return sum;
}

static void add_endpoint(int *file, const struct endpoint *endpoint)
{
    struct fact fact = {.kind = FACT_ENDPOINT,
                        .id = endpoint->id,
                        .status = endpoint->refusal.status,
                        .sequence = (int64_t)endpoint->flow.count,
                        .bytes = (int64_t)endpoint->flow.bytes,
                        .memory = memory_of(endpoint)};
    if (fact.status != RIDL_OK)
        memcpy(fact.reason, endpoint->refusal.reason, sizeof fact.reason);
    facts_add(file, &fact);
    for (struct link *link = endpoint->links; link; link = link->next)
        add_link(file, link);
}

void node_answer_survey(ridl_node *node, const struct broker_message *question)
{
    int file = facts_open();
    for (const struct endpoint *endpoint = node->endpoints; endpoint; endpoint = endpoint->next)
        /* Before that stage, its opening thread may be making its lane. */
        if (endpoint->contract && endpoint->stage >= STAGE_OPENING)
            add_endpoint(&file, endpoint);
    struct broker_message answer = {
        .verb = VERB_ANSWER, .endpoint = question->endpoint, .peer = question->peer};
    session_send(node, &answer, &(struct packet_fds){file >= 0, {file}});
    fd_close(&file);
}
