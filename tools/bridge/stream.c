/* Streams. Whichever end takes samples exists only while somebody is there to get them. */
#include "tools/bridge/envelope.h"
#include "tools/bridge/graph.h"
#include "tools/bridge/ros.h"
#include "tools/ridl/address.h"

enum {
    SMALL_DEPTH = 4096,
    BULK_DEPTH = 64,
    MOST_ADOPTED_HISTORY = 1024
};

/* What a reader must ask for to hear every writer of a topic. */
struct fit {
    size_t writers, best_effort, durable;
    uint32_t depth;
};

struct stream {
    ridl_role role;
    struct ros_type type;
    struct port *port;
    uint64_t number;
    uint64_t graph_version;
    struct fit fit;
};

static bool is_output(const struct route *route)
{
    return route->binding.contract->kind == RIDL_OUTPUT_STREAM;
}

static bool has_bulk(const ridl_type *type)
{
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count; field++)
        if (field->shape == RIDL_SHAPE_SEQUENCE || (field->type && has_bulk(field->type)))
            return true;
    return false;
}

static bool open_stream(struct route *route)
{
    struct stream *stream = route->state;
    stream->role = is_output(route) ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT;
    return !is_ros(route) ||
           find_ros_type(route, &(struct ros_role){.role = stream->role, .part = ""},
                         &stream->type);
}

static bool open_port(struct route *route, struct port_plan plan)
{
    struct stream *stream = route->state;
    if (!plan.depth)
        plan.depth =
            has_bulk(route->binding.contract->types[stream->role]) ? BULK_DEPTH : SMALL_DEPTH;
    stream->port = is_ros(route) ? ros_open_topic(route, "", &stream->type, plan)
                                 : envelope_open_port(route, plan);
    return stream->port != NULL;
}

/* A stream with history is a state, which holds however old it is. */
static bool open_writer(struct route *route)
{
    uint32_t history = route->binding.history;
    return open_port(route, (struct port_plan){.is_writer = true,
                                               .is_durable = history > 0,
                                               .depth = history,
                                               .lifespan = history ? 0 : route->plan->max_age});
}

static bool open_sender(struct route *route)
{
    return open_stream(route) && open_writer(route);
}

static void subscribe(struct route *route)
{
    int64_t max_age = route->plan->max_age;
    ridl_subscriber_options options = {
        .max_age = route->binding.history || max_age == RIDL_FOREVER ? 0 : max_age};
    ridl_subscriber *subscriber;
    ridl_status status =
        is_output(route)
            ? ridl_connect_subscriber(route->tool_node, route->binding.contract,
                                      route->binding.node, &options, &subscriber)
            : ridl_provide_subscriber(route->node, &route->marked, &options, &subscriber);
    if (status == RIDL_OK)
        route->endpoint = subscriber;
    else
        route_say(route, "%s", ridl_last_error());
}

static void send_sample(struct route *route, const void *message)
{
    struct stream *stream = route->state;
    ridl_sample_info info = ridl_info(route->endpoint, message);
    bool is_sent;
    if (is_ros(route)) {
        struct parcel *parcel = parcel_new();
        put_message(parcel, route->codecs[stream->role], message);
        is_sent = route_send(route, stream->port, parcel);
    } else {
        stream->number += 1 + info.lost;
        struct envelope envelope = {.number = stream->number, .time = info.publish_time};
        is_sent = envelope_send(route, stream->port, &envelope, stream->role, message);
    }
    if (is_sent)
        count_carried(route);
    route_count(route, LOST, info.lost, "the bridge fell behind");
}

static bool step_sender(struct route *route)
{
    struct stream *stream = route->state;
    bool is_heard = port_match_count(stream->port) > 0;
    if (is_heard && !route->endpoint) {
        subscribe(route);
    } else if (!is_heard && route->endpoint) {
        ridl_close(route->endpoint);
        route->endpoint = NULL;
        if (route->binding.history) { /* which would grow stale in the writer */
            route_close_port(stream->port);
            return open_writer(route);
        }
    }
    const void *message;
    for (int64_t end = deadline_in(TICK); route->endpoint && ridl_monotonic_ns() < end;) {
        ridl_status status = ridl_take(route->endpoint, STOP_INTERVAL, &message);
        if (status == RIDL_TIMEOUT || status == RIDL_PEER_LOST)
            break;
        if (status != RIDL_OK)
            return route_say(route, "%s", ridl_last_error());
        send_sample(route, message);
        ridl_release(route->endpoint, message);
    }
    return true;
}

const struct carrier stream_sender = {sizeof(struct stream), true, open_sender, step_sender, NULL};

