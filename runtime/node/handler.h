/* A callback that a node's loop runs. Endpoints embed theirs, and the loop is in runtime/loop/. */
#ifndef RIDL_RUNTIME_NODE_HANDLER_H
#define RIDL_RUNTIME_NODE_HANDLER_H

#include <ridl/loop.h>

struct endpoint;
struct handler;

struct handler_ops {
    /* Runs the callback for one item. RIDL_TIMEOUT: there is none. */
    ridl_status (*run)(struct handler *handler);
    /* Arranges for the endpoint's doorbell to ring at the next item, and gives the time when one
     * is due anyway, or RIDL_FOREVER. NULL: whoever makes an item calls loop_wake. */
    int64_t (*arm)(struct handler *handler);
};

struct handler {
    const struct handler_ops *ops;
    struct endpoint *endpoint; /* NULL for a timer */
    ridl_function *callback;   /* NULL: it is not in the loop */
    ridl_function *relay;
    void *user;
    bool keeps;               /* the callback called ridl_keep */
    ridl_status last_failure; /* one that lasts is reported once */
    struct handler *prev, *next;
};

/* Puts it in its node's loop, or with a NULL callback takes it out. */
ridl_status handler_set(struct handler *handler, const struct handler_ops *ops,
                        struct endpoint *endpoint, ridl_function *callback, void *user);

/* Takes its handlers out. True if its callback is running: the loop then closes it afterwards. */
bool loop_forget_endpoint(struct endpoint *endpoint);

/* Likewise for the node, and frees the loop. */
bool loop_close(ridl_node *node);

/* Has the loop look again. From any thread, under the control lock or not. */
void loop_wake(ridl_node *node);

/* After the user has used an endpoint with a callback directly, which may have cleared its doorbell
 * or brought its next item forward. */
__attribute__((noinline)) void loop_rearm(ridl_node *node);

#endif
