/* The consumer's side of queries and commands, untyped. Generated headers wrap these calls.
 *
 * A client is used by one thread at a time. Every call that was sent has exactly one outcome:
 *   RIDL_OK         the response, or the command succeeded
 *   RIDL_FAILED     the provider's error
 *   RIDL_REJECTED   the provider did not accept the goal
 *   RIDL_CANCELLED  the provider gave up the goal
 *   RIDL_TIMEOUT    a goal that was not accepted by then never runs
 *   RIDL_PEER_LOST  the provider closed or died; the call is never sent again */
#ifndef RIDL_CLIENT_H
#define RIDL_CLIENT_H

#include <ridl/endpoint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ridl_client ridl_client;

#define RIDL_ANY_CALL ((ridl_call)0)

/* 0 and NULL mean the default. */
typedef struct ridl_client_options {
    const char *transport; /* instead of RIDL_TRANSPORT */
    ridl_wait wait;
    /* Calls in flight; default 64, up to 256. One that timed out counts until the provider has
     * answered it, dropped it or gone. */
    uint32_t max_calls;
    uint32_t max_loans;      /* default 8, up to 1,024 */
    uint32_t max_holds;      /* results and progress not yet released; default 8, up to 256 */
    uint32_t progress_depth; /* unread progress, of all goals together; default 64, up to 500 */
} ridl_client_options;

typedef enum ridl_stage {
    RIDL_ACCEPTED, /* commands only */
    RIDL_PROGRESS, /* commands only */
    RIDL_DONE
} ridl_stage;

typedef struct ridl_update {
    ridl_call call;
    ridl_stage stage;
    ridl_status outcome; /* RIDL_OK before RIDL_DONE */
    const char *reason;  /* "" unless the outcome has one; valid until the client's next update */
    /* The progress, the response or the result; NULL if there is none. A command that failed or
     * was cancelled may have a result. It is held until ridl_release_reply. */
    const void *message;
    uint64_t lost; /* this goal's progress that was dropped since its last update */
} ridl_update;

/* Connects to a query or a command of the node `provider`, which must be named. Succeeds with no
 * provider, and attaches whenever one appears. Blocks for the broker's answer, 1 s at most. The
 * node owns the client. */
RIDL_API ridl_status ridl_connect_client(ridl_node *node, const ridl_contract *contract,
                                         const char *provider, const ridl_client_options *options,
                                         ridl_client **client);

/* As ridl_loan and ridl_discard. */
RIDL_API ridl_status ridl_loan_request(ridl_client *client, size_t room, void **request);
RIDL_API ridl_status ridl_discard_request(ridl_client *client, void *request);

/* Sends `request` and blocks for its outcome. `timeout` covers waiting for a provider, too. The
 * loan ends here, whatever the result; it is NULL for a command with no input. Progress is
 * dropped. `*reply` is as ridl_update's message, and `reply` may be NULL. A goal that is running
 * when time is up is asked to cancel, if it is interruptible. */
RIDL_API ridl_status ridl_call_and_wait(ridl_client *client, void *request, int64_t timeout,
                                        const void **reply);

/* Sends `request` and never waits. The loan ends as above. After a failure, such as
 * RIDL_NO_PROVIDER or RIDL_FULL, nothing was sent and no update follows.
 *
 * `timeout` is for a query's response, or for a goal's acceptance. `time_limit`, for commands,
 * counts from now to the result. Once it passes, an interruptible goal is asked to cancel, and the
 * provider's outcome follows; any other ends here with RIDL_TIMEOUT, though it may run on. */
RIDL_API ridl_status ridl_send_request(ridl_client *client, void *request, int64_t timeout,
                                       int64_t time_limit, ridl_call *call);

/* The next update of `call`, or of any with RIDL_ANY_CALL; each call's come in order. Blocks for up
 * to `timeout`. RIDL_TIMEOUT here means only that no update came: a call's own is an outcome. */
RIDL_API ridl_status ridl_next_update(ridl_client *client, ridl_call call, int64_t timeout,
                                      ridl_update *update);

/* Asks the provider to give up a goal; the outcome is still the provider's to choose. Fine for a
 * goal that has already ended. RIDL_INVALID unless the command is @interruptible. Never waits. */
RIDL_API ridl_status ridl_cancel(ridl_client *client, ridl_call call);

/* Ends the hold on a response, a result or progress. NULL is ignored. Never blocks. */
RIDL_API ridl_status ridl_release_reply(ridl_client *client, const void *message);

#ifdef __cplusplus
}
#endif

#endif