static bool open_publisher(struct route *route)
{
    ridl_publisher_options options = {.history = route->binding.history, .timeout = TICK};
    ridl_publisher *publisher;
    ridl_status status =
        is_output(route) ? ridl_provide_publisher(route->node, &route->marked, &options, &publisher)
                         : ridl_connect_publisher(route->tool_node, route->binding.contract,
                                                  route->binding.node, &options, &publisher);
    if (status != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    route->endpoint = publisher;
    return true;
}

static void add_to_fit(const struct remote *remote, void *user)
{
    struct fit *fit = user;
    if (!remote->is_writer)
        return;
    fit->writers++;
    fit->best_effort += remote->is_best_effort;
    fit->durable += remote->is_durable;
    fit->depth += remote->depth < MOST_ADOPTED_HISTORY ? remote->depth : MOST_ADOPTED_HISTORY;
}

static struct port_plan fit_reader(struct route *route)
{
    struct stream *stream = route->state;
    if (!is_ros(route))
        return (struct port_plan){.is_durable = route->binding.history > 0};
    uint64_t version = graph_version();
    if (stream->graph_version != version) {
        char topic[DDS_NAME_SIZE];
        struct fit fit = {0};
        snprintf(topic, sizeof topic, "rt%s", route->plan->name);
        graph_visit(topic, add_to_fit, &fit);
        stream->graph_version = version;
        if (fit.writers)
            stream->fit = fit;
    }
    const struct fit *fit = &stream->fit;
    return (struct port_plan){.is_best_effort = fit->best_effort > 0,
                              .is_durable = is_output(route) && fit->writers &&
                                            fit->durable == fit->writers && !fit->best_effort};
}

static bool open_receiver(struct route *route)
{
    /* A topic of ROS 2 is provided once a publisher shows whether it keeps history. */
    return open_stream(route) && (route->plan->way == FROM_ROS || open_publisher(route));
}

static void publish(struct route *route, struct parcel *parcel)
{
    const struct stream *stream = route->state;
    struct body body;
    void *loan;
    if (!get_body(route, parcel, route->codecs[stream->role], &body))
        return;
    ridl_status status = ridl_loan(route->endpoint, body.room, &loan);
    if (status == RIDL_OK) {
        ridl_cdr_decode(body.codec, body.payload, body.size, loan); /* publishing tells a failure */
        status = ridl_publish(route->endpoint, loan);
    }
    if (status == RIDL_OK)
        count_carried(route);
    else
        route_count(route, LOST, 1, "%s", ridl_last_error());
}

static bool receive(struct route *route)
{
    struct stream *stream = route->state;
    bool checks_age = !stream->port->plan.is_durable, is_late;
    struct parcel *parcel;
    if (is_ros(route)) {
        struct arrival arrival;
        if (!(parcel = ros_take(route, stream->port, checks_age, &arrival)))
            return false;
        is_late = arrival.is_late;
    } else {
        struct envelope envelope;
        struct sender *sender;
        if (!(parcel = envelope_take(route, stream->port, &envelope, &sender)))
            return false;
        if (sender->number && envelope.number > sender->number)
            route_count(route, LOST, envelope.number - sender->number - 1,
                        "the network or a bridge fell behind");
        sender->number = envelope.number;
        is_late = checks_age && !envelope_is_on_time(route, &envelope);
    }
    if (!is_late)
        publish(route, parcel);
    port_release(parcel);
    return true;
}

static void adopt_history(struct route *route)
{
    const struct stream *stream = route->state;
    uint32_t depth = stream->fit.depth;
    if (depth > route->binding.history)
        route->binding.history = depth < MOST_ADOPTED_HISTORY ? depth : MOST_ADOPTED_HISTORY;
}

static bool step_receiver(struct route *route)
{
    struct stream *stream = route->state;
    /* Bounded, so that a flood does not keep the route from noticing anything else. */
    for (int64_t end = deadline_in(RIDL_MS(1000)); stream->port && receive(route);)
        if (ridl_monotonic_ns() > end)
            break;

    struct port_plan fit = fit_reader(route);
    if (!route->endpoint) {
        if (fit.is_durable)
            adopt_history(route);
        if (!stream->fit.writers || !open_publisher(route))
            return true;
    }
    bool is_wanted =
        !is_output(route) || route->binding.history || ridl_peer_count(route->endpoint);
    if (stream->port && (!is_wanted || stream->port->plan.is_best_effort != fit.is_best_effort ||
                         stream->port->plan.is_durable != fit.is_durable)) {
        route_close_port(stream->port);
        stream->port = NULL;
        memset(route->senders, 0, sizeof route->senders);
    }
    return stream->port || !is_wanted || open_port(route, fit);
}

const struct carrier stream_receiver = {sizeof(struct stream), false, open_receiver, step_receiver,
                                        NULL};
