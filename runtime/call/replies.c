#include "runtime/call/client.h"

#include "transport/os/clock.h"

#include <stdlib.h>
#include <utlist.h>

struct pending *pending_find(const ridl_client *client, ridl_call id)
{
    size_t index = id % MAX_CALLS;
    struct pending *call = index < client->options.max_calls ? &client->calls[index] : NULL;
    return call && id && call->id == id ? call : NULL;
}

void pending_free_if_over(ridl_client *client, struct pending *call)
{
    if (call->answered && call->told) {
        call->id = 0;
        LL_PREPEND(client->free_calls, call);
    }
}

void pending_review(ridl_client *client, struct pending *call)
{
    bool has_news = !call->told && (call->settled || call->progress_unread ||
                                    (call->accepted && !call->accept_told));
    if (has_news && !call->has_news)
        DL_APPEND(client->news, call);
    else if (!has_news && call->has_news)
        DL_DELETE(client->news, call);
    call->has_news = has_news;
}

static void let_go_if_unused(ridl_client *client, struct provider *provider)
{
    if (UNLIKELY(provider->source.is_finished && provider->held == 0)) {
        sources_let_go(&client->sources, &provider->source);
        free(provider);
    }
}

void reply_free(ridl_client *client, struct reply *reply)
{
    struct provider *provider = reply->provider;
    source_release(&provider->source, reply->role, (uint32_t)(reply - client->replies));
    LL_PREPEND(client->free_replies, reply);
    provider->held--;
    let_go_if_unused(client, provider);
}

static struct reply *take_reply(ridl_client *client, struct provider *provider, ridl_role role,
                                unsigned spins)
{
    struct reply *reply = client->free_replies;
    struct lane_sample sample;
    if (source_take(&provider->source, role, (uint32_t)(reply - client->replies), spins, &sample) !=
        RIDL_OK)
        return NULL;
    client->free_replies = reply->next;
    provider->held++;
    const struct reply_envelope *envelope = sample.sample;
    *reply = (struct reply){provider, envelope, *envelope, role, NULL, NULL};
    return reply;
}

static void drop_oldest_progress(ridl_client *client)
{
    struct reply *oldest = client->unread_progress;
    struct pending *call = pending_find(client, oldest->envelope.call);
    DL_DELETE(client->unread_progress, oldest);
    client->unread_count--;
    call->progress_unread--;
    pending_review(client, call);
    reply_free(client, oldest);
}

static bool read_progress(ridl_client *client, struct provider *provider)
{
    struct reply *reply = take_reply(client, provider, RIDL_ROLE_OUTPUT, 0);
    if (!reply)
        return false;
    struct pending *call = pending_find(client, reply->envelope.call);
    if (!call || call->settled || call->is_blocking || !reply->envelope.has_message) {
        reply_free(client, reply);
        return true;
    }
    if (client->unread_count == client->options.progress_depth)
        drop_oldest_progress(client);
    DL_APPEND(client->unread_progress, reply);
    client->unread_count++;
    call->accepted = true; /* that is in the other lane, and may not have been read yet */
    call->progress_unread++;
    call->progress_read = reply->envelope.progress_count;
    pending_review(client, call);
    return true;
}

static void settle(ridl_client *client, struct pending *call, ridl_status outcome)
{
    if (call->settled)
        return;
    call->settled = true;
    call->outcome = outcome;
    call->progress_total = call->progress_read;
    pending_review(client, call);
}

static void note_outcome(ridl_client *client, struct pending *call, struct reply *reply)
{
    struct reply_envelope envelope = reply->envelope;
    call->answered = true;
    if (call->settled) {
        reply_free(client, reply);
        pending_free_if_over(client, call);
        return;
    }
    if (!call->is_blocking && call->progress_read != envelope.progress_count)
        source_catch_up(&reply->provider->source, RIDL_ROLE_OUTPUT);
    /* Its progress was all sent before this, so whatever is not lost is within one depth. */
    for (uint32_t i = 0; i < client->options.progress_depth && !call->is_blocking &&
                         call->progress_read != envelope.progress_count;
         i++)
        if (!read_progress(client, reply->provider))
            break;
    settle(client, call, envelope.outcome <= RIDL_SYSTEM ? envelope.outcome : RIDL_INVALID);
    call->progress_total = envelope.progress_count;
    call->result = reply;
}

