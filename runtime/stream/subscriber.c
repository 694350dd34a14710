/* A subscriber reads one provider to its end, and then its successor. */
#include "runtime/message/message.h"
#include "runtime/node/link.h"
#include "transport/os/cpu.h"
#include "transport/os/doorbell.h"

#include <ridl/stream.h>

#include <stdlib.h>
#include <utlist.h>

/* The taking thread fills one in and then sets `message`. Any thread may clear that. */
struct hold {
    const void *_Atomic message;
    struct source *source;
    ridl_sample_info info;
};

/* An adopted link, as the user thread last saw it under the lock. */
struct source {
    struct link *link;
    struct lane_reader *reader;
    bool gone;
    struct source *next;
};

struct ridl_subscriber {
    struct endpoint endpoint;
    struct source *current;
    struct source *finished; /* kept for their held samples */
    struct hold *holds;
    struct hold *taking;
    uint64_t missed; /* of links that are over; added to the next sample's loss */
    bool is_refused;
};

static void close_subscriber(struct endpoint *endpoint)
{
    ridl_subscriber *subscriber = (ridl_subscriber *)endpoint;
    struct source *source, *next;
    LL_FOREACH_SAFE (subscriber->finished, source, next)
        free(source);
    free(subscriber->current);
    free(subscriber->holds);
}

static const struct endpoint_ops ops = {.name = "subscriber",
                                        .reads = 1 << RIDL_ROLE_OUTPUT,
                                        .awaits = 1 << RIDL_ROLE_OUTPUT,
                                        .close = close_subscriber};

static ridl_status settle_options(ridl_subscriber *subscriber, ridl_subscriber_options options)
{
    if (options.latest_only && (options.lossless || options.depth > 1))
        return fail(RIDL_INVALID, "the option latest_only goes with neither lossless nor a depth");
    if (option_check("depth", options.depth, LANE_MAX_DEPTH) ||
        option_check("max_holds", options.max_holds, LANE_MAX_HOLDS))
        return RIDL_LIMIT;
    struct lane_demand *demand = &subscriber->endpoint.demand;
    demand->depth = options.latest_only ? 1 : options.depth;
    demand->max_holds = options.max_holds ? options.max_holds : LANE_DEFAULT_HOLDS;
    demand->lossless = options.lossless;
    subscriber->holds = calloc(demand->max_holds, sizeof *subscriber->holds);
    return subscriber->holds ? RIDL_OK : fail_errno("cannot open a subscriber");
}

ridl_status ridl_connect_subscriber(ridl_node *node, const ridl_contract *contract,
                                    const char *provider, const ridl_subscriber_options *options,
                                    ridl_subscriber **result)
{
    if (!result)
        return fail(RIDL_INVALID, "the place for the subscriber is NULL");
    *result = NULL;
    ridl_subscriber_options given = options ? *options : (ridl_subscriber_options){0};
    struct endpoint_request request = {node,     contract,        RIDL_OUTPUT_STREAM, false,
                                       provider, given.transport, given.wait};
    struct endpoint *endpoint;
    ridl_status status = endpoint_create(&ops, &request, sizeof **result, &endpoint);
    if (status != RIDL_OK)
        return status;
    status = settle_options((ridl_subscriber *)endpoint, given);
    if (status == RIDL_OK)
        status = endpoint_open(endpoint);
    if (status == RIDL_OK)
        *result = (ridl_subscriber *)endpoint;
    else
        ridl_close(endpoint);
    return status;
}

static struct hold *find_hold(const ridl_subscriber *subscriber, const void *message)
{
    struct hold *end = subscriber->holds + subscriber->endpoint.demand.max_holds;
    for (struct hold *hold = subscriber->holds; hold < end; hold++)
        /* Acquires the members that ridl_take set, or the end of ridl_release's use of them. */
        if (atomic_load_explicit(&hold->message, memory_order_acquire) == message)
            return hold;
    return NULL;
}

static bool is_held_from(const ridl_subscriber *subscriber, const struct source *source)
{
    for (uint32_t i = 0; i < subscriber->endpoint.demand.max_holds; i++)
        if (subscriber->holds[i].message && subscriber->holds[i].source == source)
            return true;
    return false;
}

static void let_go_of_finished(ridl_subscriber *subscriber)
{
    struct source *source, *next;
    LL_FOREACH_SAFE (subscriber->finished, source, next) {
        if (is_held_from(subscriber, source))
            continue;
        control_lock();
        link_let_go(source->link);
        control_unlock();
        LL_DELETE(subscriber->finished, source);
        free(source);
    }
}

static void finish_current(ridl_subscriber *subscriber)
{
    struct source *source = subscriber->current;
    subscriber->missed += source->reader->ops->stop(source->reader);
    subscriber->current = NULL;
    LL_PREPEND(subscriber->finished, source);
}

