/* On an output stream a subscriber reads one provider to its end, and then its successor. On an
 * input stream it reads all its consumers in turn. */
#include "runtime/message/message.h"
#include "runtime/node/sources.h"
#include "transport/os/clock.h"
#include "transport/os/doorbell.h"

#include <stdlib.h>
#include <utlist.h>

/* An observer looks again after a pause, since waking it would cost the provider a system call. The
 * pause is short only in a flood, and only after a long silence is it woken. */
#define SHORT_NAP RIDL_US(200)
#define LONG_NAP RIDL_MS(2)
#define SILENCE RIDL_MS(2000)
enum {
    FLOOD_SAMPLES = 16 /* between two naps */
};

/* The taking thread fills one in and then sets `message`. Any thread may clear that. */
struct hold {
    const void *_Atomic message;
    struct source *source;
    struct lane_reader *_Atomic reader; /* count_held reads it too */
    ridl_sample_info info;
};

struct ridl_subscriber {
    struct endpoint endpoint;
    struct sources sources;
    ridl_role role;
    uint32_t max_holds;
    int64_t max_age;
    bool reads_mirror, naps;
    uint64_t napped_after; /* its last_sequence, when `quiet_since` was set */
    int64_t quiet_since;
    struct hold *holds;
    struct hold *taking;
    uint64_t last_peer, last_sequence; /* of the last sample read */
    struct handler handler;
    atomic_bool has_callback;
    atomic_bool awaits_hold; /* its callback has kept them all */
};

static ridl_status configure(struct endpoint *endpoint, const void *given)
{
    ridl_subscriber *subscriber = (ridl_subscriber *)endpoint;
    const ridl_subscriber_options *options = given;
    bool lossless = options->lossless || endpoint->provides;
    if (options->latest_only && (lossless || options->depth > 1))
        return fail(RIDL_INVALID, "the option latest_only goes with neither lossless, nor a depth, "
                                  "nor an input stream");
    if (options->observer && lossless)
        return fail(RIDL_INVALID, "an observer is neither lossless nor a provider");
    if (options->max_age < 0)
        return fail(RIDL_INVALID, "the option max_age is negative");
    /* An observer gets what depth there is. */
    struct lane_limits asked = {.depth = options->observer ? 0 : options->depth,
                                .holds = options->max_holds};
    if (option_check("depth", options->depth, LANE_MAX_DEPTH) ||
        option_check("max_holds", options->max_holds, LANE_MAX_HOLDS) ||
        transport_check_limits(endpoint->transport, asked))
        return RIDL_LIMIT;

    subscriber->role = endpoint->provides ? RIDL_ROLE_INPUT : RIDL_ROLE_OUTPUT;
    subscriber->max_holds =
        or_default(options->max_holds, options->observer ? 1 : LANE_DEFAULT_HOLDS);
    subscriber->naps = options->observer && options->wait == RIDL_WAIT_DEFAULT;
    subscriber->max_age = options->max_age;
    subscriber->sources = (struct sources){.endpoint = endpoint,
                                           .size = sizeof(struct source),
                                           .wants_newest = options->latest_only,
                                           .most = endpoint->provides ? SIZE_MAX : 1};
    endpoint->awaits = 1U << subscriber->role;
    endpoint->demands[subscriber->role] =
        (struct lane_demand){options->latest_only ? 1 : options->depth, subscriber->max_holds,
                             lossless, options->observer};
    subscriber->reads_mirror = endpoint_reads_mirror(endpoint);
    subscriber->holds = calloc(subscriber->max_holds, sizeof *subscriber->holds);
    return subscriber->holds ? RIDL_OK : fail_errno("cannot open a subscriber");
}

static void close_subscriber(struct endpoint *endpoint)
{
    ridl_subscriber *subscriber = (ridl_subscriber *)endpoint;
    sources_close(&subscriber->sources, free);
    free(subscriber->holds);
}

static int64_t count_held(const struct endpoint *endpoint, const struct lane_reader *reader)
{
    const ridl_subscriber *subscriber = (const ridl_subscriber *)endpoint;
    int64_t count = 0;
    for (uint32_t i = 0; i < subscriber->max_holds; i++)
        count += subscriber->holds[i].message && subscriber->holds[i].reader == reader;
    return count;
}

static int64_t arm_take(void *context);

static const struct endpoint_ops ops = {.name = "subscriber",
                                        .size = sizeof(ridl_subscriber),
                                        .configure = configure,
                                        .count_held = count_held,
                                        .arm = arm_take,
                                        .close = close_subscriber};

