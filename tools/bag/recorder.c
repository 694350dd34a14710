/* It polls, since a reader that sleeps would cost each publisher a system call to wake it. */
#include "tools/bag/recorder.h"

#include "tools/bag/error.h"
#include "tools/bag/topics.h"

#include <ridl/ridl.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#define POLL_INTERVAL RIDL_MS(1)
#define FLUSH_INTERVAL RIDL_MS(250)

enum {
    QUEUE_DEPTH = 16000,
    MOST_OPEN_CALLS = 4096 /* past that, the oldest one's outcome is taken to be lost */
};

struct open_call {
    ridl_call id;
    uint32_t number;
};

/* One provider's channel, through all its restarts with the same types. */
struct track {
    ridl_provider provider;
    const ridl_contract *contract;
    ridl_subscriber *observer;
    ridl_codec *codecs[RIDL_ROLE_COUNT];
    uint32_t channels[EVENTS_ROLE + 1];
    ridl_role main_role; /* of a stream's samples, or the events; loss is counted there */
    const void *sample;  /* taken, and not yet appended */
    ridl_sample_info info;
    struct buffer open_calls;
    bool has_trouble;
    bool owes_first_sample; /* its provider came after us, and might not have waited */
    struct track *next, *next_ready;
};

struct bag_recorder {
    ridl_node *node;
    bag_writer *writer;
    bag_recorder_options options;
    ridl_watcher *watcher;
    struct track *tracks;
    int64_t start;       /* monotonic, */
    int64_t wall_offset; /* and fixed, so that setting the clock cannot reorder a bag */
    int64_t flushed;
    int64_t looked; /* 0 until the providers that were there are taken up */
    uint32_t last_call;
    struct buffer event;
    bag_progress progress;
};

static void tell(const bag_recorder *recorder, const ridl_provider *provider, const char *trouble)
{
    if (recorder->options.tell)
        recorder->options.tell(provider, trouble, recorder->options.user);
}

static void close_track(struct track *track)
{
    ridl_close(track->observer);
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        ridl_codec_close(track->codecs[role]);
    ridl_contract_free(track->contract);
    buffer_free(&track->open_calls);
    free(track);
}

static bool would_link(const struct track *known, const struct track *track)
{
    const ridl_contract *a = known->contract, *b = track->contract;
    bool is_same = strcmp(known->provider.channel, track->provider.channel) == 0 &&
                   a->kind == b->kind && a->major_version == b->major_version;
    for (size_t role = 0; is_same && role < RIDL_ROLE_COUNT; role++)
        is_same = strcmp(a->types[role] ? a->types[role]->hash : "",
                         b->types[role] ? b->types[role]->hash : "") == 0;
    return is_same;
}

/* With its provider gone, a contract would have come from our own files. */
static ridl_status load_contract(ridl_node *node, struct track *track)
{
    const ridl_provider *provider = &track->provider;
    ridl_provider *living;
    size_t count, at = 0;
    ridl_status status =
        bag_relay(ridl_contract_load(node, provider->contract, provider->node, &track->contract));
    if (ridl_list_providers(node, provider->contract, &living, &count) != RIDL_OK)
        return bag_fail(RIDL_SYSTEM, "%s", ridl_last_error());
    while (at < count && strcmp(living[at].channel, provider->channel) != 0)
        at++;
    free(living);
    return at < count ? status
                      : bag_fail(RIDL_NO_PROVIDER,
                                 "its provider came and went before the recorder could connect");
}

static ridl_status observe(bag_recorder *recorder, struct track *track)
{
    const ridl_contract *contract = track->contract;
    track->main_role = contract->kind == RIDL_OUTPUT_STREAM  ? RIDL_ROLE_OUTPUT
                       : contract->kind == RIDL_INPUT_STREAM ? RIDL_ROLE_INPUT
                                                             : EVENTS_ROLE;
    ridl_subscriber_options options = {.observer = true, .depth = QUEUE_DEPTH};
    ridl_status status = ridl_connect_subscriber(recorder->node, contract, track->provider.node,
                                                 &options, &track->observer);
    for (size_t role = 0; status == RIDL_OK && role < RIDL_ROLE_COUNT; role++)
        if (contract->types[role])
            status = ridl_codec_open(contract->types[role], &track->codecs[role]);
    if (status != RIDL_OK)
        return bag_relay(status);
    return topics_add(recorder->writer, track->provider.node, contract, track->provider.history,
                      track->channels);
}