static ridl_status look_at_links(ridl_subscriber *subscriber)
{
    struct endpoint *endpoint = &subscriber->endpoint;
    control_lock();
    endpoint->changed = false;
    if (subscriber->current && subscriber->current->link->abandoned)
        finish_current(subscriber);
    struct link *link = endpoint->links;
    while (link && (link->adopted || !link->lanes[RIDL_ROLE_OUTPUT].reader))
        link = link->next;

    ridl_status status = RIDL_OK;
    if (!subscriber->current && link) {
        subscriber->current = malloc(sizeof *subscriber->current);
        link->adopted = subscriber->current;
        doorbell_ring(endpoint->waiter.doorbell); /* a sleep that follows has not armed this one */
        if (subscriber->current)
            *subscriber->current =
                (struct source){link, link->lanes[RIDL_ROLE_OUTPUT].reader, 0, 0};
        else
            status = fail_errno("cannot read a link");
    }
    if (subscriber->current)
        subscriber->current->gone = subscriber->current->link->gone;
    else if (status == RIDL_OK)
        status = refusal_report(&endpoint->refusal);
    subscriber->is_refused = status != RIDL_OK;
    subscriber->missed += endpoint->missed;
    endpoint->missed = 0;
    control_unlock();
    let_go_of_finished(subscriber);
    return status;
}

static ridl_status move_to_successor(ridl_subscriber *subscriber)
{
    char provider[NODE_NAME_SIZE];
    memcpy(provider, subscriber->current->link->peer_node, sizeof provider);
    finish_current(subscriber);
    ridl_status status = look_at_links(subscriber);
    if (status != RIDL_OK || subscriber->current)
        return status;
    return fail(RIDL_PEER_LOST, "the provider '%s' of %s closed or died", provider,
                subscriber->endpoint.contract->id);
}

static inline ridl_status attempt_take(void *context, unsigned spins)
{
    ridl_subscriber *subscriber = context;
    struct hold *hold = subscriber->taking;
    struct lane_sample sample;
    ridl_status status = RIDL_OK;
    if (UNLIKELY(atomic_load_explicit(&subscriber->endpoint.changed, memory_order_relaxed) ||
                 subscriber->is_refused))
        status = look_at_links(subscriber);
    while (status == RIDL_OK) {
        struct source *source = subscriber->current;
        if (UNLIKELY(!source))
            return RIDL_TIMEOUT;
        status = source->reader->ops->take(source->reader, (uint32_t)(hold - subscriber->holds),
                                           spins, &sample);
        if (status == RIDL_OK) {
            hold->source = source;
            hold->info =
                (ridl_sample_info){sample.sequence, sample.lost + subscriber->missed, sample.time};
            subscriber->missed = 0;
            atomic_store_explicit(&hold->message, (const struct message_prefix *)sample.sample + 1,
                                  memory_order_release); /* to find_hold */
            return RIDL_OK;
        }
        /* It was gone before this take, so nothing more can come. */
        if (UNLIKELY(source->gone))
            status = move_to_successor(subscriber);
    }
    return status;
}

static void arm_take(void *context)
{
    ridl_subscriber *subscriber = context;
    if (subscriber->current)
        subscriber->current->reader->ops->arm(subscriber->current->reader);
}

ridl_status ridl_take(ridl_subscriber *subscriber, int64_t timeout, const void **message)
{
    static const struct awaited next_sample = {attempt_take, arm_take};
    *message = NULL;
    if (UNLIKELY(!endpoint_is_usable((void *)subscriber, &ops)))
        return endpoint_fail_unusable((void *)subscriber, &ops);
    if (UNLIKELY(subscriber->finished))
        let_go_of_finished(subscriber);
    struct hold *hold = subscriber->taking = find_hold(subscriber, NULL);
    if (UNLIKELY(!hold))
        return fail(RIDL_LIMIT, "all %u holds are in use; release a sample, or raise max_holds",
                    subscriber->endpoint.demand.max_holds);

    ridl_status status =
        waiter_await(&subscriber->endpoint.waiter, &next_sample, subscriber, timeout);
    if (status == RIDL_OK)
        *message = atomic_load_explicit(&hold->message, memory_order_relaxed);
    if (status != RIDL_TIMEOUT)
        return status;
    if (!subscriber->current)
        return endpoint_fail_unlinked(&subscriber->endpoint);
    return fail_static(RIDL_TIMEOUT, "timed out: the provider is linked, but sent no new sample");
}

ridl_status ridl_release(ridl_subscriber *subscriber, const void *message)
{
    if (UNLIKELY(!endpoint_is_usable((void *)subscriber, &ops)))
        return endpoint_fail_unusable((void *)subscriber, &ops);
    struct hold *hold = message ? find_hold(subscriber, message) : NULL;
    if (UNLIKELY(!hold))
        return fail(RIDL_INVALID, "the message is not held by this subscriber: it is another's, or "
                                  "was already released");
    struct lane_reader *reader = hold->source->reader;
    reader->ops->release(reader, (uint32_t)(hold - subscriber->holds));
    atomic_store_explicit(&hold->message, NULL, memory_order_release); /* to find_hold */
    return RIDL_OK;
}

ridl_sample_info ridl_info(const void *handle, const void *message)
{
    const struct hold *hold =
        message && endpoint_is_usable(handle, &ops) ? find_hold(handle, message) : NULL;
    return hold ? hold->info : (ridl_sample_info){0};
}