static ridl_status open_subscriber(struct endpoint_request request,
                                   const ridl_subscriber_options *options, ridl_subscriber **result)
{
    ridl_subscriber_options given = options ? *options : (ridl_subscriber_options){0};
    request.transport = given.transport;
    request.wait = given.wait;
    request.options = &given;
    if (given.observer) {
        request.kinds = ~0U;
        request.transport =
            given.transport && *given.transport ? given.transport : TRANSPORT_DEFAULT;
        request.wait = given.wait ? given.wait : RIDL_WAIT_SLEEP;
    }
    return endpoint_make(&ops, &request, result);
}

ridl_status ridl_connect_subscriber(ridl_node *node, const ridl_contract *contract,
                                    const char *provider, const ridl_subscriber_options *options,
                                    ridl_subscriber **subscriber)
{
    struct endpoint_request request = {node, contract, 1 << RIDL_OUTPUT_STREAM,
                                       .provider = provider};
    return open_subscriber(request, options, subscriber);
}

ridl_status ridl_provide_subscriber(ridl_node *node, const ridl_contract *contract,
                                    const ridl_subscriber_options *options,
                                    ridl_subscriber **subscriber)
{
    struct endpoint_request request = {node, contract, 1 << RIDL_INPUT_STREAM, .provides = true};
    return open_subscriber(request, options, subscriber);
}

static struct hold *find_hold(const ridl_subscriber *subscriber, const void *message)
{
    struct hold *end = subscriber->holds + subscriber->max_holds;
    for (struct hold *hold = subscriber->holds; hold < end; hold++)
        /* Acquires the members that take_from set, or the end of ridl_release's use of them. */
        if (atomic_load_explicit(&hold->message, memory_order_acquire) == message)
            return hold;
    return NULL;
}

static bool is_held_from(const ridl_subscriber *subscriber, const struct source *source)
{
    for (uint32_t i = 0; i < subscriber->max_holds; i++)
        if (subscriber->holds[i].message && subscriber->holds[i].source == source)
            return true;
    return false;
}

RARE static void let_go_of_finished(ridl_subscriber *subscriber)
{
    struct source *source, *next;
    DL_FOREACH_SAFE (subscriber->sources.finished, source, next) {
        if (!is_held_from(subscriber, source)) {
            sources_let_go(&subscriber->sources, source);
            free(source);
        }
    }
}

/* RIDL_OK: there may be others to read. */
RARE static ridl_status finish(ridl_subscriber *subscriber, struct source *source)
{
    char peer[NODE_NAME_SIZE];
    memcpy(peer, source->link->peer_node, sizeof peer);
    sources_finish(&subscriber->sources, source);
    let_go_of_finished(subscriber);
    ridl_status status = sources_look(&subscriber->sources);
    if (status != RIDL_OK || subscriber->sources.active || subscriber->endpoint.provides)
        return status;
    return fail(RIDL_PEER_LOST, "the provider '%s' of %s closed or died", peer,
                subscriber->endpoint.contract->id);
}

/* A link to the provider before, after a refusal: what came in between is lost, and its history
 * is old. False if the sample was already read. */
RARE static bool bridge_gap(ridl_subscriber *subscriber, struct lane_sample *sample)
{
    if (sample->sequence <= subscriber->last_sequence)
        return false;
    sample->lost = sample->sequence - subscriber->last_sequence - 1;
    subscriber->sources.missed = 0;
    return true;
}

static inline void note_input(struct endpoint *provider, const void *message,
                              const ridl_sample_info *info)
{
    flow_add(&provider->flow, message_prefix(message)->size);
    if (UNLIKELY(mirror_is_on(&provider->mirror)))
        mirror_show(&provider->mirror, &(struct reflection){RIDL_EVENT_SAMPLE, info->sender,
                                                            message, .time = info->publish_time});
}