static void take_up(bag_recorder *recorder, const ridl_provider *provider)
{
    struct track *track = calloc(1, sizeof *track), **end = &recorder->tracks;
    if (!track) {
        tell(recorder, provider, "there is not enough memory");
        return;
    }
    track->provider = *provider;
    track->owes_first_sample = recorder->looked && provider->kind == RIDL_OUTPUT_STREAM;
    ridl_status status = load_contract(recorder->node, track);
    while (status == RIDL_OK && *end && !would_link(*end, track))
        end = &(*end)->next;
    if (status == RIDL_OK && *end) {
        close_track(track);
        return;
    }
    if (status == RIDL_OK)
        status = observe(recorder, track);
    tell(recorder, provider, status == RIDL_OK ? NULL : bag_last_error());
    if (status == RIDL_OK)
        *end = track;
    else
        close_track(track);
}

static ridl_status take_up_providers(bag_recorder *recorder, int64_t timeout)
{
    const bag_recorder_options *options = &recorder->options;
    ridl_provider provider;
    ridl_status status;
    for (; (status = ridl_next_provider(recorder->watcher, timeout, &provider)) == RIDL_OK;
         timeout = 0) {
        if (!provider.present)
            continue;
        if (!options->wants || options->wants(&provider, options->user))
            take_up(recorder, &provider);
        ridl_greet_provider(recorder->watcher, &provider);
    }
    return status == RIDL_TIMEOUT ? RIDL_OK : bag_relay(status);
}

ridl_status bag_recorder_open(ridl_node *node, bag_writer *writer,
                              const bag_recorder_options *options, bag_recorder **opened)
{
    bag_recorder *recorder = *opened = calloc(1, sizeof *recorder);
    if (!recorder)
        return bag_fail_memory();
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    int64_t now = ridl_monotonic_ns();
    *recorder = (bag_recorder){.node = node,
                               .writer = writer,
                               .options = options ? *options : (bag_recorder_options){0},
                               .start = now,
                               .wall_offset = wall.tv_sec * RIDL_MS(1000) + wall.tv_nsec - now,
                               .flushed = now};
    ridl_status status = bag_relay(ridl_watch_providers_first(node, NULL, &recorder->watcher));
    if (status == RIDL_OK)
        status = take_up_providers(recorder, 0);
    recorder->looked = now;
    if (status != RIDL_OK) {
        bag_recorder_close(recorder);
        *opened = NULL;
    }
    return status;
}

void bag_recorder_close(bag_recorder *recorder)
{
    if (!recorder)
        return;
    ridl_close(recorder->watcher);
    for (struct track *track = recorder->tracks, *next; track; track = next) {
        next = track->next;
        close_track(track);
    }
    buffer_free(&recorder->event);
    free(recorder);
}

static void count_loss(bag_recorder *recorder, uint32_t channel, uint64_t count)
{
    bag_add_loss(recorder->writer, channel, count);
    recorder->progress.lost += count;
}

static bool has_sample(bag_recorder *recorder, struct track *track)
{
    if (track->sample)
        return true;
    ridl_status status = ridl_take(track->observer, 0, &track->sample);
    if (status == RIDL_PEER_LOST)
        status = ridl_take(track->observer, 0, &track->sample);
    if (status == RIDL_OK) {
        track->info = ridl_info(track->observer, track->sample);
        track->has_trouble = false;
        if (track->owes_first_sample)
            track->info.lost = track->info.sequence - 1;
        track->owes_first_sample = false;
        if (track->info.lost)
            count_loss(recorder, track->channels[track->main_role], track->info.lost);
        return true;
    }
    track->sample = NULL;
    /* A provider that comes back with other types gets a track of its own. */
    if (status != RIDL_TIMEOUT && status != RIDL_PEER_LOST && status != RIDL_MISMATCH &&
        !track->has_trouble) {
        track->has_trouble = true;
        tell(recorder, &track->provider, ridl_last_error());
    }
    return false;
}

static ridl_status append(bag_recorder *recorder, const struct track *track, ridl_role role,
                          size_t size, void **data)
{
    int64_t published = track->info.publish_time;
    bag_message message = {.channel = track->channels[role],
                           .sequence = (uint32_t)track->info.sequence,
                           .time = MAX(published, recorder->start) + recorder->wall_offset,
                           .publish_time = published + recorder->wall_offset,
                           .size = size};
    recorder->progress.message_count++;
    recorder->progress.bytes += size;
    return bag_append(recorder->writer, &message, data);
}

