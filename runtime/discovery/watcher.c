/* A watcher keeps the providers that the broker has told it of, and reports those whose presence
 * differs from what the user last heard. So it needs no queue, however long the user is away. */
#include "runtime/node/endpoint.h"
#include "transport/os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* A new broker knows nobody at first, so a provider that its listing lacks is given time. */
#define TIME_TO_REGISTER_AGAIN RIDL_MS(2000)

struct sighting {
    ridl_provider provider;
    uint64_t id;
    bool is_reported;  /* as present */
    bool was_missed;   /* it has gone, and is yet to be reported as present */
    bool is_confirmed; /* since the last listing began */
    struct sighting *prev, *next;
};

/* All but `handler` is under the control lock. */
struct ridl_watcher {
    struct endpoint endpoint;
    char prefix[CONTRACT_ID_SIZE];
    struct sighting *sightings; /* oldest first, so a provider goes before its successor comes */
    bool greets, broker_is_new;
    int64_t listings_are_whole; /* from this time on */
    struct handler handler;
};

static void forget(ridl_watcher *watcher, struct sighting *sighting)
{
    DL_DELETE(watcher->sightings, sighting);
    free(sighting);
}

static void set_absent(ridl_watcher *watcher, struct sighting *sighting)
{
    sighting->provider.present = false;
    if (sighting->is_reported)
        return;
    /* A recorder must hear of a provider that it missed altogether; once for each name will do. */
    const struct sighting *other;
    bool is_news = watcher->greets;
    DL_FOREACH (watcher->sightings, other)
        is_news &= !other->was_missed || other == sighting ||
                   strcmp(other->provider.channel, sighting->provider.channel) != 0;
    sighting->was_missed = is_news;
    if (!is_news)
        forget(watcher, sighting);
}

static bool has_same_name(const struct sighting *sighting, const struct broker_message *message)
{
    return strcmp(sighting->provider.channel, message->channel) == 0;
}

static void set_present(ridl_watcher *watcher, const struct broker_message *message)
{
    struct sighting *sighting, *next;
    DL_FOREACH_SAFE (watcher->sightings, sighting, next) {
        if (sighting->id == message->peer) {
            sighting->provider.present = sighting->is_confirmed = true;
            return;
        }
        if (has_same_name(sighting, message)) /* it died while there was no broker to see it */
            set_absent(watcher, sighting);
    }
    sighting = malloc(sizeof *sighting);
    if (!sighting) {
        refusal_set(&watcher->endpoint.refusal, RIDL_SYSTEM, "there is no memory for a provider");
        return;
    }
    const struct terms *terms = &message->terms;
    *sighting = (struct sighting){.provider = {.kind = terms->kind,
                                               .major_version = terms->major_version,
                                               .minor_version = terms->minor_version,
                                               .history = terms->history,
                                               .present = true},
                                  .id = message->peer,
                                  .is_confirmed = true};
    memcpy(sighting->provider.node, message->node, sizeof message->node);
    memcpy(sighting->provider.contract, terms->contract, sizeof terms->contract);
    memcpy(sighting->provider.channel, message->channel, sizeof message->channel);
    DL_APPEND(watcher->sightings, sighting);
}

static void drop_unconfirmed(struct control_timer *timer)
{
    ridl_watcher *watcher = CONTAINER_OF(timer, ridl_watcher, endpoint.retry);
    struct sighting *sighting, *next;
    DL_FOREACH_SAFE (watcher->sightings, sighting, next)
        if (!sighting->is_confirmed)
            set_absent(watcher, sighting);
    endpoint_changed(&watcher->endpoint);
}

static void end_listing(ridl_watcher *watcher)
{
    struct endpoint *endpoint = &watcher->endpoint;
    int64_t now = clock_now();
    if (watcher->broker_is_new)
        watcher->listings_are_whole = now + TIME_TO_REGISTER_AGAIN;
    watcher->broker_is_new = false;
    if (now < watcher->listings_are_whole)
        control_schedule(&endpoint->retry, watcher->listings_are_whole - now);
    else
        drop_unconfirmed(&endpoint->retry);
    endpoint->stage = STAGE_OPEN;
}

