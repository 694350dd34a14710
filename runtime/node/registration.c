/* An endpoint's dealings with the broker. A provider registers, prepares its memory under the
 * channel's name, and opens. A consumer resolves, and is introduced whenever a provider is there.
 */
#include "runtime/node/description.h"
#include "runtime/node/link.h"
#include "transport/os/clock.h"
#include "transport/os/doorbell.h"

#include <stdio.h>
#include <string.h>
#include <utlist.h>

#define RETRY_PAUSE RIDL_MS(100)
#define PROVIDER_PATIENCE RIDL_MS(1000)

void endpoint_changed(struct endpoint *endpoint)
{
    endpoint->changed = true;
    doorbell_ring(endpoint->waiter.doorbell);
    control_notify();
}

static ridl_status tell(struct endpoint *endpoint, enum verb verb)
{
    struct broker_message message = {
        .verb = (uint16_t)verb, .endpoint = endpoint->id, .peer = endpoint->introduced};
    return session_send(endpoint->node, &message, NULL);
}

ridl_status endpoint_announce(struct endpoint *endpoint)
{
    if (endpoint->ops->announce)
        return endpoint->ops->announce(endpoint);
    struct broker_message message = {.verb = endpoint->provides ? VERB_REGISTER : VERB_RESOLVE,
                                     .endpoint = endpoint->id};
    memcpy(message.terms.demands, endpoint->demands, sizeof endpoint->demands);
    snprintf(message.terms.transport, TRANSPORT_NAME_SIZE, "%s", endpoint->transport->name);
    message.terms.history = endpoint->history;
    message.terms.is_lossless = endpoint->makes_lossless;
    terms_describe(&message.terms, endpoint->contract);
    struct packet_fds fds = {1, {endpoint->waiter.doorbell}};
    if (!endpoint->provides) {
        const struct link *link = link_find_live(endpoint);
        message.peer = link ? link->peer_id : 0;
        memcpy(message.node, endpoint->wanted, sizeof message.node);
        return session_send(endpoint->node, &message, &fds);
    }

    ridl_status status = description_write(endpoint->contract, &fds.fd[fds.count++]);
    if (status == RIDL_OK)
        status = session_send(endpoint->node, &message, &fds);
    fd_close(&fds.fd[1]);
    if (status == RIDL_OK && endpoint->stage >= STAGE_OPENING)
        status = tell(endpoint, VERB_OPEN);
    return status;
}

/* A provider's room for consumers, and its descriptors and memory, may come back. */
static bool may_pass(const struct refusal *refusal)
{
    return refusal->status == RIDL_LIMIT || refusal->status == RIDL_SYSTEM;
}

static void retry(struct control_timer *timer)
{
    struct endpoint *endpoint = CONTAINER_OF(timer, struct endpoint, retry);
    if (!endpoint->provides) {
        if (!link_find_live(endpoint) &&
            (endpoint->refusal.status == RIDL_OK || may_pass(&endpoint->refusal)))
            tell(endpoint, VERB_RETRY);
        if (may_pass(&endpoint->refusal))
            endpoint_retry_later(endpoint);
    } else if (endpoint->refusal.status != RIDL_OK) {
        tell(endpoint, VERB_WITHDRAW); /* a new broker may have been told of it meanwhile */
        endpoint_announce(endpoint);
    }
}

void endpoint_retry_later(struct endpoint *endpoint)
{
    if (endpoint->stage == STAGE_NEW) /* it has retired */
        return;
    endpoint->retry.fire = retry;
    control_schedule(&endpoint->retry, RETRY_PAUSE);
}

static void hear_as_provider(struct endpoint *endpoint, const struct broker_message *message)
{
    if (message->verb == VERB_REGISTERED) {
        endpoint->refusal.status = RIDL_OK;
        if (endpoint->stage == STAGE_REGISTERING) {
            memcpy(endpoint->channel, message->channel, sizeof endpoint->channel);
            endpoint->stage = STAGE_REGISTERED;
        }
    } else if (message->verb == VERB_OPENED && endpoint->stage == STAGE_OPENING) {
        endpoint->stage = STAGE_OPEN;
        endpoint->greetings_due = message->peer;
    } else if (message->verb == VERB_GREETED) {
        endpoint->greetings_due -= endpoint->greetings_due > 0;
    } else if (message->verb == VERB_REFUSED) {
        /* If it is open, another took its name between two brokers. It waits its turn. */
        refusal_set(&endpoint->refusal, message->status, message->text);
        endpoint_retry_later(endpoint);
    }
}

static void hear_as_consumer(struct endpoint *endpoint, const struct broker_message *message)
{
    endpoint->stage = STAGE_OPEN;
    /* Another try at the same provider leaves its refusal standing until the link is ready. */
    if (message->verb != VERB_INTRODUCE || message->peer != endpoint->introduced ||
        !may_pass(&endpoint->refusal))
        refusal_set(&endpoint->refusal, message->verb == VERB_REFUSED ? message->status : RIDL_OK,
                    message->text);
    if (message->verb == VERB_INTRODUCE) {
        endpoint->introduced = message->peer;
        if (!*endpoint->wanted)
            memcpy(endpoint->channel, message->channel, sizeof endpoint->channel);
    }
    if (may_pass(&endpoint->refusal))
        endpoint_retry_later(endpoint);
    struct link *link;
    while (endpoint->refusal.status == RIDL_AMBIGUOUS && (link = link_find_live(endpoint)))
        link_abandon(link);
    endpoint_changed(endpoint);
}

