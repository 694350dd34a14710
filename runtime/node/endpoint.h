/* What every kind of endpoint begins with: a place in the broker's registry, and links. */
#ifndef RIDL_RUNTIME_NODE_ENDPOINT_H
#define RIDL_RUNTIME_NODE_ENDPOINT_H

#include "runtime/node/gauge.h"
#include "runtime/node/handler.h"
#include "runtime/node/mirror.h"
#include "runtime/node/node.h"
#include "runtime/node/wait.h"
#include "transport/os/cpu.h"
#include "transport/os/fd.h"

#include <stdatomic.h>

struct link;
struct outlet;

struct endpoint_ops {
    const char *name; /* for sentences: "publisher" */
    size_t size;      /* of the zeroed block that begins with the endpoint */
    /* Checks the request's options, and sets `demands`, `awaits` and `writer_role`. */
    ridl_status (*configure)(struct endpoint *endpoint, const void *options);
    /* In the opening thread, once `channel` is known and before any link. May be NULL. */
    ridl_status (*prepare)(struct endpoint *endpoint);
    /* Checks a sample that came in a lane of `role`, whose type may be NULL. A pure function. If
     * this is NULL, a sample is one message. */
    ridl_status (*verify)(const ridl_type *type, ridl_role role, const void *sample, size_t size);
    /* As `struct awaited` has it, for what the endpoint reads. May be NULL. */
    int64_t (*arm)(void *endpoint);
    /* After its links are closed, and also if opening it failed. It does not free the endpoint. */
    void (*close)(struct endpoint *endpoint);
    /* From the control thread: how many of a reader's samples the user holds. May be NULL. */
    int64_t (*count_held)(const struct endpoint *endpoint, const struct lane_reader *reader);
    /* For one that only asks the broker things: these replace those of registration.c. */
    ridl_status (*announce)(struct endpoint *endpoint);
    void (*hear)(struct endpoint *endpoint, const struct broker_message *message,
                 struct packet_fds *fds);
};

#define ENDPOINT_MAGIC 0xe9d9017eU

struct endpoint {
    /* Constant once it is open. */
    const struct endpoint_ops *ops;
    uint32_t magic;      /* calls that take any endpoint may be given a node or a timer */
    unsigned generation; /* see fd.h */
    ridl_node *node;
    const ridl_contract *contract;
    const struct transport *transport;
    struct lane_demand demands[RIDL_ROLE_COUNT]; /* with no max_holds for a lane it does not read */
    unsigned awaits; /* a bit for each role whose lane must be open for a link to count */
    bool provides;
    uint32_t history;            /* a publisher's */
    bool makes_lossless;         /* its readers, but for observers */
    char wanted[NODE_NAME_SIZE]; /* a consumer's provider; "": the only one */
    uint64_t id;
    /* A lane that it writes for all its links, and that lane's role. May be NULL. */
    struct lane_writer *writer;
    struct outlet *outlet; /* the writer's */
    ridl_role writer_role;

    struct waiter waiter; /* the user thread's; its doorbell is anyone's to ring */
    atomic_bool changed;  /* its links or its refusal did, since the user thread looked */
    atomic_size_t peers;
    atomic_size_t readers; /* the peers that are no observers */
    atomic_size_t news_count;
    atomic_bool peers_are_watched;
    struct flow flow;
    struct mirror mirror;

    /* The loop's thread's. */
    struct handler peer_handler;
    bool had_handler;
    bool is_in_loop; /* its doorbell is */

    /* Under the control lock. */
    enum {
        STAGE_NEW,
        STAGE_REGISTERING,
        STAGE_REGISTERED,
        STAGE_OPENING,
        STAGE_OPEN
    } stage;
    uint64_t greetings_due; /* a provider's, from watchers that want its first sample */
    struct link *links;     /* oldest first */
    struct refusal refusal;
    char channel[CHANNEL_NAME_SIZE];
    const char *last_source;
    uint64_t introduced; /* the provider that a consumer was last introduced to */
    uint64_t missed;     /* samples of links that were dropped unread */
    struct peer_news *news;
    uint64_t news_missed;
    struct control_timer retry;
    struct endpoint *prev, *next;

    char shown_channel[CHANNEL_NAME_SIZE]; /* what ridl_channel gave */
};

/* What a caller asks for in any endpoint. */
struct endpoint_request {
    ridl_node *node;
    const ridl_contract *contract;
    unsigned kinds; /* a bit for each that the contract may be; 0: it needs no contract */
    bool provides;
    const char *provider;
    const char *transport;
    ridl_wait wait;
    const void *options;
};

/* endpoint.c; without the lock */
/* Creates, configures and opens it. `result` points at the caller's own kind of pointer. */
ridl_status endpoint_make(const struct endpoint_ops *ops, const struct endpoint_request *request,
                          void *result);
/* Any kind, from a user's pointer; NULL unless it may be used. */
struct endpoint *endpoint_if_usable(const void *handle);
/* Says that it has no peer. `status` is RIDL_TIMEOUT or RIDL_NO_PROVIDER. */
RARE ridl_status endpoint_fail_unlinked(const struct endpoint *endpoint, ridl_status status);
RARE ridl_status endpoint_fail_unusable(const struct endpoint *endpoint,
                                        const struct endpoint_ops *ops);
/* For a NULL where a call was to leave `what`. */
RARE ridl_status fail_no_place(const char *what);
/* Refuses an option's value past its limit. */
ridl_status option_check(const char *name, uint64_t value, uint64_t limit);

static inline uint32_t or_default(uint32_t value, uint32_t usual)
{
    return value ? value : usual;
}

static inline bool endpoint_is_usable(const struct endpoint *endpoint,
                                      const struct endpoint_ops *ops)
{
    return endpoint && endpoint->ops == ops && endpoint->generation == fork_generation;
}

/* Whether it is an observer that reads a provider's mirror. */
static inline bool endpoint_reads_mirror(const struct endpoint *endpoint)
{
    return endpoint->demands[MIRROR_LANE].observes &&
           endpoint->contract->kind != RIDL_OUTPUT_STREAM;
}

/* After the user has called one of its functions that may wait or start something. */
static inline void endpoint_was_used(const struct endpoint *endpoint)
{
    if (endpoint->is_in_loop)
        loop_rearm(endpoint->node);
}

/* peers.c; under the lock */
void peers_change(const struct link *link, bool matched);
void peers_forget(struct endpoint *endpoint);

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
