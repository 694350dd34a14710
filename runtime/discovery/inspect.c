#include "runtime/discovery/survey.h"
#include "runtime/node/endpoint.h"
#include "transport/os/clock.h"

#include <stdio.h>
#include <stdlib.h>

/* Under the control lock. */
struct inspector {
    struct endpoint endpoint;
    struct survey *survey;
    size_t brokers_facts; /* they come first */
    size_t unanswered;
};

/* Until it has answered, a node that was asked counts as silent, and is marked by its `peer`. */
static ridl_status hear_broker(struct inspector *inspector, const struct broker_message *message,
                               int file)
{
    struct survey *survey = inspector->survey;
    survey->fact_count = inspector->unanswered = 0; /* a new broker starts it again */
    survey->public.time = clock_now();
    snprintf(survey->broker_io, sizeof survey->broker_io, "%.31s", message->text);
    ridl_status status = facts_read(file, &survey->facts, &survey->fact_count);
    inspector->brokers_facts = survey->fact_count;
    for (size_t i = 0; i < survey->fact_count; i++) {
        struct fact *fact = &survey->facts[i];
        if (fact->kind == FACT_NODE && fact->presence == RIDL_ANSWERED) {
            fact->presence = RIDL_SILENT;
            fact->peer = fact->node;
            inspector->unanswered++;
        }
    }
    return status;
}

static void hear_node(struct inspector *inspector, uint64_t number, int file)
{
    struct survey *survey = inspector->survey;
    for (size_t i = 0; i < inspector->brokers_facts; i++) {
        if (survey->facts[i].kind != FACT_NODE || survey->facts[i].peer != number)
            continue;
        survey->facts[i].peer = 0;
        inspector->unanswered--;
        if (file >= 0 && facts_read(file, &survey->facts, &survey->fact_count) == RIDL_OK)
            survey->facts[i].presence = RIDL_ANSWERED;
    }
}

static void hear(struct endpoint *endpoint, const struct broker_message *message,
                 struct packet_fds *fds)
{
    struct inspector *inspector = (struct inspector *)endpoint;
    int file = fds->count ? fds->fd[0] : -1;
    if (!inspector->survey)
        return;
    if (message->verb == VERB_ANSWERED) {
        hear_node(inspector, message->peer, file);
    } else if (message->verb == VERB_SURVEYED) {
        /* With no file, the receive that lost it said why. */
        ridl_status status = file >= 0 ? hear_broker(inspector, message, file) : RIDL_SYSTEM;
        refusal_set(&endpoint->refusal, status, ridl_last_error());
        endpoint->stage = STAGE_OPEN;
    } else if (message->verb == VERB_REFUSED) {
        refusal_set(&endpoint->refusal, message->status, message->text);
    }
}

static ridl_status announce(struct endpoint *endpoint)
{
    struct broker_message message = {.verb = VERB_SURVEY, .endpoint = endpoint->id};
    return session_send(endpoint->node, &message, NULL);
}

static ridl_status configure(struct endpoint *endpoint, const void *options)
{
    (void)options;
    struct survey *survey = calloc(1, sizeof *survey);
    if (!survey)
        return fail_errno("cannot begin a survey");
    survey->domain = endpoint->node->domain;
    ((struct inspector *)endpoint)->survey = survey;
    return RIDL_OK;
}

static void close_inspector(struct endpoint *endpoint)
{
    ridl_survey_free((ridl_survey *)((struct inspector *)endpoint)->survey);
}

static const struct endpoint_ops ops = {.name = "survey",
                                        .size = sizeof(struct inspector),
                                        .configure = configure,
                                        .close = close_inspector,
                                        .announce = announce,
                                        .hear = hear};

ridl_status ridl_inspect(ridl_node *node, int64_t timeout, const ridl_survey **result)
{
    if (!result)
        return fail_no_place("survey");
    *result = NULL;
    struct inspector *inspector;
    struct endpoint_request request = {node, .transport = TRANSPORT_DEFAULT,
                                       .wait = RIDL_WAIT_SLEEP};
    ridl_status status = endpoint_make(&ops, &request, &inspector);
    if (status != RIDL_OK)
        return status;
    int64_t deadline = deadline_after(timeout);
    control_lock();
    while (inspector->unanswered && control_wait(deadline))
        continue;
    struct survey *survey = inspector->survey;
    inspector->survey = NULL;
    control_unlock();
    ridl_close(inspector);

    status = survey_assemble(survey);
    if (status == RIDL_OK)
        *result = &survey->public;
    else
        ridl_survey_free(&survey->public);
    return status;
}

void ridl_survey_free(const ridl_survey *given)
{
    union {
        const ridl_survey *given;
        struct survey *survey;
    } pointer = {given};
    if (!given)
        return;
    free(pointer.survey->facts);
    free(pointer.survey->nodes);
    free(pointer.survey->endpoints);
    free(pointer.survey);
}
