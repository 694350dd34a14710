/* A node's loop, which is made when first needed. */
#ifndef RIDL_RUNTIME_LOOP_LOOP_H
#define RIDL_RUNTIME_LOOP_LOOP_H

#include "runtime/node/endpoint.h"

struct loop {
    /* Its doorbell is the epoll set of: the node's doorbell, the alarm, and the doorbell of each
     * endpoint with a callback. They are edge-triggered, so none needs reading. */
    struct waiter waiter;
    int alarm;
    int64_t alarm_time;
    ridl_node *node;

    struct handler *handlers;
    struct handler *next_to_run;
    struct handler *running;
    bool is_spinning;
    bool is_polled; /* the user has its descriptor */
    bool is_parked; /* armed, and left to the user's own loop */

    /* What the running callback closed. */
    struct endpoint *closed_endpoint;
    bool node_closed;
};

ridl_status loop_of(ridl_node *node, struct loop **result);
void loop_add(struct loop *loop, struct handler *handler);
void loop_remove(struct loop *loop, struct handler *handler);
/* After an endpoint's handlers have changed. Its doorbell is in the set while one needs it, and
 * with none left it has no more to do with the loop or its thread. */
ridl_status loop_review(const struct loop *loop, struct endpoint *endpoint);

#endif
