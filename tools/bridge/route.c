#include "tools/bridge/route.h"

#include "tools/bridge/binding.h"
#include "tools/bridge/graph.h"
#include "tools/bridge/ros.h"
#include "tools/ridl/address.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define WARNING_PERIOD RIDL_MS(5000)
#define RETRY_PERIOD RIDL_MS(1000)

#define TALLY_WORD(name, word) word,
const char *const tally_words[TALLY_COUNT] = {TALLIES(TALLY_WORD)};

bool route_say(struct route *route, const char *format, ...)
{
    char text[PROBLEM_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (strcmp(text, route->problem) != 0)
        say("%s %s: %s", way_names[route->plan->way], route->plan->address, text);
    memcpy(route->problem, text, sizeof text);
    return false;
}

void route_count(struct route *route, enum tally tally, uint64_t count, const char *format, ...)
{
    route->plan->tallies[tally] += count;
    if (count == 0 || ridl_monotonic_ns() < route->next_warnings[tally])
        return;
    route->next_warnings[tally] = deadline_in(WARNING_PERIOD);
    char why[PROBLEM_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    say("%s %s: %" PRIu64 " %s so far: %s", way_names[route->plan->way], route->plan->address,
        route->plan->tallies[tally], tally_words[tally], why);
}

static void ring(dds_entity_t reader, void *user)
{
    (void)reader;
    eventfd_write(((struct route *)user)->doorbell, 1);
}

struct port *route_open_port(struct route *route, const struct port_plan *plan)
{
    struct port *port = route->ports;
    while (port->entity)
        port++;
    if (!port_open(port, plan, ring, route)) {
        route->next_try = deadline_in(RETRY_PERIOD);
        return NULL;
    }
    if (is_ros(route))
        graph_announce(port, true);
    route->graph_version = 0;
    return port;
}

void route_close_port(struct port *port)
{
    if (!port || !port->entity)
        return;
    graph_announce(port, false);
    port_close(port);
}

bool route_send(struct route *route, struct port *port, struct parcel *parcel)
{
    bool is_sent = port_send(port, parcel);
    route_count(route, LOST, !is_sent, "it could not be encoded and handed to Cyclone DDS");
    return is_sent;
}

struct sender *route_sender(struct route *route, const struct port *port,
                            dds_instance_handle_t handle)
{
    for (size_t i = 0; i < SENDERS_KEPT; i++)
        if (route->senders[i].handle == handle)
            return &route->senders[i];
    struct sender *sender = &route->senders[route->sender_count++ % SENDERS_KEPT];
    *sender = (struct sender){.handle = handle, .is_mismatched = ros_is_mismatched(port, handle)};
    return sender;
}

bool is_whole(struct route *route, const struct parcel *parcel)
{
    route_count(route, MALFORMED, parcel->is_bad, "a payload of %zu bytes ends too soon",
                parcel->size);
    return !parcel->is_bad;
}

bool get_body(struct route *route, struct parcel *parcel, const ridl_codec *codec,
              struct body *body)
{
    *body = (struct body){.codec = codec};
    if (codec)
        body->payload = get_message(parcel, &body->size);
    if (!is_whole(route, parcel))
        return false;
    if (!codec || ridl_cdr_room(codec, body->payload, body->size, &body->room) == RIDL_OK)
        return true;
    route_count(route, MALFORMED, 1, "%s", ridl_last_error());
    return false;
}

static const struct carrier *choose_carrier(const struct route *route)
{
    bool is_local = has_local_provider(route);
    ridl_kind kind = route->binding.contract->kind;
    if (kind == RIDL_OUTPUT_STREAM || kind == RIDL_INPUT_STREAM)
        return is_local == (kind == RIDL_OUTPUT_STREAM) ? &stream_sender : &stream_receiver;
    if (!is_ros(route))
        return is_local ? &call_exporter : &call_importer;
    if (kind == RIDL_QUERY)
        return is_local ? &service_server : &service_client;
    return is_local ? &action_server : &action_client;
}

static bool open_ends(struct route *route)
{
    const ridl_contract *contract = route->binding.contract;
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++)
        if (contract->types[role] &&
            ridl_codec_open(contract->types[role], &route->codecs[role]) != RIDL_OK)
            return route_say(route, "%s", ridl_last_error());
    if (!has_local_provider(route) &&
        ridl_node_open(route->binding.node, NULL, &route->node) != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    route->carrier = choose_carrier(route);
    route->state = need_memory(calloc(1, route->carrier->state_size));
    return route->carrier->open(route) && (route->plan->way != EXPORT || make_offer(route));
}

static void close_ends(struct route *route)
{
    if (route->carrier && route->carrier->close)
        route->carrier->close(route);
    ridl_close(route->endpoint);
    ridl_node_close(route->node);
    /* An offer was opened last, and so stays until the data has been acknowledged. */
    for (size_t i = 0; i < MOST_PORTS; i++)
        route_close_port(&route->ports[i]);
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        ridl_codec_close(route->codecs[role]);
        route->codecs[role] = NULL;
    }
    free(route->state);
    route->state = route->endpoint = route->node = NULL;
    route->carrier = NULL;
    unbind(route);
}

static void doze(struct route *route, int fd, int64_t until)
{
    struct pollfd waits[] = {{.fd = route->doorbell, .events = POLLIN},
                             {.fd = fd, .events = POLLIN}};
    int64_t left = until - ridl_monotonic_ns();
    left = left < 0 ? 0 : left > TICK ? TICK : left;
    eventfd_t rings;
    if (ppoll(waits, COUNT_OF(waits), &(struct timespec){.tv_nsec = left}, NULL) > 0 &&
        waits[0].revents)
        eventfd_read(route->doorbell, &rings);
}

static bool step(struct route *route)
{
    int fd = -1;
    int64_t due = RIDL_FOREVER;
    bool waits = !route->carrier->waits_itself || !route->endpoint;
    void *armed = route->endpoint;
    if (waits && armed && route->carrier != &stream_receiver)
        ridl_arm(armed, &fd, &due);
    if (!route->carrier->step(route))
        return false;
    if (waits && route->endpoint == armed)
        doze(route, fd, due);
    return true;
}

/* False if the route could not be opened. */
static bool carry(struct route *route)
{
    bool is_open = open_ends(route);
    if (is_open)
        route_say(route, "open for the %s %s:%s", kind_name(route->binding.contract->kind),
                  route->binding.node, route->binding.id);
    for (int64_t next_look = 0; is_open && step(route) && !route->is_ending;) {
        if (ridl_monotonic_ns() < next_look)
            continue;
        next_look = deadline_in(TICK);
        if (is_ros(route))
            ros_report_mismatches(route);
        if (!is_still_bound(route)) {
            step(route); /* what the provider left behind */
            break;
        }
    }
    close_ends(route);
    return is_open;
}

static void *run(void *argument)
{
    struct route *route = argument;
    for (; !route->is_ending; doze(route, -1, RIDL_FOREVER))
        if (ridl_monotonic_ns() >= route->next_try && try_to_bind(route) && !carry(route))
            route->next_try = deadline_in(RETRY_PERIOD);
    return NULL;
}

struct route *route_start(ridl_node *node, struct route_plan *plan)
{
    struct route *route = need_memory(calloc(1, sizeof *route));
    route->plan = plan;
    route->tool_node = node;
    route->must_look = true;
    route->doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int error = route->doorbell < 0 ? errno : 0;
    if (!error) {
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        error = pthread_create(&route->thread, NULL, run, route);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    if (!error)
        return route;
    say("cannot start a thread for %s: %s", plan->address, strerror(error));
    close(route->doorbell);
    free(route);
    return NULL;
}

void route_ask_to_end(struct route *route)
{
    route->is_ending = true;
}

void route_end(struct route *route)
{
    pthread_join(route->thread, NULL);
    ridl_close(route->watcher);
    close(route->doorbell);
    free(route);
}
