/* A client's private state, shared by its files:
 *   client.c    its life, and the calls that send
 *   replies.c   reading the provider's lanes into pending calls
 *   updates.c   handing what was read to the user */
#ifndef RIDL_RUNTIME_CALL_CLIENT_H
#define RIDL_RUNTIME_CALL_CLIENT_H

#include "runtime/call/envelope.h"
#include "runtime/node/sources.h"
#include "transport/os/quick_clock.h"

/* A provider's link. */
struct provider {
    struct source source;
    size_t held; /* of its samples */
};

/* A sample that is held in one of the provider's lanes. Its index in `replies` is its hold. */
struct reply {
    struct provider *provider;
    const struct reply_envelope *sample;
    struct reply_envelope envelope;
    ridl_role role;
    struct reply *prev, *next; /* among the free, the unread progress, or the user's */
};

/* One call. It is free again once it is both `answered` and `told`. */
struct pending {
    ridl_call id;
    int64_t expiry;  /* if it is not accepted */
    int64_t give_up; /* if it is */
    bool accepted, accept_told;
    bool settled;  /* its outcome is known */
    bool answered; /* the provider is done with it */
    bool told;     /* the user has its outcome */
    bool cancel_sent;
    bool is_blocking; /* its outcome is all that is wanted */
    bool has_news;
    ridl_status outcome;
    struct reply *result;
    uint32_t progress_read, progress_told; /* as the provider counts them */
    uint32_t progress_unread;
    uint32_t progress_total;
    struct pending *prev, *next; /* among the free, or those with news */
};

struct ridl_client {
    struct endpoint endpoint;
    struct sources sources; /* one provider at a time */
    struct outlet outlet;
    struct quick_clock clock;
    ridl_client_options options; /* with the defaults filled in */
    bool is_interruptible;

    uint64_t last_serial;
    struct pending *calls, *free_calls, *news;
    int64_t first_timeout; /* no unsettled call's is earlier */

    struct reply *replies, *free_replies;
    struct reply *unread_progress;
    uint32_t unread_count;
    struct reply *users_replies;
    uint32_t users_count;

    struct handler handler;
    char reason[ERROR_TEXT_SIZE];
};

extern const struct endpoint_ops client_ops;

/* replies.c */
/* The call that has this id and is not yet free, or NULL. */
struct pending *pending_find(const ridl_client *client, ridl_call id);
void pending_free_if_over(ridl_client *client, struct pending *call);
/* Takes it off the list of calls with news if it has none left. */
void pending_review(ridl_client *client, struct pending *call);
void reply_free(ridl_client *client, struct reply *reply);
/* Reads one sample, or notes one timeout or the provider's end. RIDL_TIMEOUT: nothing happened. */
ridl_status replies_read(ridl_client *client, unsigned spins);

/* updates.c */
/* With `wanted` NULL, of any call. RIDL_TIMEOUT has no sentence. */
ridl_status updates_next(ridl_client *client, struct pending *wanted, int64_t timeout,
                         ridl_update *update);
int64_t updates_arm(void *endpoint);
ridl_status updates_check_holds(const ridl_client *client);

#endif