static inline bool take_from(ridl_subscriber *subscriber, struct source *source, unsigned spins)
{
    struct hold *hold = subscriber->taking;
    uint32_t index = (uint32_t)(hold - subscriber->holds);
    struct lane_sample sample;
    for (;;) {
        if (source_take(source, subscriber->role, index, spins, &sample) != RIDL_OK)
            return false;
        uint64_t peer = source->link->peer_id;
        bool is_relinked =
            !source->was_read && peer == subscriber->last_peer && !subscriber->endpoint.provides;
        if (!is_relinked || bridge_gap(subscriber, &sample)) {
            source->was_read = true;
            subscriber->last_peer = peer;
            subscriber->last_sequence = sample.sequence;
            if (!subscriber->max_age || clock_now() - sample.time <= subscriber->max_age)
                break;
            subscriber->sources.missed += sample.lost + 1;
        }
        source_release(source, subscriber->role, index);
    }
    rhythm_note(&subscriber->endpoint.waiter.rhythm, sample.time);
    hold->source = source;
    atomic_store_explicit(&hold->reader, source->readers[subscriber->role], memory_order_relaxed);
    hold->info = (ridl_sample_info){.sequence = sample.sequence,
                                    .lost = sample.lost + subscriber->sources.missed,
                                    .publish_time = sample.time,
                                    .sender = source->link->peer_node};
    subscriber->sources.missed = 0;
    const void *message = (const struct message_prefix *)sample.sample + 1;
    if (subscriber->endpoint.provides)
        note_input(&subscriber->endpoint, message, &hold->info);
    else if (UNLIKELY(subscriber->reads_mirror))
        mirror_correct_info(message, &hold->info);
    gauge_note(&source->link->gauge, &sample, hold->info.lost);
    atomic_store_explicit(&hold->message, message, memory_order_release); /* to find_hold */
    return true;
}

static inline ridl_status attempt_take(void *context, unsigned spins)
{
    ridl_subscriber *subscriber = context;
    struct sources *sources = &subscriber->sources;
    ridl_status status = sources_refresh(sources);
    for (size_t tried = 0; status == RIDL_OK && tried < sources->count; tried++) {
        struct source *source = sources->active;
        sources->active = source->next;
        if (take_from(subscriber, source, sources->count == 1 ? spins : 0))
            return RIDL_OK;
        if (UNLIKELY(source->gone)) {
            status = finish(subscriber, source);
            tried = SIZE_MAX; /* all of them again */
        }
    }
    return status == RIDL_OK ? RIDL_TIMEOUT : status;
}

/* RIDL_FOREVER: it is to be woken instead. */
static int64_t end_of_nap(ridl_subscriber *subscriber)
{
    int64_t now = clock_now();
    uint64_t arrived = subscriber->last_sequence - subscriber->napped_after;
    if (arrived || !subscriber->quiet_since) {
        subscriber->napped_after = subscriber->last_sequence;
        subscriber->quiet_since = now;
    }
    if (now - subscriber->quiet_since >= SILENCE)
        return RIDL_FOREVER;
    return now + (arrived >= FLOOD_SAMPLES ? SHORT_NAP : LONG_NAP);
}

static int64_t arm_take(void *context)
{
    ridl_subscriber *subscriber = context;
    int64_t due = subscriber->naps ? end_of_nap(subscriber) : RIDL_FOREVER;
    if (due == RIDL_FOREVER)
        sources_arm(&subscriber->sources);
    return due;
}

/* RIDL_TIMEOUT has no sentence. */
static inline ridl_status take(ridl_subscriber *subscriber, int64_t timeout)
{
    static const struct awaited next_sample = {attempt_take, arm_take, NULL};
    if (UNLIKELY(subscriber->sources.finished))
        let_go_of_finished(subscriber);
    subscriber->taking = find_hold(subscriber, NULL);
    if (UNLIKELY(!subscriber->taking))
        return fail(RIDL_LIMIT,
                    "all %u holds of %s are in use; release a sample, or raise max_holds",
                    subscriber->max_holds, subscriber->endpoint.contract->id);
    return waiter_await(&subscriber->endpoint.waiter, &next_sample, subscriber, timeout);
}

HOT ridl_status ridl_take(ridl_subscriber *subscriber, int64_t timeout, const void **message)
{
    if (!message)
        return fail_no_place("message");
    *message = NULL;
    if (UNLIKELY(!endpoint_is_usable((void *)subscriber, &ops)))
        return endpoint_fail_unusable((void *)subscriber, &ops);
    ridl_status status = take(subscriber, timeout);
    if (UNLIKELY(status != RIDL_OK && subscriber->sources.must_look))
        sources_pace_refusal(&subscriber->sources, timeout);
    endpoint_was_used(&subscriber->endpoint);
    if (status == RIDL_OK)
        *message = atomic_load_explicit(&subscriber->taking->message, memory_order_relaxed);
    if (status != RIDL_TIMEOUT)
        return status;
    if (!subscriber->sources.active)
        return endpoint_fail_unlinked(&subscriber->endpoint, RIDL_TIMEOUT);
    return fail_static(RIDL_TIMEOUT,
                       subscriber->endpoint.provides
                           ? "timed out: a consumer is linked, but sent no new sample"
                           : "timed out: the provider is linked, but sent no new sample");
}

