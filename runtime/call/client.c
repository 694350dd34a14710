#include "runtime/call/client.h"

#include "transport/os/clock.h"

#include <stdlib.h>
#include <sys/param.h>
#include <utlist.h>

enum {
    DEFAULT_CALLS = 64,
    MOST_SEATS = 16, /* for its provider, and those that retired holding a request */
    MOST_HOLDS = 256,
    DEFAULT_PROGRESS_DEPTH = 64,
    MOST_PROGRESS_DEPTH = 500
};
_Static_assert(MAX_CALLS + MOST_HOLDS + MOST_PROGRESS_DEPTH + 2 <= (int)LANE_MAX_HOLDS,
               "every reply that a client may keep has a hold");

static ridl_status configure(struct endpoint *endpoint, const void *given)
{
    ridl_client *client = (ridl_client *)endpoint;
    ridl_client_options *options = &client->options;
    *options = *(const ridl_client_options *)given;
    options->max_calls = or_default(options->max_calls, DEFAULT_CALLS);
    options->max_loans = or_default(options->max_loans, OUTLET_DEFAULT_LOANS);
    options->max_holds = or_default(options->max_holds, LANE_DEFAULT_HOLDS);
    options->progress_depth = or_default(options->progress_depth, DEFAULT_PROGRESS_DEPTH);
    if (option_check("max_calls", options->max_calls, MAX_CALLS) ||
        option_check("max_loans", options->max_loans, OUTLET_MAX_LOANS) ||
        option_check("max_holds", options->max_holds, MOST_HOLDS) ||
        option_check("progress_depth", options->progress_depth, MOST_PROGRESS_DEPTH))
        return RIDL_LIMIT;

    /* A result for each call, the user's, the unread progress, and one being read in each lane. */
    bool has_progress = endpoint->contract->types[RIDL_ROLE_OUTPUT];
    uint32_t holds =
        options->max_calls + options->max_holds + (has_progress ? options->progress_depth : 0) + 2;
    struct lane_limits asked = {
        .loans = options->max_loans, .holds = holds, .calls = options->max_calls};
    if (transport_check_limits(endpoint->transport, asked))
        return RIDL_LIMIT;
    endpoint->writer_role = RIDL_ROLE_INPUT;
    endpoint->demands[RIDL_ROLE_RESULT] =
        (struct lane_demand){CALL_LANE_DEPTH, holds, .lossless = true};
    if (has_progress)
        endpoint->demands[RIDL_ROLE_OUTPUT] =
            (struct lane_demand){options->progress_depth, holds, .lossless = false};
    client->sources =
        (struct sources){.endpoint = endpoint, .size = sizeof(struct provider), .most = 1};
    client->is_interruptible = is_interruptible(endpoint->contract);
    client->first_timeout = RIDL_FOREVER;

    client->calls = calloc(options->max_calls, sizeof *client->calls);
    client->replies = calloc(holds, sizeof *client->replies);
    if (!client->calls || !client->replies)
        return fail_errno("cannot open a client");
    for (uint32_t i = options->max_calls; i-- > 0;)
        LL_PREPEND(client->free_calls, &client->calls[i]);
    for (uint32_t i = holds; i-- > 0;)
        LL_PREPEND(client->free_replies, &client->replies[i]);
    return RIDL_OK;
}

static ridl_status prepare(struct endpoint *endpoint)
{
    ridl_client *client = (ridl_client *)endpoint;
    struct outlet_shape shape = {RIDL_ROLE_INPUT, MESSAGE_BULK_ALIGNMENT,
                                 sizeof(struct request_envelope), NULL};
    ridl_status status = outlet_open(&client->outlet, endpoint, shape,
                                     call_lane_config(client->options.max_loans, MOST_SEATS));
    endpoint->writer = client->outlet.writer;
    endpoint->outlet = &client->outlet;
    return status;
}

static void close_client(struct endpoint *endpoint)
{
    ridl_client *client = (ridl_client *)endpoint;
    sources_close(&client->sources, free);
    outlet_close(&client->outlet);
    free(client->calls);
    free(client->replies);
}

const struct endpoint_ops client_ops = {.name = "client",
                                        .size = sizeof(ridl_client),
                                        .configure = configure,
                                        .prepare = prepare,
                                        .verify = envelope_verify,
                                        .arm = updates_arm,
                                        .close = close_client};

