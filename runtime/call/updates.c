#include "runtime/call/client.h"

#include "transport/os/doorbell.h"

#include <stdio.h>
#include <utlist.h>

static const void *hand_over(ridl_client *client, struct reply *reply)
{
    DL_PREPEND(client->users_replies, reply);
    client->users_count++;
    return message_after(reply->sample, sizeof *reply->sample);
}

static void tell_progress(ridl_client *client, struct pending *call, ridl_update *update)
{
    struct reply *reply = client->unread_progress;
    while (reply->envelope.call != call->id)
        reply = reply->next;
    DL_DELETE(client->unread_progress, reply);
    client->unread_count--;
    call->progress_unread--;
    update->stage = RIDL_PROGRESS;
    update->lost = reply->envelope.progress_count - call->progress_told - 1;
    call->progress_told = reply->envelope.progress_count;
    update->message = hand_over(client, reply);
}

RARE static const char *reason_for(ridl_client *client, const struct pending *call)
{
    const char *provider = client->endpoint.wanted, *id = client->endpoint.contract->id;
    const struct reply *result = call->result;
    size_t size = sizeof client->reason;
    if (result && result->envelope.has_reason) {
        snprintf(client->reason, size, "%.*s", REASON_SIZE - 1, (const char *)(result->sample + 1));
    } else if (call->outcome == RIDL_TIMEOUT) {
        snprintf(client->reason, size, "the provider '%s' of %s did not answer in time", provider,
                 id);
    } else if (call->outcome == RIDL_PEER_LOST) {
        control_lock();
        const struct refusal *refusal = &client->endpoint.refusal;
        if (refusal->status != RIDL_OK)
            snprintf(client->reason, size, "%s", refusal->reason);
        else
            snprintf(client->reason, size, "the provider '%s' of %s closed or died", provider, id);
        control_unlock();
    } else {
        return "";
    }
    return client->reason;
}

static void tell_outcome(ridl_client *client, struct pending *call, ridl_update *update)
{
    update->stage = RIDL_DONE;
    update->outcome = call->outcome;
    update->lost = call->progress_total - call->progress_told;
    if (call->outcome != RIDL_OK)
        update->reason = reason_for(client, call);
    if (call->result && call->result->envelope.has_message)
        update->message = hand_over(client, call->result);
    else if (call->result)
        reply_free(client, call->result);
    call->result = NULL;
    call->told = true;
}

static void tell(ridl_client *client, struct pending *call, ridl_update *update)
{
    *update = (ridl_update){.call = call->id, .stage = RIDL_ACCEPTED, .reason = ""};
    if (call->accepted && !call->accept_told)
        call->accept_told = true;
    else if (call->progress_unread)
        tell_progress(client, call, update);
    else
        tell_outcome(client, call, update);
    /* To the back, so that calls take turns. */
    DL_DELETE(client->news, call);
    call->has_news = false;
    pending_review(client, call);
    pending_free_if_over(client, call);
}

struct seeking {
    ridl_client *client;
    struct pending *wanted;
    ridl_update *update;
};

static inline ridl_status attempt_update(void *context, unsigned spins)
{
    struct seeking *seeking = context;
    ridl_client *client = seeking->client;
    /* Bounded, so that other goals' progress cannot keep the caller past its timeout. */
    for (int reads = 0; reads < 2 * CALL_LANE_MAX_DEPTH; reads++) {
        struct pending *call = seeking->wanted ? seeking->wanted : client->news;
        if (call && call->has_news) {
            tell(client, call, seeking->update);
            return RIDL_OK;
        }
        ridl_status status = replies_read(client, spins);
        if (status != RIDL_OK)
            return status;
    }
    doorbell_ring(client->endpoint.waiter.doorbell);
    return RIDL_TIMEOUT;
}

int64_t updates_arm(void *endpoint)
{
    const ridl_client *client = endpoint;
    sources_arm(&client->sources);
    return client->first_timeout;
}

