/* Queries and commands between two bridges.
 *
 * A request is sent once. The importer then keeps asking after the call, and the exporter says so
 * if it knows nothing of it. So whatever the network loses, the caller gets one outcome. */
#include "tools/bridge/calls.h"
#include "tools/bridge/clocks.h"
#include "tools/bridge/envelope.h"
#include "tools/bridge/network.h"
#include "tools/ridl/address.h"

#define KEEP_PERIOD RIDL_MS(200)

struct call {
    ridl_call local; /* 0: this place is free */
    uint64_t bridge, caller, number;
    int64_t kept; /* when the importer last asked after it */
    bool is_cancelled, is_over_there;
};

struct calls {
    struct port *writer, *reader;
    uint64_t caller;
    int64_t next_hello;
    struct call open[MOST_CALLS];
};

static struct call *find_local(struct calls *calls, ridl_call local)
{
    for (struct call *call = calls->open; call < calls->open + MOST_CALLS; call++)
        if (call->local == local)
            return call;
    return NULL;
}

static struct call *find_remote(struct calls *calls, const struct envelope *envelope)
{
    for (struct call *call = calls->open; call < calls->open + MOST_CALLS; call++)
        if (call->local && call->caller == envelope->caller && call->number == envelope->number)
            return call;
    return NULL;
}

static bool open_ports(struct route *route)
{
    struct calls *calls = route->state;
    calls->caller = new_identity();
    calls->writer =
        envelope_open_port(route, (struct port_plan){.is_writer = true, .depth = CALL_DEPTH});
    calls->reader = envelope_open_port(route, (struct port_plan){.depth = CALL_DEPTH});
    return calls->writer && calls->reader;
}

static void answer(struct route *route, struct envelope envelope, enum verb verb,
                   ridl_status outcome, const char *reason)
{
    const struct calls *calls = route->state;
    envelope.verb = verb;
    envelope.outcome = outcome;
    envelope.reason = reason;
    envelope_send(route, calls->writer, &envelope, RIDL_ROLE_RESULT, NULL);
}

static void start_call(struct route *route, struct envelope *envelope, struct parcel *parcel)
{
    if (!envelope_is_on_time(route, envelope)) {
        answer(route, *envelope, VERB_DONE, RIDL_FAILED,
               "it reached the other host late, and was not run");
        return;
    }
    int64_t now = ridl_monotonic_ns(), deadline = envelope->deadline;
    if (deadline <= now) {
        route_count(route, LATE, 1, "its caller's timeout had passed");
        answer(route, *envelope, VERB_DONE, RIDL_TIMEOUT, NULL);
        return;
    }
    struct call *call = find_local(route->state, 0);
    ridl_call local;
    if (!call)
        answer(route, *envelope, VERB_DONE, RIDL_FAILED, "the other bridge has too many calls");
    else if (forward_request(route, parcel, deadline == RIDL_FOREVER ? deadline : deadline - now,
                             &local) != RIDL_OK)
        answer(route, *envelope, VERB_DONE, RIDL_FAILED, ridl_last_error());
    else
        *call =
            (struct call){local, envelope->bridge, envelope->caller, envelope->number, .kept = now};
}

static void cancel(struct route *route, struct call *call)
{
    if (!call->is_cancelled)
        ridl_cancel(route->endpoint, call->local); /* refused unless it is interruptible */
    call->is_cancelled = true;
}

static void hear_importer(struct route *route, struct envelope *envelope, struct parcel *parcel)
{
    struct call *call = find_remote(route->state, envelope);
    if (envelope->verb == VERB_HELLO) {
        answer(route, *envelope, VERB_WELCOME, RIDL_OK, NULL);
    } else if (envelope->verb == VERB_REQUEST) {
        if (!call)
            start_call(route, envelope, parcel);
    } else if (!call) {
        answer(route, *envelope, VERB_DONE, RIDL_FAILED,
               "the network lost it or its outcome, so it may have run");
    } else {
        call->kept = ridl_monotonic_ns();
        if (envelope->verb == VERB_CANCEL)
            cancel(route, call);
    }
}

static bool step_exporter(struct route *route)
{
    static const enum verb verbs[] = {
        [RIDL_ACCEPTED] = VERB_ACCEPTED, [RIDL_PROGRESS] = VERB_PROGRESS, [RIDL_DONE] = VERB_DONE};
    struct calls *calls = route->state;
    struct envelope envelope;
    for (struct parcel *parcel; (parcel = envelope_take(route, calls->reader, &envelope, NULL));
         port_release(parcel))
        hear_importer(route, &envelope, parcel);

    for (ridl_update update = {0}; next_update(route, &update);) {
        struct call *call = find_local(calls, update.call);
        bool is_done = update.stage == RIDL_DONE;
        envelope = (struct envelope){.caller = call->caller,
                                     .number = call->number,
                                     .verb = verbs[update.stage],
                                     .outcome = update.outcome,
                                     .reason = update.reason};
        envelope_send(route, calls->writer, &envelope,
                      is_done ? RIDL_ROLE_RESULT : RIDL_ROLE_OUTPUT, update.message);
        if (is_done)
            call->local = 0;
    }

    /* A caller that is cut off counts as one that has died. */
    int64_t oldest = ridl_monotonic_ns() - link_timeout() - KEEP_PERIOD;
    for (struct call *call = calls->open; call < calls->open + MOST_CALLS; call++)
        if (call->local && (call->kept < oldest || !is_in_touch(call->bridge)))
            cancel(route, call);
    return true;
}