static void release(ridl_subscriber *subscriber, struct hold *hold)
{
    struct lane_reader *reader = atomic_load_explicit(&hold->reader, memory_order_relaxed);
    reader->ops->release(reader, (uint32_t)(hold - subscriber->holds));
    atomic_store_explicit(&hold->message, NULL, memory_order_release); /* to find_hold */
}

HOT ridl_status ridl_release(ridl_subscriber *subscriber, const void *message)
{
    if (UNLIKELY(!endpoint_is_usable((void *)subscriber, &ops)))
        return endpoint_fail_unusable((void *)subscriber, &ops);
    struct hold *hold = message ? find_hold(subscriber, message) : NULL;
    if (UNLIKELY(!hold))
        return fail(RIDL_INVALID, "the message is not held by this subscriber: it is another's, or "
                                  "was already released");
    release(subscriber, hold);
    if (UNLIKELY(atomic_load_explicit(&subscriber->has_callback, memory_order_relaxed))) {
        atomic_thread_fence(memory_order_seq_cst); /* with the one in has_free_hold */
        if (atomic_exchange(&subscriber->awaits_hold, false))
            doorbell_ring(subscriber->endpoint.waiter.doorbell);
    }
    return RIDL_OK;
}

ridl_sample_info ridl_info(const void *subscriber, const void *message)
{
    const struct hold *hold =
        message && endpoint_is_usable(subscriber, &ops) ? find_hold(subscriber, message) : NULL;
    return hold ? hold->info : (ridl_sample_info){.sender = ""};
}

ridl_status ridl_observed(const void *handle, const void *message, ridl_observation *observation)
{
    const ridl_subscriber *subscriber = handle;
    if (!observation)
        return fail_no_place("observation");
    if (!endpoint_is_usable(handle, &ops))
        return endpoint_fail_unusable(handle, &ops);
    if (!message || !find_hold(subscriber, message))
        return fail(RIDL_INVALID, "the message is not held by this subscriber");
    const ridl_contract *contract = subscriber->endpoint.contract;
    *observation = subscriber->reads_mirror ? mirror_read(contract, message)
                                            : (ridl_observation){RIDL_EVENT_SAMPLE,
                                                                 subscriber->role,
                                                                 contract->types[subscriber->role],
                                                                 message_prefix(message)->size,
                                                                 .client = "",
                                                                 .reason = ""};
    return RIDL_OK;
}

/* If there is none, the release that makes one rings the doorbell. */
static bool has_free_hold(ridl_subscriber *subscriber)
{
    if (find_hold(subscriber, NULL))
        return true;
    subscriber->awaits_hold = true;
    atomic_thread_fence(memory_order_seq_cst); /* with the one in ridl_release */
    return find_hold(subscriber, NULL);
}

static ridl_status run_callback(struct handler *handler)
{
    ridl_subscriber *subscriber = (ridl_subscriber *)handler->endpoint;
    ridl_status status = has_free_hold(subscriber) ? take(subscriber, 0) : RIDL_TIMEOUT;
    if (status != RIDL_OK)
        return status == RIDL_PEER_LOST ? RIDL_OK : status; /* that is ridl_on_peer's to tell */
    struct hold *hold = subscriber->taking;
    const void *message = atomic_load_explicit(&hold->message, memory_order_relaxed);
    handler->keeps = false;
    ((ridl_sample_relay *)handler->relay)(handler->callback, message, &hold->info, handler->user);
    if (!handler->keeps && atomic_load_explicit(&hold->message, memory_order_relaxed) == message)
        release(subscriber, hold);
    return RIDL_OK;
}

static int64_t arm_callback(struct handler *handler)
{
    return arm_take(handler->endpoint);
}

ridl_status ridl_relay_samples(ridl_subscriber *subscriber, ridl_sample_relay *relay,
                               ridl_function *callback, void *user)
{
    static const struct handler_ops handler_ops = {run_callback, arm_callback};
    if (!endpoint_is_usable((void *)subscriber, &ops))
        return endpoint_fail_unusable((void *)subscriber, &ops);
    subscriber->has_callback = callback != NULL;
    subscriber->handler.relay = (ridl_function *)relay;
    return handler_set(&subscriber->handler, &handler_ops, &subscriber->endpoint, callback, user);
}

static void relay_untyped(ridl_function *callback, const void *message,
                          const ridl_sample_info *info, void *user)
{
    ((ridl_sample_callback *)callback)(message, info, user);
}

ridl_status ridl_on_sample(ridl_subscriber *subscriber, ridl_sample_callback *callback, void *user)
{
    return ridl_relay_samples(subscriber, relay_untyped, (ridl_function *)callback, user);
}
