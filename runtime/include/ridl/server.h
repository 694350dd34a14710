/* The provider's side of queries and commands, untyped. Generated headers wrap these calls.
 *
 * One thread at a time takes requests. Every call here that names a ridl_call is thread-safe, so
 * an answer may come later, in any order, from any thread; none of them waits for a client. Each
 * call that was taken must be ended, by ridl_finish, ridl_fail or ridl_reject, even if nobody is
 * waiting any more. That also ends its request and its loans. */
#ifndef RIDL_SERVER_H
#define RIDL_SERVER_H

#include <ridl/endpoint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ridl_server ridl_server;

/* 0 and NULL mean the default. */
typedef struct ridl_server_options {
    const char *transport; /* instead of RIDL_TRANSPORT */
    ridl_wait wait;
    /* Up to 255. If not 0, each request is held until ridl_release_request, also past its call's
     * end, and taking one more than this is RIDL_LIMIT. */
    uint32_t max_holds;
} ridl_server_options;

typedef struct ridl_call_state {
    bool is_open; /* false, with the rest zero, for a call that has ended */
    /* Only for an @interruptible command: by the client, its death or its time limit. */
    bool cancel_asked;
    bool abandoned;     /* nobody is waiting for the outcome */
    int64_t deadline;   /* on the clock of ridl_monotonic_ns, or RIDL_FOREVER */
    const char *client; /* its node; lives as long as the call */
} ridl_call_state;

/* Provides a query or a command. Blocks until the broker has registered it. The node owns the
 * server. */
RIDL_API ridl_status ridl_provide_server(ridl_node *node, const ridl_contract *contract,
                                         const ridl_server_options *options, ridl_server **server);

/* Gives the next request or goal, from each client in turn. One whose timeout has passed is dropped
 * unseen. `*request` stays as it is until the call ends; it is NULL for a command with no input,
 * and `request` may then be NULL. Blocks for up to `timeout`. */
RIDL_API ridl_status ridl_take_request(ridl_server *server, int64_t timeout, ridl_call *call,
                                       const void **request);

/* A goal is accepted before anything is done about it. If this fails, the goal has ended and must
 * not run: RIDL_TIMEOUT means that its client has given up. */
RIDL_API ridl_status ridl_accept(ridl_server *server, ridl_call call);

/* Ends a goal that was not accepted. `reason` is copied, up to 511 bytes, and may be NULL. */
RIDL_API ridl_status ridl_reject(ridl_server *server, ridl_call call, const char *reason);

/* As ridl_loan. A call has one loan of each kind at a time: another replaces it. */
RIDL_API ridl_status ridl_loan_progress(ridl_server *server, ridl_call call, size_t room,
                                        void **progress);
RIDL_API ridl_status ridl_loan_result(ridl_server *server, ridl_call call, size_t room,
                                      void **result);

/* A client that falls behind loses the oldest progress. The loan ends here. */
RIDL_API ridl_status ridl_send_progress(ridl_server *server, ridl_call call, void *progress);

/* Ends a query, or a goal that was accepted. `outcome` is RIDL_OK, RIDL_FAILED or, for a command,
 * RIDL_CANCELLED. `result` is the call's loan; it may be NULL unless the outcome is RIDL_OK and the
 * contract has a result. If it is incomplete this fails, and the client is given that error.
 * Any call that is abandoned may also end with RIDL_TIMEOUT and no result. */
RIDL_API ridl_status ridl_finish(ridl_server *server, ridl_call call, ridl_status outcome,
                                 void *result);

/* Ends any call with RIDL_FAILED. `reason` is as for ridl_reject. */
RIDL_API ridl_status ridl_fail(ridl_server *server, ridl_call call, const char *reason);

/* Only with the option max_holds. The request stays until its call has ended, too. */
RIDL_API ridl_status ridl_release_request(ridl_server *server, ridl_call call);

/* As it is now. `server` is any server, typed or not. */
RIDL_API ridl_call_state ridl_state(void *server, ridl_call call);

#ifdef __cplusplus
}
#endif

#endif