static int64_t arm_update(void *context)
{
    return updates_arm(((struct seeking *)context)->client);
}

ridl_status updates_check_holds(const ridl_client *client)
{
    if (client->users_count < client->options.max_holds)
        return RIDL_OK;
    return fail(RIDL_LIMIT, "all %u holds of %s are in use; release a reply, or raise max_holds",
                client->options.max_holds, client->endpoint.contract->id);
}

ridl_status updates_next(ridl_client *client, struct pending *wanted, int64_t timeout,
                         ridl_update *update)
{
    static const struct awaited next_update = {attempt_update, arm_update, NULL};
    ridl_status status = updates_check_holds(client);
    if (status != RIDL_OK)
        return status;
    struct seeking seeking = {client, wanted, update};
    return waiter_await(&client->endpoint.waiter, &next_update, &seeking, timeout);
}

HOT ridl_status ridl_next_update(ridl_client *client, ridl_call call, int64_t timeout,
                                 ridl_update *update)
{
    if (!update)
        return fail_no_place("update");
    *update = (ridl_update){.reason = ""};
    if (UNLIKELY(!endpoint_is_usable((void *)client, &client_ops)))
        return endpoint_fail_unusable((void *)client, &client_ops);
    struct pending *wanted = pending_find(client, call);
    if (call != RIDL_ANY_CALL && (!wanted || wanted->told))
        return fail(RIDL_INVALID, "the call has already had its outcome, or is not this client's");
    ridl_status status = updates_next(client, wanted, timeout, update);
    if (UNLIKELY(status != RIDL_OK && client->sources.must_look))
        sources_pace_refusal(&client->sources, timeout);
    endpoint_was_used(&client->endpoint);
    return status == RIDL_TIMEOUT ? fail_static(status, "timed out: no update came") : status;
}

static struct reply *find_users_reply(const ridl_client *client, const void *message)
{
    struct reply *reply = client->users_replies;
    while (reply && message_after(reply->sample, sizeof *reply->sample) != message)
        reply = reply->next;
    return reply;
}

HOT ridl_status ridl_release_reply(ridl_client *client, const void *message)
{
    if (UNLIKELY(!endpoint_is_usable((void *)client, &client_ops)))
        return endpoint_fail_unusable((void *)client, &client_ops);
    if (!message)
        return RIDL_OK;
    struct reply *reply = find_users_reply(client, message);
    if (!reply)
        return fail(RIDL_INVALID, "the message is not held by this client: it is another's, or was "
                                  "already released");
    DL_DELETE(client->users_replies, reply);
    if (UNLIKELY(client->users_count-- == client->options.max_holds))
        endpoint_was_used(&client->endpoint); /* its callback may have been waiting for a hold */
    reply_free(client, reply);
    return RIDL_OK;
}

static ridl_status run_callback(struct handler *handler)
{
    ridl_client *client = (ridl_client *)handler->endpoint;
    if (client->users_count == client->options.max_holds)
        return RIDL_TIMEOUT; /* until ridl_release_reply */
    ridl_update update;
    ridl_status status = updates_next(client, NULL, 0, &update);
    if (status != RIDL_OK)
        return status;
    handler->keeps = false;
    ((ridl_update_callback *)handler->callback)(&update, handler->user);
    if (!handler->keeps && find_users_reply(client, update.message))
        ridl_release_reply(client, update.message);
    return RIDL_OK;
}

static int64_t arm_callback(struct handler *handler)
{
    return updates_arm(handler->endpoint);
}

ridl_status ridl_on_update(ridl_client *client, ridl_update_callback *callback, void *user)
{
    static const struct handler_ops ops = {run_callback, arm_callback};
    if (!endpoint_is_usable((void *)client, &client_ops))
        return endpoint_fail_unusable((void *)client, &client_ops);
    return handler_set(&client->handler, &ops, &client->endpoint, (ridl_function *)callback, user);
}