static bool open_exporter(struct route *route)
{
    return open_client(route) && open_ports(route);
}

const struct carrier call_exporter = {sizeof(struct calls), false, open_exporter, step_exporter,
                                      NULL};

static void ask_after(struct route *route, struct call *call)
{
    const struct calls *calls = route->state;
    struct envelope envelope = {.caller = calls->caller,
                                .number = call->number,
                                .verb = call->is_cancelled ? VERB_CANCEL : VERB_KEEP};
    call->kept = ridl_monotonic_ns();
    envelope_send(route, calls->writer, &envelope, RIDL_ROLE_INPUT, NULL);
}

static void give_up(struct route *route, struct call *call)
{
    call->is_cancelled = true;
    ask_after(route, call);
    fail_call(route, call->local, "its caller has stopped waiting");
    call->local = 0;
}

static void end_call(struct route *route, struct call *call, const struct envelope *envelope,
                     struct parcel *parcel)
{
    ridl_status outcome = envelope->outcome;
    if (outcome == RIDL_TIMEOUT) { /* the caller's own comes a moment later */
        call->is_over_there = true;
        return;
    }
    if (outcome == RIDL_REJECTED)
        ridl_reject(route->endpoint, call->local, envelope->reason);
    else if (outcome == RIDL_OK || outcome == RIDL_CANCELLED || envelope->has_message ||
             !*envelope->reason)
        forward_result(route, call->local, outcome, parcel,
                       envelope->has_message ? route->codecs[RIDL_ROLE_RESULT] : NULL);
    else
        fail_call(route, call->local, envelope->reason);
    call->local = 0;
}

/* False if the provider was lost. */
static bool hear_exporter(struct route *route, const struct envelope *envelope,
                          struct parcel *parcel)
{
    struct calls *calls = route->state;
    struct call *call = find_remote(calls, envelope);
    if (envelope->verb == VERB_WELCOME && envelope->caller == calls->caller && !route->endpoint)
        open_server(route);
    if (!call || call->is_over_there)
        return true;
    if (envelope->outcome == RIDL_PEER_LOST)
        return false;
    if (envelope->verb == VERB_ACCEPTED && ridl_accept(route->endpoint, call->local) != RIDL_OK)
        give_up(route, call);
    else if (envelope->verb == VERB_PROGRESS)
        forward_progress(route, call->local, parcel);
    else if (envelope->verb == VERB_DONE)
        end_call(route, call, envelope, parcel);
    return true;
}

static void send_request(struct route *route, ridl_call local, const void *request)
{
    struct calls *calls = route->state;
    struct call *call = find_local(calls, 0);
    struct envelope envelope = {.caller = calls->caller,
                                .number = local,
                                .verb = VERB_REQUEST,
                                .time = ridl_monotonic_ns(),
                                .deadline = ridl_state(route->endpoint, local).deadline};
    if (!call)
        fail_call(route, local, "the bridge has too many calls");
    else if (!envelope_send(route, calls->writer, &envelope, RIDL_ROLE_INPUT, request))
        fail_call(route, local, "the bridge could not send it");
    else
        *call =
            (struct call){local, .caller = calls->caller, .number = local, .kept = envelope.time};
}

static void tend(struct route *route, struct call *call)
{
    ridl_call_state state = ridl_state(route->endpoint, call->local);
    bool is_news = state.cancel_asked && !call->is_cancelled;
    call->is_cancelled |= is_news;
    if (state.abandoned)
        give_up(route, call);
    else if (!call->is_over_there && (is_news || ridl_monotonic_ns() - call->kept > KEEP_PERIOD))
        ask_after(route, call);
}

static bool step_importer(struct route *route)
{
    struct calls *calls = route->state;
    struct envelope envelope = {.caller = calls->caller, .verb = VERB_HELLO};
    if (!route->endpoint && ridl_monotonic_ns() >= calls->next_hello) {
        calls->next_hello = deadline_in(TICK);
        envelope_send(route, calls->writer, &envelope, RIDL_ROLE_INPUT, NULL);
    }
    bool has_provider = true;
    for (struct parcel *parcel; (parcel = envelope_take(route, calls->reader, &envelope, NULL));
         port_release(parcel))
        has_provider &= hear_exporter(route, &envelope, parcel);
    if (!has_provider)
        return route_say(route, "the provider was lost");

    ridl_call local;
    for (const void *request; next_request(route, &local, &request);)
        send_request(route, local, request);
    for (struct call *call = calls->open; call < calls->open + MOST_CALLS; call++)
        if (call->local)
            tend(route, call);
    return true;
}

static void close_importer(struct route *route)
{
    struct calls *calls = route->state;
    for (struct call *call = calls->open; call < calls->open + MOST_CALLS; call++)
        if (call->local) {
            route_count(route, FAILED, 1, "the link ended with the call open");
            call->is_cancelled = true;
            ask_after(route, call);
        }
}

const struct carrier call_importer = {sizeof(struct calls), false, open_ports, step_importer,
                                      close_importer};