static void hear(struct endpoint *endpoint, const struct broker_message *message,
                 struct packet_fds *fds)
{
    (void)fds;
    ridl_watcher *watcher = (ridl_watcher *)endpoint;
    struct sighting *sighting, *next;
    if (message->verb == VERB_LISTING) {
        control_cancel(&endpoint->retry);
        DL_FOREACH (watcher->sightings, sighting)
            sighting->is_confirmed = false;
    } else if (message->verb == VERB_LISTED) {
        end_listing(watcher);
    } else if (message->verb == VERB_PRESENT) {
        set_present(watcher, message);
    } else if (message->verb == VERB_ABSENT) {
        DL_FOREACH_SAFE (watcher->sightings, sighting, next)
            if (sighting->id == message->peer)
                set_absent(watcher, sighting);
    } else if (message->verb == VERB_REFUSED) {
        refusal_set(&endpoint->refusal, message->status, message->text);
    }
    endpoint_changed(endpoint);
}

static ridl_status announce(struct endpoint *endpoint)
{
    ridl_watcher *watcher = (ridl_watcher *)endpoint;
    watcher->broker_is_new = watcher->sightings;
    struct broker_message message = {
        .verb = VERB_WATCH, .endpoint = endpoint->id, .peer = watcher->greets};
    memcpy(message.text, watcher->prefix, CONTRACT_ID_SIZE);
    return session_send(endpoint->node, &message, NULL);
}

struct interest {
    const char *prefix;
    bool greets;
};

static ridl_status configure(struct endpoint *endpoint, const void *given)
{
    ridl_watcher *watcher = (ridl_watcher *)endpoint;
    const struct interest *interest = given;
    const char *prefix = interest->prefix ? interest->prefix : "";
    watcher->greets = interest->greets;
    size_t length = strlen(prefix);
    length -= length > 0 && prefix[length - 1] == '*';
    length -= length > 0 && prefix[length - 1] == '/';
    if (length >= sizeof watcher->prefix)
        return fail(RIDL_INVALID, "the prefix is longer than any contract's id");
    memcpy(watcher->prefix, prefix, length);
    endpoint->retry.fire = drop_unconfirmed;
    return length ? check_name("prefix", watcher->prefix, sizeof watcher->prefix) : RIDL_OK;
}

static void close_watcher(struct endpoint *endpoint)
{
    ridl_watcher *watcher = (ridl_watcher *)endpoint;
    while (watcher->sightings)
        forget(watcher, watcher->sightings);
}

static const struct endpoint_ops ops = {.name = "watcher",
                                        .size = sizeof(ridl_watcher),
                                        .configure = configure,
                                        .close = close_watcher,
                                        .announce = announce,
                                        .hear = hear};

static ridl_status watch(ridl_node *node, struct interest interest, ridl_watcher **watcher)
{
    struct endpoint_request request = {node, .wait = RIDL_WAIT_SLEEP, .options = &interest};
    return endpoint_make(&ops, &request, watcher);
}

ridl_status ridl_watch_providers(ridl_node *node, const char *prefix, ridl_watcher **watcher)
{
    return watch(node, (struct interest){prefix, false}, watcher);
}

ridl_status ridl_watch_providers_first(ridl_node *node, const char *prefix, ridl_watcher **watcher)
{
    return watch(node, (struct interest){prefix, true}, watcher);
}

ridl_status ridl_greet_provider(ridl_watcher *watcher, const ridl_provider *provider)
{
    if (!endpoint_is_usable((void *)watcher, &ops))
        return endpoint_fail_unusable((void *)watcher, &ops);
    if (!provider)
        return fail(RIDL_INVALID, "the provider to greet is NULL");
    struct broker_message message = {.verb = VERB_GREET, .endpoint = watcher->endpoint.id};
    memcpy(message.terms.contract, provider->contract, sizeof provider->contract - 1);
    memcpy(message.node, provider->node, sizeof provider->node - 1);
    control_lock();
    ridl_status status = session_send(watcher->endpoint.node, &message, NULL);
    control_unlock();
    return status;
}

