#include "runtime/call/server.h"

#include <utlist.h>

static ridl_status configure(struct endpoint *endpoint, const void *options)
{
    ridl_server *server = (ridl_server *)endpoint;
    biased_lock_init(&server->lock);
    server->max_holds = ((const ridl_server_options *)options)->max_holds;
    if (option_check("max_holds", server->max_holds, MOST_HELD_REQUESTS))
        return RIDL_LIMIT;
    server->is_interruptible = is_interruptible(endpoint->contract);
    server->sources =
        (struct sources){.endpoint = endpoint, .size = sizeof(struct caller), .most = SIZE_MAX};
    endpoint->awaits = 1 << RIDL_ROLE_INPUT;
    endpoint->demands[RIDL_ROLE_INPUT] =
        (struct lane_demand){CALL_LANE_DEPTH, MAX_CALLS + 1 + server->max_holds, .lossless = true};
    return RIDL_OK;
}

/* Its lanes come with its clients. A trial one makes a transport that cannot work fail now. */
static ridl_status prepare(struct endpoint *endpoint)
{
    struct outlet trial;
    struct outlet_shape shape = {RIDL_ROLE_RESULT, .alignment = MESSAGE_BULK_ALIGNMENT};
    ridl_status status = outlet_open(&trial, endpoint, shape, call_lane_config(1, 1));
    control_lock();
    if (status == RIDL_OK)
        endpoint->last_source = trial.writer->source;
    control_unlock();
    outlet_close(&trial);
    return status;
}

static void close_server(struct endpoint *endpoint)
{
    ridl_server *server = (ridl_server *)endpoint;
    sources_close(&server->sources, caller_free);
    biased_lock_destroy(&server->lock);
}

static int64_t arm_sources(void *endpoint)
{
    ridl_server *server = endpoint;
    bool by_bias = biased_lock(&server->lock);
    sources_arm(&server->sources);
    biased_unlock(&server->lock, by_bias);
    return RIDL_FOREVER;
}

const struct endpoint_ops server_ops = {.name = "server",
                                        .size = sizeof(ridl_server),
                                        .configure = configure,
                                        .prepare = prepare,
                                        .verify = envelope_verify,
                                        .arm = arm_sources,
                                        .close = close_server};

ridl_status ridl_provide_server(ridl_node *node, const ridl_contract *contract,
                                const ridl_server_options *options, ridl_server **server)
{
    ridl_server_options given = options ? *options : (ridl_server_options){0};
    struct endpoint_request request = {node,
                                       contract,
                                       CALL_KINDS,
                                       .provides = true,
                                       .transport = given.transport,
                                       .wait = given.wait,
                                       .options = &given};
    return endpoint_make(&server_ops, &request, server);
}

struct taking {
    ridl_server *server;
    ridl_call call;
    const void *request;
};

static inline ridl_status attempt_take(void *context, unsigned spins)
{
    struct taking *taking = context;
    ridl_server *server = taking->server;
    bool by_bias = biased_lock(&server->lock);
    struct job *job = NULL;
    /* With the mutex held, spinning would keep other threads from answering. */
    ridl_status status = intake_next(server, by_bias ? spins : 0, &job);
    if (job) {
        taking->call = job->id;
        taking->request = job->request;
    }
    biased_unlock(&server->lock, by_bias);
    for (unsigned i = 0; !by_bias && !job && i < spins / 8; i++)
        cpu_relax();
    return status;
}

static int64_t arm_take(void *context)
{
    return arm_sources(((struct taking *)context)->server);
}

HOT ridl_status ridl_take_request(ridl_server *server, int64_t timeout, ridl_call *call,
                                  const void **request)
{
    static const struct awaited next_request = {attempt_take, arm_take, NULL};
    if (!call)
        return fail_no_place("call");
    struct taking taking = {.server = server};
    ridl_status status;
    if (UNLIKELY(!endpoint_is_usable((void *)server, &server_ops))) {
        status = endpoint_fail_unusable((void *)server, &server_ops);
    } else {
        status = waiter_await(&server->endpoint.waiter, &next_request, &taking, timeout);
        endpoint_was_used(&server->endpoint);
    }
    *call = taking.call;
    if (request)
        *request = taking.request;
    if (status != RIDL_TIMEOUT)
        return status;
    if (server->endpoint.peers == 0)
        return endpoint_fail_unlinked(&server->endpoint, RIDL_TIMEOUT);
    return fail_static(RIDL_TIMEOUT, "timed out: a client is linked, but sent no new request");
}

