#include "tools/ridl/play/cast.h"

#include "tools/ridl/bag/bag.h"
#include "tools/ridl/console.h"

#include <stdlib.h>
#include <string.h>

#define CALL_TIMEOUT RIDL_MS(5000)
enum {
    MOST_CALLS = 256
};

struct part {
    const struct track *track;
    struct part *lead; /* the first of those on the same live channel, which has the endpoint */
    ridl_node *node;   /* if this is the first part of it */
    ridl_codec *codec;
    ridl_publisher *publisher;
    ridl_client *client;
    struct {
        ridl_call recorded, live;
    } * calls; /* in flight */
    size_t call_count;
    bool has_complained;
};

static ridl_status find_node(struct cast *cast, struct part *part, ridl_node **node)
{
    for (const struct part *other = cast->parts; other < part; other++)
        if ((*node = other->node) && strcmp(other->track->node, part->track->node) == 0)
            return RIDL_OK;
    ridl_status status = ridl_node_open(part->track->node, NULL, &part->node);
    *node = part->node;
    return status;
}

static ridl_status open_endpoint(struct cast *cast, struct part *part, ridl_node *own_node,
                                 bool is_lossless)
{
    const struct track *track = part->track;
    const ridl_contract *contract = &track->contract;
    bool is_output = contract->kind == RIDL_OUTPUT_STREAM;
    const ridl_type *type = contract->types[is_output ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT];
    ridl_status status = type ? ridl_codec_open(type, &part->codec) : RIDL_OK;
    if (status != RIDL_OK)
        return status;
    if (is_output) {
        ridl_publisher_options options = {
            .history = track->channel->history, .lossless = is_lossless, .timeout = STOP_INTERVAL};
        ridl_node *node;
        status = find_node(cast, part, &node);
        return status == RIDL_OK
                   ? ridl_provide_publisher(node, contract, &options, &part->publisher)
                   : status;
    }
    if (contract->kind == RIDL_INPUT_STREAM) {
        ridl_publisher_options options = {.timeout = is_lossless ? STOP_INTERVAL : 0};
        return ridl_connect_publisher(own_node, contract, track->node, &options, &part->publisher);
    }
    part->calls = need_memory(calloc(MOST_CALLS, sizeof *part->calls));
    return ridl_connect_client(own_node, contract, track->node,
                               &(ridl_client_options){.max_calls = MOST_CALLS}, &part->client);
}

/* A provider that restarted with another type has two channels in the bag, and only one can live.
 */
static bool have_same_types(const ridl_contract *one, const ridl_contract *other)
{
    for (int role = 0; role < RIDL_ROLE_COUNT; role++) {
        const ridl_type *a = one->types[role], *b = other->types[role];
        if (a != b && (!a || !b || strcmp(a->hash, b->hash) != 0))
            return false;
    }
    return one->kind == other->kind;
}

bool cast_open(struct cast *cast, bag_reader *bag, const struct tracks *tracks, ridl_node *own_node,
               bool is_lossless)
{
    *cast = (struct cast){bag, tracks, need_memory(calloc(tracks->count, sizeof *cast->parts)),
                          .is_lossless = is_lossless};
    for (size_t i = 0; i < tracks->count; i++) {
        struct part *part = &cast->parts[i], *lead = cast->parts;
        const struct track *track = part->track = &tracks->track[i];
        if (!track->is_played)
            continue;
        while (!lead->track->is_played || !tracks_share_channel(lead->track, track))
            lead++;
        part->lead = have_same_types(&lead->track->contract, &track->contract) ? lead : NULL;
        if (lead == part && open_endpoint(cast, part, own_node, is_lossless) != RIDL_OK)
            return !complain("cannot play %s: %s", track->channel->topic, ridl_last_error());
    }
    return true;
}

size_t cast_reader_count(const struct cast *cast)
{
    size_t count = 0;
    for (const struct part *part = cast->parts; part < cast->parts + cast->tracks->count; part++)
        if (part->publisher && part->track->contract.kind == RIDL_OUTPUT_STREAM)
            count += ridl_reader_count(part->publisher);
    return count;
}