ridl_status ridl_connect_client(ridl_node *node, const ridl_contract *contract,
                                const char *provider, const ridl_client_options *options,
                                ridl_client **client)
{
    ridl_client_options given = options ? *options : (ridl_client_options){0};
    struct endpoint_request request = {node,     contract,        CALL_KINDS, false,
                                       provider, given.transport, given.wait, &given};
    return endpoint_make(&client_ops, &request, client);
}

HOT ridl_status ridl_loan_request(ridl_client *client, size_t room, void **request)
{
    if (!request)
        return fail_no_place("request");
    *request = NULL;
    if (UNLIKELY(!endpoint_is_usable((void *)client, &client_ops)))
        return endpoint_fail_unusable((void *)client, &client_ops);
    if (UNLIKELY(!client->endpoint.contract->types[RIDL_ROLE_INPUT]))
        return fail(RIDL_INVALID, "%s has no input", client->endpoint.contract->id);
    return outlet_loan(&client->outlet, room, request);
}

ridl_status ridl_discard_request(ridl_client *client, void *request)
{
    if (!endpoint_is_usable((void *)client, &client_ops))
        return endpoint_fail_unusable((void *)client, &client_ops);
    return outlet_discard(&client->outlet, request);
}

static bool has_living_provider(const ridl_client *client)
{
    return client->sources.active && !client->sources.active->gone;
}

static bool can_send(const ridl_client *client)
{
    return has_living_provider(client) && client->free_calls;
}

/* RIDL_OK once there is a provider, and room for the call's replies. */
static ridl_status attempt_admission(void *context, unsigned spins)
{
    ridl_client *client = context;
    ridl_status status = sources_refresh(&client->sources);
    while (status == RIDL_OK && !can_send(client))
        status = replies_read(client, spins);
    /* That read may have adopted a provider, and found nothing else. */
    return status == RIDL_TIMEOUT && can_send(client) ? RIDL_OK : status;
}

static int64_t arm_admission(void *context)
{
    sources_arm(&((ridl_client *)context)->sources);
    return RIDL_FOREVER;
}

/* Takes the time that it waited from `*timeout`. */
RARE static ridl_status await_admission(ridl_client *client, int64_t patience, int64_t *timeout)
{
    static const struct awaited admission = {attempt_admission, arm_admission, NULL};
    int64_t start = clock_now();
    ridl_status status = waiter_await(&client->endpoint.waiter, &admission, client, patience);
    if (status != RIDL_OK && client->sources.must_look)
        sources_pace_refusal(&client->sources, patience);
    if (patience > 0 && patience != RIDL_FOREVER)
        *timeout -= clock_now() - start;
    if (status != RIDL_TIMEOUT)
        return status;
    if (!has_living_provider(client))
        return endpoint_fail_unlinked(&client->endpoint,
                                      patience > 0 ? RIDL_TIMEOUT : RIDL_NO_PROVIDER);
    return fail(patience > 0 ? RIDL_TIMEOUT : RIDL_FULL,
                "nothing was sent: all %u calls of %s are in flight, or their outcomes are unread",
                client->options.max_calls, client->endpoint.contract->id);
}

static struct request_envelope *address(const ridl_client *client, const struct sealed *sealed,
                                        enum envelope_kind kind, ridl_call call)
{
    struct request_envelope *envelope = sealed->envelope;
    envelope->call = call;
    envelope->addressee = (uint32_t)client->sources.active->link->peer_id;
    envelope->kind = (uint8_t)kind;
    return envelope;
}

static ridl_status seal_request(ridl_client *client, void *request, struct sealed *sealed)
{
    if (request || client->endpoint.contract->types[RIDL_ROLE_INPUT])
        return outlet_seal(&client->outlet, request, sealed);
    return outlet_loan_envelope(&client->outlet, sealed);
}

