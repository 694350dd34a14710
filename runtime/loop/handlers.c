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

/* The endpoint's doorbell is in the set while any of its handlers needs it. */
static ridl_status update_set(const struct loop *loop, struct endpoint *endpoint)
{
    bool is_needed = false, wants_peers = false;
    for (const struct handler *handler = loop->handlers; handler; handler = handler->next) {
        is_needed |= handler->endpoint == endpoint && handler->ops->arm;
        wants_peers |= handler == &endpoint->peer_handler;
    }
    endpoint->peers_are_watched = wants_peers;
    if (endpoint->is_in_loop !=
        is_needed) /* after ridl_on_peer, another thread may be reading it */
        endpoint->is_in_loop = is_needed;
    if (is_needed)
        return watch(loop, endpoint->waiter.doorbell);
    epoll_ctl(loop->waiter.doorbell, EPOLL_CTL_DEL, endpoint->waiter.doorbell, NULL);
    return RIDL_OK;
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
    endpoint->had_handler = true;
    status = update_set(loop, endpoint);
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
    update_set(loop, endpoint);
    bool is_running = loop->running && loop->running->endpoint == endpoint;
    if (is_running)
        loop->closed_endpoint = endpoint;
    return is_running;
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
            timer_free(handler);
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
    struct handler *running = endpoint->is_in_loop ? endpoint->node->loop->running : NULL;
    if (!running || running->endpoint != endpoint)
        return fail(RIDL_INVALID, "ridl_keep is for use in this endpoint's own callback");
    running->keeps = true;
    return RIDL_OK;
}
