#include "runtime/loop/loop.h"

#include "transport/os/clock.h"
#include "transport/os/cpu.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

/* So that one call returns to a user's own loop however much there is to do. */
enum {
    PASSES_AT_ONCE = 64,
    EVENTS_AT_ONCE = 64
};

static ridl_status run_handler(struct loop *loop, struct handler *handler)
{
    loop->running = handler;
    ridl_status status = handler->ops->run(handler);
    /* A timer that closed itself has cleared this. */
    if (loop->running) {
        bool is_old_news = status != RIDL_OK && status == handler->last_failure;
        handler->last_failure = status;
        status = is_old_news ? RIDL_TIMEOUT : status;
    }
    bool was_removed = loop->running && !handler->callback;
    loop->running = NULL;
    if (UNLIKELY(was_removed))
        loop_review(loop, handler->endpoint);
    if (UNLIKELY(loop->closed_endpoint)) {
        struct endpoint *endpoint = loop->closed_endpoint;
        loop->closed_endpoint = NULL;
        ridl_close(endpoint);
    }
    return status;
}

/* One item of each handler. A pass that is cut short goes on where it was, to stay fair. */
static ridl_status run_pass(struct loop *loop)
{
    ridl_status result = RIDL_TIMEOUT;
    for (bool is_whole = false;;) {
        atomic_bool *stop = &loop->node->stop_asked;
        if (UNLIKELY(loop->node_closed || (atomic_load_explicit(stop, memory_order_relaxed) &&
                                           atomic_exchange(stop, false))))
            return fail_static(RIDL_STOPPED, "the loop was stopped");
        if (!loop->next_to_run) {
            if (is_whole || !loop->handlers)
                return result;
            loop->next_to_run = loop->handlers;
            is_whole = true;
        }
        struct handler *handler = loop->next_to_run;
        loop->next_to_run = handler->next;
        ridl_status status = run_handler(loop, handler);
        if (status == RIDL_OK)
            result = RIDL_OK;
        else if (status != RIDL_TIMEOUT)
            return status;
    }
}

static ridl_status attempt(void *context, unsigned spins)
{
    ridl_status status;
    while ((status = run_pass(context)) == RIDL_TIMEOUT && spins-- > 0)
        cpu_relax();
    return status;
}

static void clear(void *context)
{
    const struct loop *loop = context;
    struct epoll_event events[EVENTS_AT_ONCE];
    while (epoll_wait(loop->waiter.doorbell, events, EVENTS_AT_ONCE, 0) == EVENTS_AT_ONCE)
        continue;
}

static int64_t arm(void *context)
{
    struct loop *loop = context;
    int64_t first = RIDL_FOREVER;
    for (struct handler *handler = loop->handlers; handler; handler = handler->next) {
        int64_t due = handler->ops->arm ? handler->ops->arm(handler) : RIDL_FOREVER;
        first = due < first ? due : first;
    }
    /* The alarm has no slack, unlike a sleep's timeout, and also wakes a user's own loop. */
    if (first != loop->alarm_time) {
        struct itimerspec when = {.it_value = to_timespec(first == RIDL_FOREVER ? 0 : first)};
        timerfd_settime(loop->alarm, TFD_TIMER_ABSTIME, &when, NULL);
        loop->alarm_time = first;
    }
    return RIDL_FOREVER;
}

static const struct awaited work = {attempt, arm, clear};

/* Leaves the descriptor readable if there is more to do, and armed if there is not. */
static ridl_status park(struct loop *loop, ridl_status status)
{
    ridl_status last = RIDL_OK;
    if (status == RIDL_OK || status == RIDL_TIMEOUT) {
        clear(loop);
        arm(loop);
        last = run_pass(loop);
        status = last == RIDL_TIMEOUT ? status : last;
    }
    loop->is_parked = true;
    if (last != RIDL_TIMEOUT)
        loop_rearm(loop->node);
    return status;
}

static ridl_status enter(ridl_node *node, struct loop **loop)
{
    ridl_status status = loop_of(node, loop);
    if (status != RIDL_OK)
        return status;
    if ((*loop)->is_spinning)
        return fail(RIDL_INVALID, "the node's loop is already running");
    (*loop)->is_spinning = true;
    (*loop)->is_parked = false;
    return RIDL_OK;
}

static ridl_status leave(struct loop *loop, ridl_status status)
{
    if (loop->is_polled)
        status = park(loop, status);
    loop->is_spinning = false;
    if (loop->node_closed)
        ridl_node_close(loop->node);
    return status == RIDL_TIMEOUT ? fail_static(status, "timed out: no callback was due") : status;
}

ridl_status ridl_spin(ridl_node *node)
{
    struct loop *loop;
    ridl_status status = enter(node, &loop);
    if (status != RIDL_OK)
        return status;
    while (status == RIDL_OK)
        status = waiter_await(&loop->waiter, &work, loop, RIDL_FOREVER);
    status = leave(loop, status);
    return status == RIDL_STOPPED ? RIDL_OK : status;
}

ridl_status ridl_spin_once(ridl_node *node, int64_t timeout)
{
    struct loop *loop;
    ridl_status status = enter(node, &loop);
    if (status != RIDL_OK)
        return status;
    status = waiter_await(&loop->waiter, &work, loop, timeout);
    ridl_status last = status;
    for (int pass = 1; pass < PASSES_AT_ONCE && last == RIDL_OK; pass++)
        last = run_pass(loop);
    return leave(loop, last == RIDL_TIMEOUT ? status : last);
}

void ridl_stop(ridl_node *node)
{
    if (!node || node->generation != fork_generation)
        return;
    int error = errno;
    node->stoppers++;
    node->stop_asked = true;
    loop_wake(node);
    node->stoppers--;
    errno = error;
}

ridl_status ridl_node_fd(ridl_node *node, int *fd)
{
    if (!fd)
        return fail_no_place("descriptor");
    struct loop *loop;
    ridl_status status = loop_of(node, &loop);
    *fd = status == RIDL_OK ? loop->waiter.doorbell : -1;
    if (status == RIDL_OK && !loop->is_polled) {
        loop->is_polled = true;
        loop_wake(node); /* its first ridl_spin_once arms it */
    }
    return status;
}
