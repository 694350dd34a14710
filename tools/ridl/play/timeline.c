#include "tools/ridl/play/timeline.h"

#include "tools/ridl/bag/bag.h"
#include "tools/ridl/console.h"
#include "tools/ridl/play/controls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define SEEK_STEP RIDL_MS(5000)
#define FIRST_REACH RIDL_MS(250) /* of the search for history */
#define LOOK_PERIOD RIDL_MS(100)
#define READERS_PERIOD RIDL_MS(2)
#define LONGEST_WAIT 1e18
#define REST_AFTER_AN_INSTANT RIDL_MS(100)

/* `time` is the bag's, and `now` the monotonic clock's. */
struct timeline {
    struct cast *cast;
    const struct play_options *options;
    ridl_clock *clock;
    int64_t first_time, last_time;   /* what is played lies between these */
    int64_t anchor_time, anchor_now; /* the two clocks at one instant */
    int64_t sent_time;               /* of the last message since the last seek */
    int64_t next_look;
    bool is_held;   /* before the start */
    bool is_paused; /* by the user */
    bool is_damaged;
};

static double rate_of(const struct timeline *timeline)
{
    return timeline->is_held || timeline->is_paused ? 0 : timeline->options->rate;
}

static int64_t time_at(const struct timeline *timeline, int64_t now)
{
    double passed = (double)(now - timeline->anchor_now) * rate_of(timeline);
    return timeline->anchor_time +
           (int64_t)MIN(passed, (double)(timeline->last_time - timeline->anchor_time));
}

static void anchor(struct timeline *timeline, int64_t time)
{
    timeline->anchor_time = time;
    timeline->anchor_now = ridl_monotonic_ns();
    if (timeline->clock)
        ridl_clock_set(timeline->clock, time, rate_of(timeline));
}

static void look_around(struct timeline *timeline, int64_t now)
{
    timeline->next_look = now + LOOK_PERIOD;
    cast_collect(timeline->cast);
    const bag_summary *bag = bag_summary_of(timeline->cast->bag);
    if (progress_is_due())
        show_progress("%.1f of %.1f s, %" PRIu64 " sent%s",
                      (double)(time_at(timeline, now) - bag->start_time) / 1e9,
                      (double)(bag->end_time - bag->start_time) / 1e9, timeline->cast->sent,
                      timeline->is_paused ? ", paused" : "");
}

/* NULL after the last. */
static const bag_message *next_message(struct timeline *timeline, bool tells_damage)
{
    const bag_message *message;
    ridl_status status;
    while ((status = bag_next(timeline->cast->bag, &message)) != RIDL_OK) {
        end_progress();
        if (tells_damage)
            timeline->is_damaged = complain_of_bag();
        if (status != RIDL_INVALID)
            return NULL;
    }
    return message;
}

static uint32_t history_of(const struct track *track)
{
    return track->is_played && track->contract.kind == RIDL_OUTPUT_STREAM ? track->channel->history
                                                                          : 0;
}

struct search {
    bool is_open; /* the channel's history is still to be sent */
    uint64_t to_come;
};

/* One pass counts each channel's samples from `from` to before `time`, and another sends the last
 * of them, for the channels that have enough there. Whether any is left that has too few. */
static bool send_history_from(struct timeline *timeline, struct search *searches, int64_t from,
                              int64_t time)
{
    struct cast *cast = timeline->cast;
    const struct track *tracks = cast->tracks->track;
    const bag_message *message;
    for (size_t i = 0; i < cast->tracks->count; i++) {
        bag_select(cast->bag, i, searches[i].is_open);
        searches[i].to_come = 0;
    }
    bag_seek_between(cast->bag, from, time - 1);
    while (!should_stop() && (message = next_message(timeline, false)))
        searches[message->channel].to_come++;

    bool is_any_open = false, is_all = from == bag_summary_of(cast->bag)->start_time;
    for (size_t i = 0; i < cast->tracks->count; i++) {
        searches[i].is_open &= !is_all && searches[i].to_come < history_of(&tracks[i]);
        is_any_open |= searches[i].is_open;
        bag_select(cast->bag, i, !searches[i].is_open && searches[i].to_come);
    }
    bag_seek_between(cast->bag, from, time - 1);
    while (!should_stop() && (message = next_message(timeline, false)))
        if (--searches[message->channel].to_come < history_of(&tracks[message->channel]))
            while (!cast_send(cast, message) && !should_stop())
                continue;
    return is_any_open;
}

/* Reaches further back each time, so that a busy channel does not have the whole bag read. */
static void send_history(struct timeline *timeline, int64_t time)
{
    const struct tracks *tracks = timeline->cast->tracks;
    struct search *searches = need_memory(calloc(tracks->count, sizeof *searches));
    for (size_t i = 0; i < tracks->count; i++)
        searches[i].is_open = history_of(&tracks->track[i]) > 0;
    int64_t most = time - bag_summary_of(timeline->cast->bag)->start_time;
    for (int64_t reach = MIN(FIRST_REACH, most);
         send_history_from(timeline, searches, time - reach, time);)
        reach = reach < most / 16 ? reach * 16 : most;
    free(searches);
}