/* `call` is NULL on a stream. */
static ridl_status append_payload(bag_recorder *recorder, const struct track *track, ridl_role role,
                                  const uint32_t *call)
{
    size_t size;
    if (ridl_cdr_size(track->codecs[role], track->sample, &size) != RIDL_OK) {
        count_loss(recorder, track->channels[role], 1);
        return RIDL_OK;
    }
    size_t padding = call ? -size % sizeof *call : 0;
    void *data;
    ridl_status status =
        append(recorder, track, role, size + (call ? padding + sizeof *call : 0), &data);
    if (status != RIDL_OK)
        return status;
    if (call)
        memcpy((char *)memset((char *)data + size, 0, padding) + padding, call, sizeof *call);
    return bag_relay(ridl_cdr_encode(track->codecs[role], track->sample, data, size, &size));
}

/* A provider's own ids start again when it does, so the bag numbers its calls itself. */
static uint32_t number_call(bag_recorder *recorder, struct track *track,
                            const ridl_observation *seen)
{
    struct buffer *open = &track->open_calls;
    struct open_call *calls = ITEMS_OF(*open, struct open_call), call = {seen->call, 0};
    size_t count = COUNT_IN(*open, struct open_call), at = count;
    while (at > 0 && calls[at - 1].id != call.id)
        at--;
    call.number =
        at && seen->event != RIDL_EVENT_REQUEST ? calls[at - 1].number : ++recorder->last_call;
    if (at || (count == MOST_OPEN_CALLS && ++at)) {
        memmove(&calls[at - 1], &calls[at], (count - at) * sizeof call);
        open->size -= sizeof call;
    }
    if (seen->event != RIDL_EVENT_OUTCOME)
        put_bytes(open, &call, sizeof call);
    return call.number;
}

static ridl_status append_call(bag_recorder *recorder, struct track *track)
{
    ridl_observation seen;
    ridl_status status = bag_relay(ridl_observed(track->observer, track->sample, &seen));
    if (status != RIDL_OK)
        return status;
    uint32_t number = number_call(recorder, track, &seen);
    if (seen.type)
        status = append_payload(recorder, track, seen.role, &number);
    if (status != RIDL_OK || seen.event == RIDL_EVENT_PROGRESS)
        return status;
    struct buffer *event = &recorder->event;
    call_event_encode(event, number, &seen);
    void *data;
    status = event->failed ? bag_fail_memory()
                           : append(recorder, track, EVENTS_ROLE, event->size, &data);
    if (status == RIDL_OK)
        memcpy(data, event->data, event->size);
    return status;
}

/* Always the oldest sample of any track, until all are newer than `horizon`. */
static ridl_status append_until(bag_recorder *recorder, int64_t horizon, int64_t patience)
{
    struct track *ready = NULL;
    for (struct track *track = recorder->tracks; track; track = track->next)
        if (has_sample(recorder, track)) {
            track->next_ready = ready;
            ready = track;
        }
    ridl_status status;
    while ((status = bag_wait(recorder->writer, patience)) == RIDL_OK && ready) {
        struct track **oldest = &ready;
        for (struct track **other = &ready->next_ready; *other; other = &(*other)->next_ready)
            if ((*other)->info.publish_time <= (*oldest)->info.publish_time)
                oldest = other;
        struct track *track = *oldest;
        if (track->info.publish_time > horizon)
            break;
        status = track->main_role == EVENTS_ROLE
                     ? append_call(recorder, track)
                     : append_payload(recorder, track, track->main_role, NULL);
        ridl_release(track->observer, track->sample);
        track->sample = NULL;
        if (status != RIDL_OK)
            break;
        if (!has_sample(recorder, track))
            *oldest = track->next_ready;
    }
    return status == RIDL_FULL ? RIDL_OK : status;
}

ridl_status bag_recorder_step(bag_recorder *recorder)
{
    int64_t pause = recorder->looked + POLL_INTERVAL - ridl_monotonic_ns();
    ridl_status status = take_up_providers(recorder, MAX(pause, 0));
    int64_t now = recorder->looked = ridl_monotonic_ns();
    if (status == RIDL_OK)
        status = append_until(recorder, now, 0);
    if (now - recorder->flushed >= FLUSH_INTERVAL) {
        bag_flush(recorder->writer);
        recorder->flushed = now;
    }
    return status;
}

ridl_status bag_recorder_drain(bag_recorder *recorder)
{
    /* Publish times come from a quicker clock, which may be a little ahead. */
    return append_until(recorder, ridl_monotonic_ns() + POLL_INTERVAL, RIDL_FOREVER);
}

bag_progress bag_recorder_progress(const bag_recorder *recorder)
{
    return recorder->progress;
}
