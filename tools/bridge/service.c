/* Queries as ROS 2 services, and services as queries. */
#include "tools/bridge/calls.h"
#include "tools/bridge/ros.h"
#include "tools/ridl/address.h"

struct query {
    ridl_call call;       /* 0: this place is free */
    struct request_id id; /* where ROS 2 is the client */
    int64_t deadline;     /* where it is the server */
};

struct queries {
    struct service service;
    struct query open[MOST_CALLS];
};

static struct query *find_query(struct queries *queries, ridl_call call)
{
    for (struct query *query = queries->open; query < queries->open + MOST_CALLS; query++)
        if (query->call == call)
            return query;
    return NULL;
}

static bool open_service(struct route *route)
{
    struct queries *queries = route->state;
    struct ros_type request, response;
    return find_ros_type(route, &(struct ros_role){RIDL_ROLE_INPUT, .part = "_Request"},
                         &request) &&
           find_ros_type(route, &(struct ros_role){RIDL_ROLE_RESULT, .part = "_Response"},
                         &response) &&
           (!has_local_provider(route) || open_client(route)) &&
           service_open(route, "", &request, &response, true, &queries->service);
}

static bool is_field(const ridl_field *field, const char *name, ridl_item item)
{
    return strcmp(field->name, name) == 0 && field->item == item &&
           field->shape == RIDL_SHAPE_SINGLE && field->string_bound == 0;
}

/* A service has no errors, so only a response like that of std_srvs/Trigger can tell of one. Any
 * other would pass for the provider's own. */
static void refuse(struct route *route, const struct request_id *id, const char *reason)
{
    struct queries *queries = route->state;
    const ridl_type *type = route->binding.contract->types[RIDL_ROLE_RESULT];
    if (!type || type->field_count != 2 || !is_field(&type->fields[0], "success", RIDL_ITEM_BOOL) ||
        !is_field(&type->fields[1], "message", RIDL_ITEM_STRING))
        return;
    struct parcel *reply = service_parcel(id->client, id->number);
    put_number(reply, 1, false);
    put_cdr_string(reply, reason);
    service_reply(route, &queries->service, id, reply);
}

static void start_query(struct route *route, const struct request_id *id, struct parcel *parcel)
{
    ridl_call call;
    /* The client has as many places, and refuses a call beyond them. */
    if (forward_request(route, parcel, route->plan->timeout, &call) == RIDL_OK)
        *find_query(route->state, 0) = (struct query){.call = call, .id = *id};
    else
        refuse(route, id, ridl_last_error());
}

static bool step_server(struct route *route)
{
    struct queries *queries = route->state;
    struct request_id id;
    bool is_late;
    for (struct parcel *parcel; (parcel = service_take(route, &queries->service, &id, &is_late));
         port_release(parcel)) {
        if (is_late)
            refuse(route, &id, "it reached the bridge late, and was not run");
        else
            start_query(route, &id, parcel);
    }
    for (ridl_update update = {0}; next_update(route, &update);) {
        struct query *query = find_query(queries, update.call);
        query->call = 0;
        if (update.outcome != RIDL_OK) {
            const char *reason = *update.reason ? update.reason : ridl_status_name(update.outcome);
            route_count(route, FAILED, 1, "%s", reason);
            refuse(route, &query->id, reason);
            continue;
        }
        struct parcel *reply = service_parcel(query->id.client, query->id.number);
        put_role(route, reply, RIDL_ROLE_RESULT, update.message);
        service_reply(route, &queries->service, &query->id, reply);
    }
    return true;
}

const struct carrier service_server = {sizeof(struct queries), false, open_service, step_server,
                                       NULL};

static void send_query(struct route *route, ridl_call call, const void *request)
{
    struct queries *queries = route->state;
    struct query *query = find_query(queries, 0);
    if (!query) {
        fail_call(route, call, "the bridge has too many calls");
        return;
    }
    struct parcel *parcel = service_parcel(queries->service.identity, call);
    put_role(route, parcel, RIDL_ROLE_INPUT, request);
    if (route_send(route, queries->service.requests, parcel))
        *query = (struct query){.call = call, .deadline = own_deadline(route, call)};
    else
        fail_call(route, call, "the bridge could not send it");
}

static bool step_client(struct route *route)
{
    struct queries *queries = route->state;
    bool has_server = service_has_server(&queries->service);
    struct request_id id;
    for (struct parcel *parcel; (parcel = service_take(route, &queries->service, &id, NULL));
         port_release(parcel)) {
        struct query *query = id.number ? find_query(queries, id.number) : NULL;
        if (!query)
            continue;
        forward_result(route, query->call, RIDL_OK, parcel, route->codecs[RIDL_ROLE_RESULT]);
        query->call = 0;
    }
    if (!has_server)
        return !route->endpoint || route_say(route, "the server was lost");
    if (!route->endpoint)
        open_server(route);

    ridl_call call;
    for (const void *request; next_request(route, &call, &request);)
        send_query(route, call, request);
    int64_t now = ridl_monotonic_ns();
    for (struct query *query = queries->open; query < queries->open + MOST_CALLS; query++)
        if (query->call &&
            (now > query->deadline || ridl_state(route->endpoint, query->call).abandoned)) {
            fail_call(route, query->call, "the ROS 2 server did not answer in time");
            query->call = 0;
        }
    return true;
}

const struct carrier service_client = {sizeof(struct queries), false, open_service, step_client,
                                       NULL};
