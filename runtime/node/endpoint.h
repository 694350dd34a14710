/* What every kind of endpoint begins with: a place in the broker's registry, and links. */
#ifndef RIDL_RUNTIME_NODE_ENDPOINT_H
#define RIDL_RUNTIME_NODE_ENDPOINT_H

#include "runtime/node/node.h"
#include "runtime/node/wait.h"
#include "transport/os/fd.h"

#include <stdatomic.h>

struct link;

struct endpoint_ops {
    const char *name; /* for sentences: "publisher" */
    unsigned reads;   /* a bit for each role whose lane it reads */
    unsigned awaits;  /* those of them that must be open for a link to count */
    /* In the opening thread, once `channel` is known and before any link. May be NULL. */
    ridl_status (*prepare)(struct endpoint *endpoint);
    /* After its links are closed, and also if opening it failed. It does not free the endpoint. */
    void (*close)(struct endpoint *endpoint);
};

struct endpoint {
    /* Constant once it is open. */
    const struct endpoint_ops *ops;
    unsigned generation; /* see fd.h */
    ridl_node *node;
    const ridl_contract *contract;
    const struct transport *transport;
    struct lane_demand demand;
    bool provides;
    char wanted[NODE_NAME_SIZE]; /* a consumer's provider; "": the only one */
    uint64_t id;
    /* A lane that it writes for all its links, and that lane's role. May be NULL. */
    struct lane_writer *writer;
    ridl_role writer_role;

    struct waiter waiter; /* the user thread's; its doorbell is anyone's to ring */
    atomic_bool changed;  /* its links or its refusal did, since the user thread looked */
    atomic_size_t peers;

    /* Under the control lock. */
    enum {
        STAGE_NEW,
        STAGE_REGISTERING,
        STAGE_REGISTERED,
        STAGE_OPENING,
        STAGE_OPEN
    } stage;
    struct link *links; /* oldest first */
    struct refusal refusal;
    char channel[CHANNEL_NAME_SIZE];
    const char *last_source;
    uint64_t introduced; /* the provider that a consumer was last introduced to */
    uint64_t missed;     /* samples of links that were dropped unread */
    struct control_timer retry;
    struct endpoint *prev, *next;

    char shown_channel[CHANNEL_NAME_SIZE]; /* what ridl_channel gave */
};

/* What a caller asks for in any endpoint. */
struct endpoint_request {
    ridl_node *node;
    const ridl_contract *contract;
    ridl_kind kind; /* what the contract must be */
    bool provides;
    const char *provider;
    const char *transport;
    ridl_wait wait;
};

/* endpoint.c; without the lock */
/* A zeroed block of `size` bytes that begins with the endpoint. From here ridl_close frees it. */
ridl_status endpoint_create(const struct endpoint_ops *ops, const struct endpoint_request *request,
                            size_t size, struct endpoint **result);
/* Why a wait for a peer's sample ran out. */
ridl_status endpoint_fail_unlinked(struct endpoint *endpoint);
ridl_status endpoint_fail_unusable(const struct endpoint *endpoint, const struct endpoint_ops *ops);
/* Refuses an option's value past its limit. */
ridl_status option_check(const char *name, uint64_t value, uint64_t limit);

static inline bool endpoint_is_usable(const struct endpoint *endpoint,
                                      const struct endpoint_ops *ops)
{
    return endpoint && endpoint->ops == ops && endpoint->generation == fork_generation;
}

/* registration.c */
/* Without the lock: registers or resolves, and waits as ridl_provide_* and ridl_connect_* say. */
ridl_status endpoint_open(struct endpoint *endpoint);
/* The rest is under the lock. */
ridl_status endpoint_announce(struct endpoint *endpoint);
void endpoint_hear(struct endpoint *endpoint, const struct broker_message *message,
                   struct packet_fds *fds);
void endpoint_withdraw(struct endpoint *endpoint);
/* Has a consumer ask for its provider again in a while, if it is still without a link then. */
void endpoint_retry_later(struct endpoint *endpoint);
/* Tells the user's threads that its links or its refusal changed. */
void endpoint_changed(struct endpoint *endpoint);

#endif
