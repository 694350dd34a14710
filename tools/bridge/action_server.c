/* A command as a ROS 2 action. */
#include "tools/bridge/action.h"
#include "tools/ridl/address.h"

#include <stdlib.h>
#include <utlist.h>

#define RESULT_LIFE RIDL_MS(60000)

enum {
    MOST_RESULTS = 256, /* kept for clients that have yet to ask */
    MOST_ASKERS = 8
};

/* Of action_msgs/srv/CancelGoal. */
enum cancel_code {
    CANCEL_BEGUN,
    CANCEL_REJECTED,
    CANCEL_UNKNOWN_GOAL,
    CANCEL_TERMINATED
};

struct goal {
    struct goal_id id;
    ridl_call call;
    enum goal_status status; /* unknown until it is accepted */
    int64_t stamp, expiry;
    struct request_id sent_by, askers[MOST_ASKERS];
    size_t asker_count;
    struct parcel *result; /* with its status, once it has ended */
    struct goal *next;
};

struct server {
    struct action action;
    struct goal *goals; /* oldest first */
    size_t result_count;
};

static struct goal *find_goal(const struct server *server, const struct goal_id *id)
{
    struct goal *goal = server->goals;
    while (goal && !is_same_goal(&goal->id, id))
        goal = goal->next;
    return goal;
}

static void forget(struct server *server, struct goal *goal)
{
    LL_DELETE(server->goals, goal);
    if (goal->result) {
        server->result_count--;
        parcel_free(goal->result);
    }
    free(goal);
}

static void put_goal_info(struct parcel *parcel, const struct goal *goal)
{
    put_bytes(parcel, &goal->id, sizeof goal->id);
    put_stamp(parcel, goal->stamp);
}

static void send_statuses(struct route *route)
{
    const struct server *server = route->state;
    struct parcel *parcel = parcel_new();
    size_t count = 0;
    for (const struct goal *goal = server->goals; goal; goal = goal->next)
        count += goal->status != GOAL_UNKNOWN;
    put_number(parcel, 4, count);
    for (const struct goal *goal = server->goals; goal; goal = goal->next)
        if (goal->status != GOAL_UNKNOWN) {
            put_goal_info(parcel, goal);
            put_number(parcel, 1, goal->status);
        }
    route_send(route, server->action.status, parcel);
}

/* A stamp of 0 rejects it. */
static void answer_goal(struct route *route, const struct request_id *id, int64_t stamp)
{
    struct server *server = route->state;
    struct parcel *reply = service_parcel(id->client, id->number);
    put_number(reply, 1, stamp != 0);
    put_stamp(reply, stamp);
    service_reply(route, &server->action.send_goal, id, reply);
}

static void take_goals(struct route *route)
{
    struct server *server = route->state;
    struct goal new = {0};
    bool is_late;
    for (struct parcel *parcel;
         (parcel = service_take(route, &server->action.send_goal, &new.sent_by, &is_late));
         port_release(parcel)) {
        get_bytes(parcel, &new.id, sizeof new.id);
        if (is_late || find_goal(server, &new.id) ||
            forward_request(route, parcel, route->plan->timeout, &new.call) != RIDL_OK) {
            answer_goal(route, &new.sent_by, 0);
            continue;
        }
        struct goal *goal = need_memory(malloc(sizeof *goal));
        *goal = new;
        LL_APPEND(server->goals, goal);
    }
}

static struct parcel *make_result(struct route *route, enum goal_status status, const void *message)
{
    const struct server *server = route->state;
    struct parcel *result = parcel_new();
    if (message)
        put_message(result, server->action.result_codec, message);
    if (result->size == CDR_HEADER) {
        status = result->is_bad ? GOAL_ABORTED : status;
        put_zeros(result, 1, 1);
        put_role(route, result, RIDL_ROLE_RESULT, NULL);
    }
    result->bytes[CDR_HEADER] = (unsigned char)status;
    return result;
}

static void send_result(struct route *route, const struct request_id *id,
                        const struct parcel *result)
{
    struct server *server = route->state;
    struct parcel *reply = service_parcel(id->client, id->number);
    put_bytes(reply, result->bytes + CDR_HEADER, result->size - CDR_HEADER);
    service_reply(route, &server->action.get_result, id, reply);
}

static void take_result_requests(struct route *route)
{
    struct server *server = route->state;
    struct request_id id;
    for (struct parcel *parcel;
         (parcel = service_take(route, &server->action.get_result, &id, NULL));
         port_release(parcel)) {
        struct goal_id wanted;
        get_bytes(parcel, &wanted, sizeof wanted);
        struct goal *goal = is_whole(route, parcel) ? find_goal(server, &wanted) : NULL;
        if (goal && goal->result) {
            send_result(route, &id, goal->result);
        } else if (goal && goal->status != GOAL_UNKNOWN && goal->asker_count < MOST_ASKERS) {
            goal->askers[goal->asker_count++] = id;
        } else {
            struct parcel *unknown = make_result(route, GOAL_UNKNOWN, NULL);
            send_result(route, &id, unknown);
            parcel_free(unknown);
        }
    }
}

