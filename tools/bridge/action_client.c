/* A ROS 2 action as a command. Each request about a goal has its call as its number. */
#include "tools/bridge/action.h"

struct goal {
    ridl_call call;                 /* 0: this place is free */
    int64_t deadline;               /* of its acceptance */
    dds_instance_handle_t taken_by; /* 0 until it is accepted */
    bool is_cancelled;
};

struct client {
    struct action action;
    struct goal goals[MOST_CALLS];
};

static struct goal *find_goal(struct client *client, ridl_call call)
{
    for (struct goal *goal = client->goals; goal < client->goals + MOST_CALLS; goal++)
        if (goal->call == call)
            return goal;
    return NULL;
}

/* So a goal that was given up can still be cancelled if its acceptance comes after all. */
static struct goal_id id_of(const struct client *client, ridl_call call)
{
    struct goal_id id;
    memcpy(id.bytes, &client->action.send_goal.identity, 8);
    memcpy(id.bytes + 8, &call, 8);
    return id;
}

static struct parcel *start_request(const struct client *client, const struct service *service,
                                    ridl_call call)
{
    struct parcel *parcel = service_parcel(service->identity, call);
    struct goal_id id = id_of(client, call);
    put_bytes(parcel, &id, sizeof id);
    return parcel;
}

static void cancel(struct route *route, ridl_call call)
{
    const struct client *client = route->state;
    struct parcel *parcel = start_request(client, &client->action.cancel_goal, call);
    put_stamp(parcel, 0);
    route_send(route, client->action.cancel_goal.requests, parcel);
}

static void send_goal(struct route *route, ridl_call call, const void *message)
{
    struct client *client = route->state;
    struct goal *goal = find_goal(client, 0);
    if (!goal) {
        fail_call(route, call, "the bridge has too many calls");
        return;
    }
    struct parcel *parcel = start_request(client, &client->action.send_goal, call);
    put_role(route, parcel, RIDL_ROLE_INPUT, message);
    if (route_send(route, client->action.send_goal.requests, parcel))
        *goal = (struct goal){.call = call, .deadline = own_deadline(route, call)};
    else
        fail_call(route, call, "the bridge could not send it");
}

static void take_acceptances(struct route *route)
{
    struct client *client = route->state;
    struct action *action = &client->action;
    struct request_id id;
    for (struct parcel *parcel; (parcel = service_take(route, &action->send_goal, &id, NULL));
         port_release(parcel)) {
        struct goal *goal = find_goal(client, id.number);
        bool is_accepted = get_number(parcel, 1);
        if (!id.number || !is_whole(route, parcel) || (goal && goal->taken_by))
            continue;
        if (goal && is_accepted && ridl_accept(route->endpoint, goal->call) == RIDL_OK) {
            goal->taken_by = id.writer;
            route_send(route, action->get_result.requests,
                       start_request(client, &action->get_result, goal->call));
            continue;
        }
        if (is_accepted)
            cancel(route, id.number);
        else if (goal)
            ridl_reject(route->endpoint, goal->call, "the ROS 2 server rejected it");
        if (goal)
            goal->call = 0;
    }
}

static void take_feedback(struct route *route)
{
    struct client *client = route->state;
    struct arrival arrival;
    for (struct parcel *parcel;
         (parcel = ros_take(route, client->action.feedback, false, &arrival));
         port_release(parcel)) {
        struct goal_id id;
        ridl_call call;
        get_bytes(parcel, &id, sizeof id);
        memcpy(&call, id.bytes + 8, sizeof call);
        struct goal_id own = id_of(client, call);
        const struct goal *goal = call && is_same_goal(&id, &own) ? find_goal(client, call) : NULL;
        if (goal && !goal->taken_by) /* its acceptance may have come meanwhile */
            take_acceptances(route);
        if (is_whole(route, parcel) && goal && goal->call && goal->taken_by)
            forward_progress(route, call, parcel);
    }
}

static void take_results(struct route *route)
{
    struct client *client = route->state;
    struct request_id id;
    for (struct parcel *parcel;
         (parcel = service_take(route, &client->action.get_result, &id, NULL));
         port_release(parcel)) {
        take_feedback(route); /* none can follow the outcome */
        struct goal *goal = id.number ? find_goal(client, id.number) : NULL;
        if (!goal || !goal->taken_by)
            continue;
        enum goal_status status = (enum goal_status)get_number(parcel, 1);
        if (status >= GOAL_SUCCEEDED && status <= GOAL_ABORTED) {
            static const ridl_status outcomes[] = {RIDL_OK, RIDL_CANCELLED, RIDL_FAILED};
            parcel->at--;
            forward_result(route, goal->call, outcomes[status - GOAL_SUCCEEDED], parcel,
                           client->action.result_codec);
        } else {
            cancel(route, goal->call);
            fail_call(route, goal->call, "the ROS 2 server does not know the goal");
        }
        goal->call = 0;
    }
}

static bool is_there(const struct client *client, dds_instance_handle_t writer)
{
    dds_builtintopic_endpoint_t *endpoint =
        dds_get_matched_publication_data(client->action.send_goal.replies->entity, writer);
    if (endpoint)
        dds_builtintopic_free_endpoint(endpoint);
    return endpoint != NULL;
}

static void tend(struct route *route, struct goal *goal)
{
    ridl_call_state state = ridl_state(route->endpoint, goal->call);
    if (goal->taken_by && state.cancel_asked && !goal->is_cancelled) {
        goal->is_cancelled = true;
        cancel(route, goal->call);
    }
    if (state.abandoned || (!goal->taken_by && ridl_monotonic_ns() > goal->deadline))
        fail_call(route, goal->call, "the ROS 2 server did not answer in time");
    else if (goal->taken_by && !is_there(route->state, goal->taken_by))
        fail_call(route, goal->call, "the ROS 2 server that accepted it was lost");
    else
        return;
    goal->call = 0;
}

static bool step(struct route *route)
{
    struct client *client = route->state;
    struct action *action = &client->action;
    bool has_server = service_has_server(&action->send_goal) &&
                      service_has_server(&action->cancel_goal) &&
                      service_has_server(&action->get_result) && port_match_count(action->feedback);
    take_acceptances(route);
    take_feedback(route);
    take_results(route);
    struct request_id id;
    for (struct parcel *parcel; (parcel = service_take(route, &action->cancel_goal, &id, NULL));)
        port_release(parcel); /* the result tells what came of it */
    if (!has_server)
        return !route->endpoint || route_say(route, "the server was lost");
    if (!route->endpoint)
        open_server(route);

    ridl_call call;
    for (const void *message; next_request(route, &call, &message);)
        send_goal(route, call, message);
    for (struct goal *goal = client->goals; goal < client->goals + MOST_CALLS; goal++)
        if (goal->call)
            tend(route, goal);
    return true;
}

static bool open_goals(struct route *route)
{
    struct client *client = route->state;
    return action_open(route, &client->action);
}

static void close_goals(struct route *route)
{
    struct client *client = route->state;
    bool is_interruptible = ridl_find_annotation(route->binding.contract, "interruptible");
    for (const struct goal *goal = client->goals; goal < client->goals + MOST_CALLS; goal++)
        if (goal->call && is_interruptible)
            cancel(route, goal->call);
    action_close(&client->action);
}

const struct carrier action_client = {sizeof(struct client), false, open_goals, step, close_goals};