static void seek(struct timeline *timeline, int64_t time)
{
    struct cast *cast = timeline->cast;
    timeline->sent_time = time;
    anchor(timeline, time);
    if (time > bag_summary_of(cast->bag)->start_time)
        send_history(timeline, time);
    for (size_t i = 0; i < cast->tracks->count; i++)
        bag_select(cast->bag, i, cast->tracks->track[i].is_played);
    bag_seek(cast->bag, time);
    anchor(timeline, time);
}

static int64_t due_of(const struct timeline *timeline, int64_t time)
{
    if (timeline->is_paused)
        return RIDL_FOREVER;
    double rate = timeline->options->rate;
    double wait = rate > 0 ? (double)(time - timeline->anchor_time) / rate : 0;
    return timeline->anchor_now + (int64_t)MIN(wait, LONGEST_WAIT);
}

/* False if a seek or a stop came first. */
static bool await_time(struct timeline *timeline, int64_t time)
{
    for (int64_t reached = timeline->anchor_time;;) {
        int64_t due = due_of(timeline, time);
        enum control control = controls_await(MIN(due, timeline->next_look));
        int64_t now = ridl_monotonic_ns();
        if (control == CONTROL_CONTINUED)
            anchor(timeline, MAX(reached, MIN(timeline->sent_time, time)));
        reached = MIN(time_at(timeline, now), time);
        if (control == CONTROL_PAUSE) {
            timeline->is_paused = !timeline->is_paused;
            anchor(timeline, reached);
        } else if (control == CONTROL_BACK || control == CONTROL_FORWARD) {
            seek(timeline, control == CONTROL_BACK
                               ? reached - MIN(SEEK_STEP, reached - timeline->first_time)
                               : reached + MIN(SEEK_STEP, timeline->last_time - reached));
            return false;
        }
        if (now >= timeline->next_look)
            look_around(timeline, now);
        if (should_stop() || (control == CONTROL_NONE && now >= due))
            return !should_stop();
    }
}

/* Once more for each seek. */
static void play_to_the_end(struct timeline *timeline)
{
    const bag_message *message;
    while (!should_stop() && (message = next_message(timeline, true)) &&
           message->time <= timeline->last_time) {
        while (await_time(timeline, message->time)) {
            timeline->sent_time = message->time;
            if (timeline->options->rate == 0)
                anchor(timeline, message->time);
            if (cast_send(timeline->cast, message))
                break;
            anchor(timeline, message->time); /* a reader held it up, and must not get a rush */
        }
    }
}

/* As long as the usual gap between two messages. */
static void rest_between_loops(const struct timeline *timeline, uint64_t sent)
{
    double gap = (double)(timeline->last_time - timeline->first_time) / (double)MAX(sent - 1, 1);
    double rest = (gap > 0 ? gap : REST_AFTER_AN_INSTANT) / timeline->options->rate;
    sleep_until(ridl_monotonic_ns() + (int64_t)MIN(rest, LONGEST_WAIT));
}

static void await_audience(struct timeline *timeline, bool has_keys)
{
    const struct play_options *options = timeline->options;
    if (cast_reader_count(timeline->cast) < options->readers)
        say("waiting for %zu %s", options->readers, options->readers == 1 ? "reader" : "readers");
    while (cast_reader_count(timeline->cast) < options->readers &&
           sleep_until(ridl_monotonic_ns() + READERS_PERIOD))
        continue;
    if (options->paused)
        say("paused; %s goes on", has_keys ? "space" : "SIGUSR1");
    else if (has_keys)
        say("space pauses, and the arrow keys seek");
}

bool timeline_play(struct cast *cast, const struct play_options *options, ridl_clock *clock)
{
    const bag_summary *bag = bag_summary_of(cast->bag);
    int64_t first_time = bag->start_time + options->start;
    struct timeline timeline = {
        .cast = cast,
        .options = options,
        .clock = clock,
        .first_time = first_time,
        .last_time = first_time + MIN(options->duration - 1, bag->end_time - first_time),
        .is_held = true,
        .is_paused = options->paused,
    };
    anchor(&timeline, first_time);
    await_audience(&timeline, controls_open());
    timeline.is_held = false;
    for (bool goes_on = true; goes_on && !should_stop();) {
        uint64_t sent_before = cast->sent;
        seek(&timeline, first_time);
        play_to_the_end(&timeline);
        goes_on = options->loop && cast->sent > sent_before;
        if (goes_on && options->rate > 0)
            rest_between_loops(&timeline, cast->sent - sent_before);
    }
    while (cast_collect(cast) && sleep_until(ridl_monotonic_ns() + READERS_PERIOD))
        continue;
    end_progress();
    return !timeline.is_damaged;
}
