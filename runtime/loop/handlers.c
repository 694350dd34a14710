/* The loop's life, and what is in it. */
#include "runtime/loop/loop.h"

#include "transport/os/doorbell.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <utlist.h>

static ridl_status watch(const struct loop *loop, int fd)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    if (fd < 0 ||
        (epoll_ctl(loop->waiter.doorbell, EPOLL_CTL_ADD, fd, &event) != 0 && errno != EEXIST))
        return fail_errno("cannot add to the node's loop");
    return RIDL_OK;
}

static struct window first_window(struct waiter *waiter, int64_t now)
{
    struct window first = {0};
    const struct handler *handler;
    DL_FOREACH (((struct loop *)waiter)->handlers, handler) {
        if (!handler->endpoint || !handler->ops->arm)
            continue;
        struct window window = rhythm_forecast(&handler->endpoint->waiter.rhythm);
        if (window.end > now && (!first.end || window.start < first.start))
            first = window;
    }
    return first;
}

static void loop_free(struct loop *loop)
{
    waiter_close(&loop->waiter);
    fd_close(&loop->alarm);
    free(loop);
}

ridl_status loop_of(ridl_node *node, struct loop **result)
{
    ridl_status status = node_check(node);
    if (status != RIDL_OK || (*result = node->loop))
        return status;
    struct loop *loop = malloc(sizeof *loop);
    if (!loop)
        return fail_errno("cannot make the node's loop");
    *loop = (struct loop){.node = node, .alarm_time = RIDL_FOREVER};
    fd_begin();
    loop->alarm = fd_record(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    waiter_init(&loop->waiter, node->wait, fd_end(epoll_create1(EPOLL_CLOEXEC)));
    loop->waiter.first_window = first_window;
    status = loop->waiter.doorbell >= 0 ? watch(loop, loop->alarm)
                                        : fail_errno("cannot make the node's loop");
    if (status == RIDL_OK)
        status = watch(loop, node->doorbell);
    if (status == RIDL_OK)
        *result = node->loop = loop;
    else
        loop_free(loop);
    return status;
}

void loop_wake(ridl_node *node)
{
    doorbell_ring(node->doorbell);
}

void loop_rearm(ridl_node *node)
{
    if (node->loop->is_parked)
        loop_wake(node);
    node->loop->is_parked = false;
}

void loop_add(struct loop *loop, struct handler *handler)
{
    /* It waits for the next pass, or callbacks that add others could keep this one from ending. */
    if (loop->is_spinning)
        DL_PREPEND(loop->handlers, handler);
    else
        DL_APPEND(loop->handlers, handler);
    loop_rearm(loop->node);
}

void loop_remove(struct loop *loop, struct handler *handler)
{
    if (loop->next_to_run == handler)
        loop->next_to_run = handler->next;
    DL_DELETE(loop->handlers, handler);
    handler->callback = NULL;
}

static bool is_running(const struct loop *loop, const struct endpoint *endpoint)
{
    return loop->running && loop->running->endpoint == endpoint;
}

ridl_status loop_review(const struct loop *loop, struct endpoint *endpoint)
{
    bool is_needed = false, wants_peers = false;
    for (const struct handler *handler = loop->handlers; handler; handler = handler->next) {
        is_needed |= handler->endpoint == endpoint && handler->ops->arm;
        wants_peers |= handler == &endpoint->peer_handler;
    }
    endpoint->peers_are_watched = wants_peers;
    endpoint->had_handler = is_needed || wants_peers || is_running(loop, endpoint);
    if (is_needed == endpoint->is_in_loop)
        return RIDL_OK; /* unwritten, since a peer callback's endpoint may be another thread's */
    ridl_status status = is_needed ? watch(loop, endpoint->waiter.doorbell) : RIDL_OK;
    if (!is_needed)
        epoll_ctl(loop->waiter.doorbell, EPOLL_CTL_DEL, endpoint->waiter.doorbell, NULL);
    endpoint->is_in_loop = is_needed && status == RIDL_OK;
    return status;
}

ridl_status handler_set(struct handler *handler, const struct handler_ops *ops,
                        struct endpoint *endpoint, ridl_function *callback, void *user)
{
    struct loop *loop;
    ridl_status status = loop_of(endpoint->node, &loop);
    if (status != RIDL_OK)
        return status;
    if (handler->callback && !callback)
        loop_remove(loop, handler);
    else if (!handler->callback && callback)
        loop_add(loop, handler);
    handler->ops = ops;
    handler->endpoint = endpoint;
    handler->callback = callback;
    handler->user = user;
    status = loop_review(loop, endpoint);
    if (status != RIDL_OK && callback)
        loop_remove(loop, handler);
    return status;
}

bool loop_forget_endpoint(struct endpoint *endpoint)
{
    if (!endpoint->had_handler)
        return false;
    struct loop *loop = endpoint->node->loop;
    struct handler *handler, *next;
    DL_FOREACH_SAFE (loop->handlers, handler, next)
        if (handler->endpoint == endpoint)
            loop_remove(loop, handler);
    loop_review(loop, endpoint);
    if (!is_running(loop, endpoint))
        return false;
    loop->closed_endpoint = endpoint;
    return true;
}

bool loop_close(ridl_node *node)
{
    struct loop *loop = node->loop;
    if (!loop)
        return false;
    if (loop->is_spinning)
        return loop->node_closed = true;
    while (loop->handlers) {
        struct handler *handler = loop->handlers;
        loop_remove(loop, handler);
        if (!handler->endpoint)
            free(handler); /* a timer, which begins with it */
    }
    for (struct endpoint *endpoint = node->endpoints; endpoint; endpoint = endpoint->next)
        endpoint->had_handler = false;
    loop_free(loop);
    node->loop = NULL;
    return false;
}

ridl_status ridl_keep(void *handle)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return endpoint_fail_unusable(handle, NULL);
    struct handler *running = endpoint->had_handler ? endpoint->node->loop->running : NULL;
    if (!running || running->endpoint != endpoint || running == &endpoint->peer_handler)
        return fail(RIDL_INVALID, "ridl_keep is for use in this endpoint's own callback");
    running->keeps = true;
    return RIDL_OK;
}