static int64_t timeout_of(const struct pending *call)
{
    return call->accepted ? call->give_up : call->expiry;
}

static bool read_result(ridl_client *client, struct provider *provider, unsigned spins)
{
    struct reply *reply = take_reply(client, provider, RIDL_ROLE_RESULT, spins);
    if (!reply)
        return false;
    struct pending *call = pending_find(client, reply->envelope.call);
    if (call && !call->answered && reply->envelope.kind == ENVELOPE_OUTCOME) {
        note_outcome(client, call, reply);
        return true;
    }
    if (call && !call->settled && reply->envelope.kind == ENVELOPE_ACCEPTED) {
        call->accepted = true;
        call->accept_told |= call->is_blocking;
        pending_review(client, call);
    }
    reply_free(client, reply);
    return true;
}

static bool read_lanes(ridl_client *client, struct provider *provider, unsigned spins)
{
    if (!provider->source.readers[RIDL_ROLE_OUTPUT])
        return read_result(client, provider, spins);
    while (!read_result(client, provider, 0) && !read_progress(client, provider)) {
        if (spins-- == 0)
            return false;
        cpu_relax();
    }
    return true;
}

RARE static void lose_provider(ridl_client *client, struct provider *provider)
{
    for (struct pending *call = client->calls; call < client->calls + client->options.max_calls;
         call++) {
        if (call->id && !call->answered) {
            call->answered = true;
            settle(client, call, RIDL_PEER_LOST);
            pending_free_if_over(client, call);
        }
    }
    sources_finish(&client->sources, &provider->source);
    let_go_if_unused(client, provider);
}

/* The lane is read to its end after `now`, since answers.c's accept_goal counts on that. */
RARE static void expire_calls(ridl_client *client, struct provider *provider, int64_t now)
{
    if (!provider->source.readers[RIDL_ROLE_RESULT]) {
        /* A server offers it with its first answer, and the control thread may lag. */
        struct lane_peer *peer = &provider->source.link->lanes[RIDL_ROLE_RESULT].peer;
        peer->read_notes(peer);
        sources_look(&client->sources);
    }
    source_catch_up(&provider->source, RIDL_ROLE_RESULT);
    while (read_result(client, provider, 0))
        continue;
    /* A settled call takes no more progress, and could not count what it missed. */
    for (uint32_t i = 0; i < client->options.progress_depth && read_progress(client, provider); i++)
        continue;
    client->first_timeout = RIDL_FOREVER;
    for (struct pending *call = client->calls; call < client->calls + client->options.max_calls;
         call++) {
        if (!call->id || call->settled)
            continue;
        if (timeout_of(call) <= now)
            settle(client, call, RIDL_TIMEOUT);
        else if (timeout_of(call) < client->first_timeout)
            client->first_timeout = timeout_of(call);
    }
}

ridl_status replies_read(ridl_client *client, unsigned spins)
{
    ridl_status status = sources_refresh(&client->sources);
    struct provider *provider = (struct provider *)client->sources.active;
    if (UNLIKELY(!provider)) {
        client->first_timeout = RIDL_FOREVER;
        return status == RIDL_OK ? RIDL_TIMEOUT : status;
    }
    /* Before the lanes, so that a stream of other calls' replies cannot put a timeout off. */
    if (client->first_timeout != RIDL_FOREVER &&
        UNLIKELY(quick_clock_now(&client->clock) >= client->first_timeout)) {
        expire_calls(client, provider, clock_now());
        return RIDL_OK;
    }
    if (read_lanes(client, provider, spins))
        return RIDL_OK;
    if (!provider->source.gone)
        return RIDL_TIMEOUT;
    lose_provider(client, provider);
    return RIDL_OK;
}
