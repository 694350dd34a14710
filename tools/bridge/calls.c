#include "tools/bridge/calls.h"

#include "tools/ridl/address.h"

void put_role(struct route *route, struct parcel *parcel, ridl_role role, const void *message)
{
    if (message)
        put_message(parcel, route->codecs[role], message);
    else
        put_blank(parcel, route->binding.contract->types[role]);
}

bool open_client(struct route *route)
{
    ridl_client_options options = {.max_calls = MOST_CALLS, .progress_depth = 500};
    ridl_client *client;
    const struct binding *binding = &route->binding;
    ridl_status status =
        ridl_connect_client(route->tool_node, binding->contract, binding->node, &options, &client);
    if (status == RIDL_LIMIT) /* every transport allows the defaults */
        status =
            ridl_connect_client(route->tool_node, binding->contract, binding->node, NULL, &client);
    if (status != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    route->endpoint = client;
    ridl_wait_for_peers(client, 1, RIDL_MS(1000));
    return true;
}

ridl_status forward_request(struct route *route, struct parcel *parcel, int64_t timeout,
                            ridl_call *call)
{
    struct body body;
    void *loan = NULL;
    if (!get_body(route, parcel, route->codecs[RIDL_ROLE_INPUT], &body))
        return RIDL_INVALID;
    ridl_status status =
        body.codec ? ridl_loan_request(route->endpoint, body.room, &loan) : RIDL_OK;
    if (status == RIDL_OK) {
        if (loan) /* sending tells a failure */
            ridl_cdr_decode(body.codec, body.payload, body.size, loan);
        status = ridl_send_request(route->endpoint, loan, timeout, RIDL_FOREVER, call);
    }
    if (status == RIDL_OK)
        count_carried(route);
    else
        route_count(route, FAILED, 1, "%s", ridl_last_error());
    return status;
}

bool next_update(struct route *route, ridl_update *update)
{
    ridl_release_reply(route->endpoint, update->message);
    if (ridl_next_update(route->endpoint, RIDL_ANY_CALL, 0, update) != RIDL_OK)
        return false;
    route_count(route, LOST, update->lost, "the bridge fell behind a goal's progress");
    return true;
}

bool open_server(struct route *route)
{
    ridl_server *server;
    if (ridl_provide_server(route->node, &route->marked, NULL, &server) != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    route->endpoint = server;
    return true;
}

int64_t own_deadline(struct route *route, ridl_call call)
{
    bool has_one = ridl_state(route->endpoint, call).deadline != RIDL_FOREVER;
    return has_one ? RIDL_FOREVER : deadline_in(route->plan->timeout);
}

bool next_request(struct route *route, ridl_call *call, const void **request)
{
    if (!route->endpoint || ridl_take_request(route->endpoint, 0, call, request) != RIDL_OK)
        return false;
    count_carried(route);
    return true;
}

void forward_progress(struct route *route, ridl_call call, struct parcel *parcel)
{
    struct body body;
    void *loan;
    if (!get_body(route, parcel, route->codecs[RIDL_ROLE_OUTPUT], &body) || !body.codec ||
        ridl_loan_progress(route->endpoint, call, body.room, &loan) != RIDL_OK)
        return;
    ridl_cdr_decode(body.codec, body.payload, body.size, loan);
    ridl_send_progress(route->endpoint, call, loan);
}

void forward_result(struct route *route, ridl_call call, ridl_status outcome, struct parcel *parcel,
                    const ridl_codec *codec)
{
    struct body body;
    void *loan = NULL;
    if (!get_body(route, parcel, codec, &body)) {
        ridl_fail(route->endpoint, call, "the answer that reached the bridge was malformed");
        return;
    }
    if ((codec && (ridl_loan_result(route->endpoint, call, body.room, &loan) != RIDL_OK ||
                   ridl_cdr_decode(codec, body.payload, body.size, loan) != RIDL_OK)) ||
        ridl_finish(route->endpoint, call, outcome, loan) != RIDL_OK) {
        char reason[PROBLEM_SIZE];
        snprintf(reason, sizeof reason, "%s", ridl_last_error());
        if (ridl_state(route->endpoint, call).is_open)
            fail_call(route, call, reason);
    }
}

void fail_call(struct route *route, ridl_call call, const char *reason)
{
    route_count(route, FAILED, 1, "%s", reason);
    if (ridl_finish(route->endpoint, call, RIDL_TIMEOUT, NULL) != RIDL_OK)
        ridl_fail(route->endpoint, call, reason);
}