ridl_status ridl_release_request(ridl_server *server, ridl_call call)
{
    if (!endpoint_is_usable((void *)server, &server_ops))
        return endpoint_fail_unusable((void *)server, &server_ops);
    bool by_bias = biased_lock(&server->lock);
    ridl_status status = job_release(server, call);
    biased_unlock(&server->lock, by_bias);
    return status;
}

ridl_call_state ridl_state(void *handle, ridl_call call)
{
    ridl_server *server = handle;
    ridl_call_state state = {.client = ""};
    if (!endpoint_is_usable(handle, &server_ops))
        return state;
    bool by_bias = biased_lock(&server->lock);
    struct job *job = job_find(server, call);
    if (job)
        state = intake_state(server, job);
    biased_unlock(&server->lock, by_bias);
    return state;
}

static ridl_status run_request_callback(struct handler *handler)
{
    struct taking taking = {.server = (ridl_server *)handler->endpoint};
    ridl_status status = attempt_take(&taking, 0);
    if (status == RIDL_OK)
        ((ridl_request_relay *)handler->relay)(handler->callback, taking.call, taking.request,
                                               handler->user);
    return status;
}

static int64_t arm_request_callback(struct handler *handler)
{
    return arm_sources(handler->endpoint);
}

ridl_status ridl_relay_requests(ridl_server *server, ridl_request_relay *relay,
                                ridl_function *callback, void *user)
{
    static const struct handler_ops ops = {run_request_callback, arm_request_callback};
    if (!endpoint_is_usable((void *)server, &server_ops))
        return endpoint_fail_unusable((void *)server, &server_ops);
    server->request_handler.relay = (ridl_function *)relay;
    return handler_set(&server->request_handler, &ops, &server->endpoint, callback, user);
}

static void relay_untyped(ridl_function *callback, ridl_call call, const void *request, void *user)
{
    ((ridl_request_callback *)callback)(call, request, user);
}

ridl_status ridl_on_request(ridl_server *server, ridl_request_callback *callback, void *user)
{
    return ridl_relay_requests(server, relay_untyped, (ridl_function *)callback, user);
}

static ridl_status run_cancel_callback(struct handler *handler)
{
    ridl_server *server = (ridl_server *)handler->endpoint;
    ridl_call call = 0;
    bool by_bias = biased_lock(&server->lock);
    for (struct job *job = server->taken; job && !call; job = job->next) {
        if (!job->cancel_told && intake_state(server, job).cancel_asked) {
            job->cancel_told = true;
            call = job->id;
        }
    }
    biased_unlock(&server->lock, by_bias);
    if (!call)
        return RIDL_TIMEOUT;
    ((ridl_cancel_callback *)handler->callback)(call, handler->user);
    return RIDL_OK;
}

static int64_t arm_cancel_callback(struct handler *handler)
{
    ridl_server *server = (ridl_server *)handler->endpoint;
    int64_t first = RIDL_FOREVER;
    bool by_bias = biased_lock(&server->lock);
    sources_arm(&server->sources);
    for (const struct job *job = server->taken; job; job = job->next)
        if (!job->cancel_told && job_deadline(job) < first)
            first = job_deadline(job);
    biased_unlock(&server->lock, by_bias);
    return first;
}

ridl_status ridl_on_cancel(ridl_server *server, ridl_cancel_callback *callback, void *user)
{
    static const struct handler_ops ops = {run_cancel_callback, arm_cancel_callback};
    if (!endpoint_is_usable((void *)server, &server_ops))
        return endpoint_fail_unusable((void *)server, &server_ops);
    if (!server->is_interruptible)
        return fail(RIDL_INVALID, "%s is not @interruptible", server->endpoint.contract->id);
    return handler_set(&server->cancel_handler, &ops, &server->endpoint, (ridl_function *)callback,
                       user);
}
