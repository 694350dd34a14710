/* What an endpoint tells its user of its peers. */
#include "runtime/node/link.h"
#include "transport/os/clock.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum {
    MOST_EVENTS = 1024
};

struct peer_news {
    ridl_peer_event event;
    struct peer_news *prev, *next;
};

static ridl_peer_event take_oldest(struct endpoint *endpoint)
{
    struct peer_news *oldest = endpoint->news;
    ridl_peer_event event = oldest->event;
    DL_DELETE(endpoint->news, oldest);
    endpoint->news_count--;
    free(oldest);
    return event;
}

void peers_change(const struct link *link, bool matched)
{
    struct endpoint *endpoint = link->endpoint;
    if (!link->is_observer)
        endpoint->readers += matched ? 1 : SIZE_MAX;
    size_t count = matched ? ++endpoint->peers : --endpoint->peers;
    struct peer_news *news = calloc(1, sizeof *news);
    if (!news) {
        endpoint->news_missed++;
        return;
    }
    if (endpoint->news_count == MOST_EVENTS) {
        take_oldest(endpoint);
        endpoint->news_missed++;
    }
    news->event =
        (ridl_peer_event){.matched = matched, .observer = link->is_observer, .count = count};
    memcpy(news->event.node, link->peer_node, sizeof news->event.node);
    DL_APPEND(endpoint->news, news);
    endpoint->news_count++;
    if (endpoint->peers_are_watched)
        loop_wake(endpoint->node);
}

void peers_forget(struct endpoint *endpoint)
{
    while (endpoint->news)
        take_oldest(endpoint);
}

ridl_status ridl_next_peer_event(void *handle, ridl_peer_event *event)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return endpoint_fail_unusable(handle, NULL);
    if (!event)
        return fail_no_place("event");
    ridl_status status = RIDL_TIMEOUT;
    if (endpoint->news_count) {
        control_lock();
        if (endpoint->news) {
            *event = take_oldest(endpoint);
            event->missed = endpoint->news_missed;
            endpoint->news_missed = 0;
            status = RIDL_OK;
        }
        control_unlock();
    }
    return status == RIDL_OK ? RIDL_OK : fail_static(status, "no peer has come or gone");
}

static ridl_status run_callback(struct handler *handler)
{
    ridl_peer_event event;
    ridl_status status = ridl_next_peer_event(handler->endpoint, &event);
    if (status == RIDL_OK)
        ((ridl_peer_callback *)handler->callback)(&event, handler->user);
    return status;
}

ridl_status ridl_on_peer(void *handle, ridl_peer_callback *callback, void *user)
{
    static const struct handler_ops ops = {run_callback, NULL};
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return endpoint_fail_unusable(handle, NULL);
    return handler_set(&endpoint->peer_handler, &ops, endpoint, (ridl_function *)callback, user);
}

size_t ridl_peer_count(const void *handle)
{
    const struct endpoint *endpoint = endpoint_if_usable(handle);
    return endpoint ? endpoint->peers : 0;
}

size_t ridl_reader_count(const void *handle)
{
    const struct endpoint *endpoint = endpoint_if_usable(handle);
    return endpoint ? endpoint->readers : 0;
}

ridl_status ridl_wait_for_peers(void *handle, size_t count, int64_t timeout)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint || !endpoint->contract)
        return endpoint_fail_unusable(handle, NULL);
    int64_t deadline = deadline_after(timeout);
    control_lock();
    while (endpoint->peers < count && endpoint->refusal.status == RIDL_OK && control_wait(deadline))
        continue;
    size_t peers = endpoint->peers;
    ridl_status status = peers >= count ? RIDL_OK : refusal_report(&endpoint->refusal);
    control_unlock();
    if (peers >= count || status != RIDL_OK)
        return status;
    if (peers == 0)
        return endpoint_fail_unlinked(endpoint, RIDL_TIMEOUT);
    return fail(RIDL_TIMEOUT, "timed out: %s has %zu of the %zu peers awaited",
                endpoint->contract->id, peers, count);
}
