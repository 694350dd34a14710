#include "runtime/loop/loop.h"

#include "transport/os/clock.h"

#include <stdlib.h>

struct ridl_timer {
    struct handler handler;
    ridl_node *node;
    int64_t period, due;
};

static ridl_status run(struct handler *handler)
{
    ridl_timer *timer = (ridl_timer *)handler;
    int64_t late = clock_now() - timer->due;
    if (late < 0)
        return RIDL_TIMEOUT;
    timer->due += (late / timer->period + 1) * timer->period;
    ((ridl_timer_callback *)handler->callback)(handler->user); /* which may free the timer */
    return RIDL_OK;
}

static int64_t arm(struct handler *handler)
{
    return ((ridl_timer *)handler)->due;
}

static const struct handler_ops ops = {run, arm};

ridl_status ridl_timer_open(ridl_node *node, int64_t period, ridl_timer_callback *callback,
                            void *user, ridl_timer **result)
{
    if (result)
        *result = NULL;
    if (period <= 0 || !callback)
        return fail(RIDL_INVALID, "a timer needs a callback and a period above 0");
    struct loop *loop;
    ridl_status status = loop_of(node, &loop);
    if (status != RIDL_OK)
        return status;
    ridl_timer *timer = malloc(sizeof *timer);
    if (!timer)
        return fail_errno("cannot open a timer");
    *timer = (ridl_timer){
        .handler = {.ops = &ops, .callback = (ridl_function *)callback, .user = user},
        .node = node,
        .period = period,
        .due = deadline_after(period),
    };
    loop_add(loop, &timer->handler);
    if (result)
        *result = timer;
    return RIDL_OK;
}

void ridl_timer_close(ridl_timer *timer)
{
    if (!timer || timer->node->generation != fork_generation)
        return;
    struct loop *loop = timer->node->loop;
    if (loop->running == &timer->handler)
        loop->running = NULL;
    loop_remove(loop, &timer->handler);
    free(timer);
}