static ridl_status fill_loan(const struct cast *cast, const struct part *part,
                             const bag_message *message, void **loan)
{
    size_t size = bag_payload_size(cast->bag, message), room;
    ridl_status status = ridl_cdr_room(part->codec, message->data, size, &room);
    if (status == RIDL_OK)
        status = part->client ? ridl_loan_request(part->client, room, loan)
                              : ridl_loan(part->publisher, room, loan);
    if (status == RIDL_OK)
        ridl_cdr_decode(part->codec, message->data, size, *loan); /* sending tells of a failure */
    return status;
}

static size_t collect(struct part *part, int64_t timeout)
{
    ridl_update update;
    for (; part->call_count &&
           ridl_next_update(part->client, RIDL_ANY_CALL, timeout, &update) == RIDL_OK;
         timeout = 0) {
        ridl_release_reply(part->client, update.message);
        for (size_t i = 0; update.stage == RIDL_DONE && i < part->call_count; i++)
            if (part->calls[i].live == update.call)
                part->calls[i] = part->calls[--part->call_count];
    }
    return part->call_count;
}

size_t cast_collect(struct cast *cast)
{
    size_t count = 0;
    for (size_t i = 0; i < cast->tracks->count; i++)
        count += collect(&cast->parts[i], 0);
    return count;
}

static ridl_status send_call(struct cast *cast, struct part *part, const bag_message *message,
                             ridl_call recorded)
{
    collect(part, cast->is_lossless && part->call_count == MOST_CALLS ? STOP_INTERVAL : 0);
    void *request = NULL;
    ridl_call live;
    ridl_status status = part->codec ? fill_loan(cast, part, message, &request) : RIDL_OK;
    if (status == RIDL_OK)
        status = ridl_send_request(part->client, request, CALL_TIMEOUT, RIDL_FOREVER, &live);
    if (status == RIDL_OK) {
        part->calls[part->call_count].recorded = recorded;
        part->calls[part->call_count++].live = live;
    }
    return status;
}

/* A goal that was cancelled must not run further in the replay than it did. */
static void cancel_call(const struct part *part, ridl_call recorded)
{
    for (size_t i = 0; i < part->call_count; i++)
        if (part->calls[i].recorded == recorded)
            ridl_cancel(part->client, part->calls[i].live);
}

static bool give_up(struct cast *cast, struct part *part, const char *reason)
{
    if (!part->has_complained) {
        end_progress();
        say("cannot play a message of %s: %s", part->track->channel->topic, reason);
    }
    part->has_complained = true;
    cast->unsent++;
    return true;
}

bool cast_send(struct cast *cast, const bag_message *message)
{
    struct part *part = &cast->parts[message->channel], *lead = part->lead;
    if (!lead)
        return give_up(cast, part, "its type changed during the recording");
    ridl_status status;
    if (lead->client) {
        ridl_event event;
        ridl_call call;
        if (bag_call_event(cast->bag, message, &event, &call) != RIDL_OK)
            return give_up(cast, part, bag_last_error());
        if (event == RIDL_EVENT_CANCEL)
            cancel_call(lead, call);
        if (event != RIDL_EVENT_REQUEST)
            return true;
        status = send_call(cast, lead, message, call);
    } else {
        void *loan;
        status = fill_loan(cast, lead, message, &loan);
        status = status == RIDL_OK ? ridl_publish(lead->publisher, loan) : status;
    }
    /* At a set rate, what moves a robot is sent on time or not at all. */
    if (status == RIDL_FULL &&
        (cast->is_lossless || lead->track->contract.kind == RIDL_OUTPUT_STREAM))
        return false;
    cast->sent += status == RIDL_OK;
    return status == RIDL_OK || give_up(cast, part, ridl_last_error());
}

void cast_close(struct cast *cast)
{
    for (size_t i = cast->parts ? cast->tracks->count : 0; i-- > 0;) {
        struct part *part = &cast->parts[i];
        ridl_close(part->publisher);
        ridl_close(part->client);
        ridl_node_close(part->node);
        ridl_codec_close(part->codec);
        free(part->calls);
    }
    free(cast->parts);
}