struct seeking {
    ridl_watcher *watcher;
    ridl_provider *provider;
};

static ridl_status attempt_next(void *context, unsigned spins)
{
    (void)spins;
    const struct seeking *seeking = context;
    ridl_watcher *watcher = seeking->watcher;
    if (!watcher->endpoint.changed)
        return RIDL_TIMEOUT;
    control_lock();
    struct sighting *sighting = watcher->sightings;
    while (sighting && !sighting->was_missed && sighting->provider.present == sighting->is_reported)
        sighting = sighting->next;
    ridl_status status = refusal_report(&watcher->endpoint.refusal);
    if (status == RIDL_OK && sighting) {
        *seeking->provider = sighting->provider;
        sighting->is_reported = seeking->provider->present |= sighting->was_missed;
        sighting->was_missed = false;
        if (!sighting->is_reported)
            forget(watcher, sighting);
    } else if (status == RIDL_OK) {
        watcher->endpoint.changed = false;
        status = RIDL_TIMEOUT;
    }
    control_unlock();
    return status;
}

/* The control thread rings at every change. */
static int64_t arm_next(void *context)
{
    (void)context;
    return RIDL_FOREVER;
}

ridl_status ridl_next_provider(ridl_watcher *watcher, int64_t timeout, ridl_provider *provider)
{
    static const struct awaited change = {attempt_next, arm_next, NULL};
    if (!endpoint_is_usable((void *)watcher, &ops))
        return endpoint_fail_unusable((void *)watcher, &ops);
    if (!provider)
        return fail_no_place("provider");
    struct seeking seeking = {watcher, provider};
    ridl_status status = waiter_await(&watcher->endpoint.waiter, &change, &seeking, timeout);
    endpoint_was_used(&watcher->endpoint);
    return status == RIDL_TIMEOUT ? fail_static(status, "timed out: no provider came or went")
                                  : status;
}

static ridl_status run_callback(struct handler *handler)
{
    ridl_provider provider;
    ridl_status status =
        attempt_next(&(struct seeking){(ridl_watcher *)handler->endpoint, &provider}, 0);
    if (status == RIDL_OK)
        ((ridl_provider_callback *)handler->callback)(&provider, handler->user);
    return status;
}

static int64_t arm_callback(struct handler *handler)
{
    return arm_next(handler);
}

ridl_status ridl_on_provider(ridl_watcher *watcher, ridl_provider_callback *callback, void *user)
{
    static const struct handler_ops handler_ops = {run_callback, arm_callback};
    if (!endpoint_is_usable((void *)watcher, &ops))
        return endpoint_fail_unusable((void *)watcher, &ops);
    return handler_set(&watcher->handler, &handler_ops, &watcher->endpoint,
                       (ridl_function *)callback, user);
}

static int by_contract_and_node(const void *left, const void *right)
{
    const ridl_provider *a = left, *b = right;
    int order = strcmp(a->contract, b->contract);
    return order ? order : strcmp(a->node, b->node);
}

ridl_status ridl_list_providers(ridl_node *node, const char *prefix, ridl_provider **providers,
                                size_t *count)
{
    if (!providers || !count)
        return fail_no_place("list");
    *providers = NULL;
    *count = 0;
    ridl_watcher *watcher;
    ridl_status status = ridl_watch_providers(node, prefix, &watcher);
    if (status != RIDL_OK)
        return status;
    control_lock();
    const struct sighting *sighting;
    size_t total;
    DL_COUNT(watcher->sightings, sighting, total);
    ridl_provider *list = calloc(total + 1, sizeof *list);
    for (sighting = watcher->sightings; list && sighting; sighting = sighting->next)
        list[(*count)++] = sighting->provider;
    control_unlock();
    ridl_close(watcher);
    if (!list)
        return fail(RIDL_SYSTEM, "there is no memory for a list of %zu providers", total);
    qsort(list, *count, sizeof *list, by_contract_and_node);
    *providers = list;
    return RIDL_OK;
}