/* It covers the goal that it names and all up to its stamp, or with neither all. */
static void cancel_goals(struct route *route, const struct request_id *id,
                         const struct goal_id *named, int64_t stamp)
{
    struct server *server = route->state;
    bool names_one = !is_same_goal(named, &(struct goal_id){0});
    const struct goal *cancelled[MOST_CALLS], *only = find_goal(server, named);
    size_t count = 0;
    for (struct goal *goal = server->goals; goal; goal = goal->next) {
        bool is_covered = goal == only || goal->stamp <= stamp || (!names_one && stamp == 0);
        if (is_covered && !goal->result && goal->status != GOAL_UNKNOWN &&
            ridl_cancel(route->endpoint, goal->call) == RIDL_OK) {
            goal->status = GOAL_CANCELING;
            cancelled[count++] = goal;
        }
    }
    enum cancel_code code = count ? CANCEL_BEGUN : CANCEL_REJECTED;
    if (names_one && stamp == 0 && (!only || only->result))
        code = only ? CANCEL_TERMINATED : CANCEL_UNKNOWN_GOAL;
    struct parcel *reply = service_parcel(id->client, id->number);
    put_number(reply, 1, code);
    put_number(reply, 4, count);
    for (size_t i = 0; i < count; i++)
        put_goal_info(reply, cancelled[i]);
    service_reply(route, &server->action.cancel_goal, id, reply);
    if (count)
        send_statuses(route);
}

static void take_cancels(struct route *route)
{
    struct server *server = route->state;
    struct request_id id;
    for (struct parcel *parcel;
         (parcel = service_take(route, &server->action.cancel_goal, &id, NULL));
         port_release(parcel)) {
        struct goal_id named;
        get_bytes(parcel, &named, sizeof named);
        int64_t stamp = DDS_SECS((int32_t)get_number(parcel, 4));
        stamp += (int64_t)get_number(parcel, 4);
        if (is_whole(route, parcel))
            cancel_goals(route, &id, &named, stamp);
    }
}

static void end_goal(struct route *route, struct goal *goal, ridl_status outcome,
                     const void *message)
{
    struct server *server = route->state;
    if (goal->status == GOAL_UNKNOWN) {
        answer_goal(route, &goal->sent_by, 0);
        forget(server, goal);
        return;
    }
    goal->status = outcome == RIDL_OK          ? GOAL_SUCCEEDED
                   : outcome == RIDL_CANCELLED ? GOAL_CANCELED
                                               : GOAL_ABORTED;
    goal->result = make_result(route, goal->status, message);
    goal->expiry = deadline_in(RESULT_LIFE);
    server->result_count++;
    send_statuses(route);
    for (size_t i = 0; i < goal->asker_count; i++)
        send_result(route, &goal->askers[i], goal->result);
}

static void apply(struct route *route, struct goal *goal, const ridl_update *update)
{
    const struct server *server = route->state;
    if (update->stage == RIDL_DONE) {
        route_count(route, FAILED, *update->reason != 0, "%s", update->reason);
        end_goal(route, goal, update->outcome, update->message);
    } else if (update->stage == RIDL_ACCEPTED) {
        goal->status = GOAL_EXECUTING;
        goal->stamp = dds_time();
        answer_goal(route, &goal->sent_by, goal->stamp);
        send_statuses(route);
    } else if (port_match_count(server->action.feedback)) {
        struct parcel *parcel = parcel_new();
        put_bytes(parcel, &goal->id, sizeof goal->id);
        put_role(route, parcel, RIDL_ROLE_OUTPUT, update->message);
        route_send(route, server->action.feedback, parcel);
    }
}

static bool step(struct route *route)
{
    struct server *server = route->state;
    struct goal *goal, *next;
    take_goals(route);
    for (ridl_update update = {0}; next_update(route, &update);) {
        LL_SEARCH_SCALAR(server->goals, goal, call, update.call);
        if (goal)
            apply(route, goal, &update);
    }
    take_cancels(route);
    take_result_requests(route);
    for (goal = server->goals; goal; goal = next) {
        next = goal->next;
        if (goal->result &&
            (server->result_count > MOST_RESULTS || ridl_monotonic_ns() > goal->expiry))
            forget(server, goal);
    }
    return true;
}

static bool open_goals(struct route *route)
{
    struct server *server = route->state;
    return action_open(route, &server->action);
}

static void close_goals(struct route *route)
{
    struct server *server = route->state;
    for (struct goal *goal = server->goals, *next; goal; goal = next) {
        next = goal->next;
        if (!goal->result)
            end_goal(route, goal, RIDL_PEER_LOST, NULL);
    }
    while (server->goals)
        forget(server, server->goals);
    action_close(&server->action);
}

const struct carrier action_server = {sizeof(struct server), false, open_goals, step, close_goals};