/* With its socket lost, the link cannot carry the reason, so the broker does. */
static void decline(struct endpoint *provider, uint64_t consumer)
{
    struct broker_message message = {
        .verb = VERB_DECLINE, .endpoint = provider->id, .peer = consumer};
    snprintf(message.text, sizeof message.text, "%s", ridl_last_error());
    session_send(provider->node, &message, NULL);
}

void endpoint_hear(struct endpoint *endpoint, const struct broker_message *message,
                   struct packet_fds *fds)
{
    if (endpoint->ops->hear) {
        endpoint->ops->hear(endpoint, message, fds);
        return;
    }
    if (endpoint->provides)
        hear_as_provider(endpoint, message);
    else
        hear_as_consumer(endpoint, message);
    if (message->verb == VERB_INTRODUCE && endpoint->provides && fds->count == 0)
        decline(endpoint, message->peer);
    else if (message->verb == VERB_INTRODUCE)
        link_open(endpoint, message, fds);
}

void endpoint_withdraw(struct endpoint *endpoint)
{
    control_cancel(&endpoint->retry);
    if (endpoint->stage == STAGE_NEW)
        return;
    DL_DELETE(endpoint->node->endpoints, endpoint);
    tell(endpoint, VERB_WITHDRAW);
    endpoint->stage = STAGE_NEW;
}

static ridl_status prepare(struct endpoint *endpoint)
{
    control_unlock();
    ridl_status status = endpoint->ops->prepare ? endpoint->ops->prepare(endpoint) : RIDL_OK;
    control_lock();
    return status;
}

static ridl_status enter(struct endpoint *endpoint)
{
    endpoint->stage = STAGE_REGISTERING;
    DL_APPEND(endpoint->node->endpoints, endpoint);
    return endpoint_announce(endpoint);
}

static ridl_status await_stage(struct endpoint *endpoint, unsigned stage)
{
    int64_t deadline = deadline_after(BROKER_PATIENCE);
    while (endpoint->stage < stage && endpoint->refusal.status == RIDL_OK)
        if (!control_wait(deadline))
            return session_fail_silent(endpoint->node);
    return refusal_report(&endpoint->refusal);
}

static bool node_provides(const ridl_node *node, const char *id)
{
    for (const struct endpoint *endpoint = node->endpoints; endpoint; endpoint = endpoint->next)
        if (endpoint->provides && endpoint->stage == STAGE_OPEN &&
            strcmp(endpoint->contract->id, id) == 0)
            return true;
    return false;
}

static ridl_status check_required_interfaces(const struct endpoint *endpoint)
{
    const ridl_contract *contract = endpoint->contract;
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const ridl_annotation *row = &contract->annotations[i];
        if (strcmp(row->key, "requires_interface") == 0 && row->value &&
            !node_provides(endpoint->node, row->value))
            return fail(RIDL_INVALID,
                        "%s requires the interface %s, which node '%s' must provide first",
                        contract->id, row->value, endpoint->node->name);
    }
    return RIDL_OK;
}

static ridl_status open_provider(struct endpoint *endpoint)
{
    ridl_status status = check_required_interfaces(endpoint);
    if (status == RIDL_OK)
        status = enter(endpoint);
    if (status == RIDL_OK)
        status = await_stage(endpoint, STAGE_REGISTERED);
    if (status == RIDL_OK)
        status = prepare(endpoint);
    if (status == RIDL_OK) {
        endpoint->stage = STAGE_OPENING;
        status = tell(endpoint, VERB_OPEN);
    }
    if (status == RIDL_OK)
        status = await_stage(endpoint, STAGE_OPEN);
    int64_t deadline = deadline_after(GREETING_PATIENCE);
    while (status == RIDL_OK && endpoint->greetings_due && control_wait(deadline))
        continue;
    return status;
}

/* A paused broker or provider is no failure: the link is made when it goes on. */
static ridl_status open_consumer(struct endpoint *endpoint)
{
    /* A lane that it writes is named after the channel, before any provider is there. */
    if (*endpoint->wanted)
        channel_name(endpoint->wanted, endpoint->contract->id, endpoint->channel);
    ridl_status status = prepare(endpoint);
    if (status == RIDL_OK)
        status = enter(endpoint);
    if (status != RIDL_OK)
        return status;
    int64_t deadline = deadline_after(PROVIDER_PATIENCE);
    const struct link *link;
    while (
        (endpoint->stage != STAGE_OPEN || ((link = link_find_live(endpoint)) && !link->counts)) &&
        control_wait(deadline))
        continue;
    return refusal_report(&endpoint->refusal);
}

ridl_status endpoint_open(struct endpoint *endpoint)
{
    control_lock();
    ridl_status status;
    if (endpoint->contract)
        status = endpoint->provides ? open_provider(endpoint) : open_consumer(endpoint);
    else if ((status = enter(endpoint)) == RIDL_OK)
        status = await_stage(endpoint, STAGE_OPEN);
    control_unlock();
    return status;
}