static inline ridl_status start(ridl_client *client, void *request, int64_t timeout,
                                int64_t time_limit, bool is_blocking, struct pending **result)
{
    struct sealed sealed;
    ridl_status status = seal_request(client, request, &sealed);
    if (status != RIDL_OK)
        return status;
    timeout = MIN(timeout, time_limit);
    if (UNLIKELY(timeout < 0 || (time_limit == 0 && !is_blocking)))
        status =
            fail(RIDL_INVALID, "a call with no time can never run; for no limit give RIDL_FOREVER");
    else if (is_blocking)
        status = updates_check_holds(client);
    if (status == RIDL_OK &&
        UNLIKELY(sources_refresh(&client->sources) != RIDL_OK || !can_send(client)))
        status = await_admission(client, is_blocking ? timeout : 0, &timeout);
    if (status != RIDL_OK) {
        outlet_drop(&client->outlet, &sealed);
        return status;
    }

    struct pending *call = client->free_calls;
    ridl_call id = ++client->last_serial * MAX_CALLS + (size_t)(call - client->calls);
    bool waits_past_deadline = client->is_interruptible && !is_blocking;
    struct request_envelope *envelope = address(client, &sealed, ENVELOPE_REQUEST, id);
    envelope->timeout = timeout = MAX(timeout, 0);
    envelope->time_limit = time_limit = is_blocking ? timeout : time_limit;
    envelope->waits_past_deadline = waits_past_deadline;
    status = outlet_send(&client->outlet, &sealed);
    if (status != RIDL_OK)
        return status;

    int64_t sent_at = client->outlet.writer->published_at;
    client->free_calls = call->next;
    *call = (struct pending){
        .id = id,
        .expiry = time_after(sent_at, timeout),
        .give_up = waits_past_deadline ? RIDL_FOREVER : time_after(sent_at, time_limit),
        .is_blocking = is_blocking,
    };
    client->first_timeout = MIN(client->first_timeout, call->expiry);
    *result = call;
    return RIDL_OK;
}

HOT ridl_status ridl_send_request(ridl_client *client, void *request, int64_t timeout,
                                  int64_t time_limit, ridl_call *call)
{
    if (call)
        *call = 0;
    if (UNLIKELY(!endpoint_is_usable((void *)client, &client_ops)))
        return endpoint_fail_unusable((void *)client, &client_ops);
    struct pending *pending = NULL;
    ridl_status status = start(client, request, timeout, time_limit, false, &pending);
    endpoint_was_used(&client->endpoint);
    if (pending && call)
        *call = pending->id;
    return status;
}

RARE static ridl_status report(const ridl_client *client, const ridl_update *update)
{
    const char *what = update->outcome == RIDL_FAILED      ? "failed"
                       : update->outcome == RIDL_REJECTED  ? "was rejected"
                       : update->outcome == RIDL_CANCELLED ? "was cancelled"
                                                           : NULL;
    if (!what)
        return fail(update->outcome, "%s", update->reason);
    return fail(update->outcome, "%s of '%s' %s%s%s", client->endpoint.contract->id,
                client->endpoint.wanted, what, *update->reason ? ": " : "", update->reason);
}

HOT ridl_status ridl_call_and_wait(ridl_client *client, void *request, int64_t timeout,
                                   const void **reply)
{
    if (reply)
        *reply = NULL;
    if (UNLIKELY(!endpoint_is_usable((void *)client, &client_ops)))
        return endpoint_fail_unusable((void *)client, &client_ops);
    struct pending *pending = NULL;
    ridl_update update;
    ridl_status status = start(client, request, timeout, timeout, true, &pending);
    if (status == RIDL_OK) /* the call's own timeout ends this wait */
        status = updates_next(client, pending, RIDL_FOREVER, &update);
    endpoint_was_used(&client->endpoint);
    if (status != RIDL_OK)
        return status;
    if (reply)
        *reply = update.message;
    else
        ridl_release_reply(client, update.message);
    return update.outcome == RIDL_OK ? RIDL_OK : report(client, &update);
}

ridl_status ridl_cancel(ridl_client *client, ridl_call id)
{
    if (!endpoint_is_usable((void *)client, &client_ops))
        return endpoint_fail_unusable((void *)client, &client_ops);
    if (!client->is_interruptible)
        return fail(RIDL_INVALID, "%s is not @interruptible, so it cannot be cancelled",
                    client->endpoint.contract->id);
    if (id / MAX_CALLS == 0 || id / MAX_CALLS > client->last_serial)
        return fail(RIDL_INVALID, "the call is not this client's");
    struct pending *call = pending_find(client, id);
    if (!call || call->answered || call->cancel_sent)
        return RIDL_OK;
    struct sealed sealed;
    ridl_status status = outlet_loan_envelope(&client->outlet, &sealed);
    if (status == RIDL_OK) {
        address(client, &sealed, ENVELOPE_CANCEL, id);
        status = outlet_send(&client->outlet, &sealed);
    }
    call->cancel_sent = status == RIDL_OK;
    return status;
}
