/* How a user's thread waits for a lane: by spinning, by sleeping on its doorbell, or some of each.
 */
#ifndef RIDL_RUNTIME_NODE_WAIT_H
#define RIDL_RUNTIME_NODE_WAIT_H

#include "runtime/node/rhythm.h"

#include <ridl/endpoint.h>

#include <stdbool.h>

enum {
    SPINS_BETWEEN_CLOCKS = 64
}; /* a microsecond or two */

struct waiter {
    int doorbell;
    ridl_wait mode;
    bool eager;           /* the next wait begins by spinning */
    bool rung;            /* the doorbell is likely to need clearing */
    int64_t woke_at;      /* from its last sleep */
    struct rhythm rhythm; /* its owner notes each sample */
    /* For a waiter on many streams: their first window that ends after `now`. */
    struct window (*first_window)(struct waiter *waiter, int64_t now);
};

/* Something to wait for. */
struct awaited {
    /* Tries, and may spin up to `spins` times first. RIDL_TIMEOUT: not yet. */
    ridl_status (*attempt)(void *context, unsigned spins);
    /* Arranges for the doorbell to ring when it is worth trying again, and gives the time
     * when it is worth that anyway, or RIDL_FOREVER. */
    int64_t (*arm)(void *context);
    /* For a doorbell that is no eventfd; otherwise NULL. */
    void (*clear)(void *context);
};

/* Checks an option, and reads RIDL_WAIT for RIDL_WAIT_DEFAULT. */
ridl_status wait_resolve(ridl_wait *mode);

/* With a resolved mode, and a doorbell that it takes. */
void waiter_init(struct waiter *waiter, ridl_wait mode, int doorbell);
ridl_status waiter_open(struct waiter *waiter, ridl_wait mode);
void waiter_close(struct waiter *waiter);

__attribute__((noinline)) ridl_status waiter_keep_trying(struct waiter *waiter,
                                                         const struct awaited *awaited,
                                                         void *context, int64_t timeout);

/* Gives the first result other than RIDL_TIMEOUT, or that, with no sentence, once time is up. */
static inline ridl_status waiter_await(struct waiter *waiter, const struct awaited *awaited,
                                       void *context, int64_t timeout)
{
    ridl_status status =
        awaited->attempt(context, timeout > 0 && waiter->eager ? SPINS_BETWEEN_CLOCKS : 0);
    if (status != RIDL_TIMEOUT || timeout <= 0)
        return status;
    return waiter_keep_trying(waiter, awaited, context, timeout);
}

#endif
