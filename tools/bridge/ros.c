#include "tools/bridge/ros.h"

#include "tools/bridge/graph.h"
#include "tools/bridge/network.h"
#include "tools/ridl/address.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define READER_PATIENCE RIDL_MS(1000)
#define LAG_PROOF_TIME RIDL_MS(1000)

enum {
    LAG_PROOF_COUNT = 3,
    DRIFT_DIVISOR = 1000, /* twice the fastest that the kernel slews a clock for NTP */
    MOST_MATCHES = 256
};

/* "pkg/msg/Name" is "pkg::msg::dds_::Name_". */
static void name_dds_type(const char *name, char *dds_name)
{
    int package = (int)strcspn(name, "/");
    const char *family = name + package + 1, *last = strrchr(name, '/');
    snprintf(dds_name, DDS_NAME_SIZE, "%.*s::%.*s::dds_::%s_", package, name, (int)(last - family),
             family, last + 1);
}

static struct port *open_port(struct route *route, const struct ros_type *type, const char *id,
                              struct port_plan *plan)
{
    char user_data[256];
    name_dds_type(type->name, plan->type);
    memcpy(plan->hash, type->hash, sizeof plan->hash);
    plan->user_data = user_data;
    plan->user_data_size =
        (size_t)snprintf(user_data, sizeof user_data, "%stypehash=%s;", id, type->hash);
    struct port *port = route_open_port(route, plan);
    plan->user_data = NULL;
    return port;
}

struct port *ros_open_topic(struct route *route, const char *suffix, const struct ros_type *type,
                            struct port_plan plan)
{
    snprintf(plan.topic, sizeof plan.topic, "rt%s%s", route->plan->name, suffix);
    return open_port(route, type, "", &plan);
}

/* Up to Humble no hash is told, and then the name must do. */
static bool has_other_hash(const struct port *port, const struct remote *remote, char *hash)
{
    find_user_value(remote->user_data, "typehash", hash);
    return *port->plan.hash && strncmp(hash, "RIHS01_", 7) == 0 &&
           strcmp(hash, port->plan.hash) != 0;
}

struct comparison {
    struct route *route;
    const struct port *port;
    dds_instance_handle_t handle;
    bool is_mismatched;
};

static void compare_hash(const struct remote *remote, void *user)
{
    struct comparison *comparison = user;
    char hash[HASH_SIZE];
    if (remote->handle == comparison->handle)
        comparison->is_mismatched = has_other_hash(comparison->port, remote, hash);
}

bool ros_is_mismatched(const struct port *port, dds_instance_handle_t remote)
{
    struct comparison comparison = {.port = port, .handle = remote};
    graph_visit(port->plan.topic, compare_hash, &comparison);
    return comparison.is_mismatched;
}

static void report_mismatch(const struct remote *remote, void *user)
{
    const struct comparison *comparison = user;
    const struct port_plan *own = &comparison->port->plan;
    char hash[HASH_SIZE];
    if (remote->is_writer == own->is_writer || comparison->is_mismatched)
        return;
    if (has_other_hash(comparison->port, remote, hash) || strcmp(remote->type, own->type) != 0) {
        route_say(comparison->route, "type mismatch on %s: here %s (%s), there %s (%s)", own->topic,
                  own->type, own->hash, remote->type, *hash ? hash : "no hash");
        ((struct comparison *)user)->is_mismatched = true;
    } else if (own->is_writer && remote->is_durable && !own->is_durable) {
        route_say(comparison->route,
                  "a subscriber of %s wants transient-local, and gets nothing from a stream "
                  "with no history",
                  own->topic);
    }
}

void ros_report_mismatches(struct route *route)
{
    uint64_t version = graph_version();
    if (route->graph_version == version)
        return;
    route->graph_version = version;
    struct comparison comparison = {.route = route};
    for (comparison.port = route->ports; comparison.port < route->ports + MOST_PORTS;
         comparison.port++)
        if (comparison.port->entity)
            graph_visit(comparison.port->plan.topic, report_mismatch, &comparison);
}

/* A lag that stays the same for a while is the clock's: a backlog comes all at once. */
static bool is_steady(struct sender *sender, int64_t lag, int64_t now, int64_t max_age)
{
    if (sender->new_lag_count == 0 || llabs(lag - sender->new_lag) > max_age / 4) {
        sender->new_lag = lag;
        sender->new_lag_since = now;
        sender->new_lag_count = 0;
    }
    int64_t steady = now - sender->new_lag_since;
    return ++sender->new_lag_count >= LAG_PROOF_COUNT && steady >= LAG_PROOF_TIME &&
           steady >= max_age;
}

/* A ROS 2 node gives only the time by its own clock, which is first taken to agree with ours. Once
 * it has been on time, more lag than drift explains is the network's, however steady, until its
 * clock is seen to go back or ours to jump. */
static bool is_on_time(struct sender *sender, int64_t stamp, int64_t max_age)
{
    int64_t now = ridl_monotonic_ns(), wall = dds_time(), lag = wall - stamp;
    int64_t silence = now - sender->heard;
    if (sender->stamp - stamp > max_age / 4 || llabs(wall - sender->wall - silence) > max_age / 4)
        sender->is_lag_known = false;
    sender->stamp = stamp;
    sender->heard = now;
    sender->wall = wall;
    int64_t drift = MIN(silence / DRIFT_DIVISOR, max_age / 100);
    if (sender->is_lag_known)
        sender->lag = MAX(sender->lag - drift, MIN(lag, sender->lag + drift));
    else if (llabs(lag) <= max_age)
        sender->lag = 0;
    if (llabs(lag - sender->lag) > max_age) {
        if ((sender->is_lag_known && lag > sender->lag) || !is_steady(sender, lag, now, max_age))
            return false;
        sender->lag = MIN(lag, sender->new_lag);
    }
    sender->is_lag_known = true;
    sender->new_lag_count = 0;
    return true;
}

struct parcel *ros_take(struct route *route, struct port *port, bool checks_age,
                        struct arrival *arrival)
{
    dds_sample_info_t info;
    for (struct parcel *parcel; (parcel = port_take(port, &info)); port_release(parcel)) {
        struct sender *sender = route_sender(route, port, info.publication_handle);
        if (sender->is_mismatched) {
            route_count(route, MISMATCHED, 1, "their type's hash is not %s", port->plan.hash);
            continue;
        }
        int64_t max_age = route->plan->max_age;
        int64_t stamp = info.source_timestamp > 0 ? info.source_timestamp : dds_time();
        *arrival = (struct arrival){.writer = info.publication_handle,
                                    .is_late = checks_age && max_age != RIDL_FOREVER &&
                                               !is_on_time(sender, stamp, max_age)};
        route_count(route, LATE, arrival->is_late,
                    "sent %.3f s ago by its sender's clock, which is held up or set differently",
                    (double)(dds_time() - stamp) / 1e9);
        return parcel;
    }
    if (port->entity)
        route_count(route, LOST, port_collect_lost(port), "the network or the bridge fell behind");
    return NULL;
}

bool service_open(struct route *route, const char *suffix, const struct ros_type *request,
                  const struct ros_type *response, bool expire, struct service *service)
{
    bool is_server = has_local_provider(route);
    char id[64];
    service->identity = new_identity();
    snprintf(id, sizeof id, "%s=%" PRIx64 ";", is_server ? "serviceid" : "clientid",
             service->identity);
    struct port_plan plan = {.is_writer = is_server, .depth = CALL_DEPTH};
    snprintf(plan.topic, sizeof plan.topic, "rr%s%sReply", route->plan->name, suffix);
    service->replies = open_port(route, response, id, &plan);
    snprintf(plan.topic, sizeof plan.topic, "rq%s%sRequest", route->plan->name, suffix);
    plan.is_writer = !is_server;
    plan.lifespan = expire ? route->plan->max_age : 0;
    service->requests = open_port(route, request, id, &plan);
    return service->requests && service->replies;
}

struct parcel *service_take(struct route *route, struct service *service, struct request_id *id,
                            bool *is_late)
{
    bool is_server = has_local_provider(route);
    struct port *port = is_server ? service->requests : service->replies;
    struct arrival arrival;
    for (struct parcel *parcel; (parcel = ros_take(route, port, is_late != NULL, &arrival));
         port_release(parcel)) {
        id->client = get_number(parcel, 8);
        id->number = get_number(parcel, 8);
        id->writer = arrival.writer;
        if (is_late)
            *is_late = arrival.is_late;
        if (is_whole(route, parcel) && (is_server || id->client == service->identity))
            return parcel;
    }
    return NULL;
}

struct parcel *service_parcel(uint64_t client, uint64_t number)
{
    struct parcel *parcel = parcel_new();
    put_number(parcel, 8, client);
    put_number(parcel, 8, number);
    return parcel;
}

/* A client's or a server's reader and writer have one participant and, if it gives any, one id. */
struct owner {
    dds_instance_handle_t participant;
    char id[HASH_SIZE];
};

static bool find_owner(dds_builtintopic_endpoint_t *endpoint, const char *key, struct owner *owner)
{
    if (!endpoint)
        return false;
    void *user_data = NULL;
    size_t size;
    dds_qget_userdata(endpoint->qos, &user_data, &size);
    find_user_value(user_data, key, owner->id);
    owner->participant = endpoint->participant_instance_handle;
    dds_free(user_data);
    dds_builtintopic_free_endpoint(endpoint);
    return true;
}

enum pairing {
    GONE,
    UNPAIRED,
    PAIRED_WITH_OTHER_TYPE,
    PAIRED
};

/* Whether the owner of a writer that `from` reads also reads what `to` writes. */
static enum pairing find_pair(const struct port *from, dds_instance_handle_t writer,
                              const struct port *to, const char *key)
{
    struct owner owner, other;
    if (!find_owner(dds_get_matched_publication_data(from->entity, writer), key, &owner))
        return GONE;
    dds_instance_handle_t readers[MOST_MATCHES];
    dds_return_t count = dds_get_matched_subscriptions(to->entity, readers, MOST_MATCHES);
    for (int i = 0; i < count && i < MOST_MATCHES; i++)
        if (find_owner(dds_get_matched_subscription_data(to->entity, readers[i]), key, &other) &&
            other.participant == owner.participant && strcmp(other.id, owner.id) == 0)
            return ros_is_mismatched(to, readers[i]) ? PAIRED_WITH_OTHER_TYPE : PAIRED;
    return count > MOST_MATCHES ? PAIRED : UNPAIRED;
}

void service_reply(struct route *route, struct service *service, const struct request_id *id,
                   struct parcel *reply)
{
    int64_t deadline = deadline_in(READER_PATIENCE);
    while (find_pair(service->requests, id->writer, service->replies, "clientid") == UNPAIRED &&
           ridl_monotonic_ns() < deadline)
        usleep(1000);
    route_send(route, service->replies, reply);
}

bool service_has_server(const struct service *service)
{
    dds_instance_handle_t writers[MOST_MATCHES];
    dds_return_t count =
        dds_get_matched_publications(service->replies->entity, writers, MOST_MATCHES);
    for (int i = 0; i < count && i < MOST_MATCHES; i++)
        if (find_pair(service->replies, writers[i], service->requests, "serviceid") == PAIRED &&
            !ros_is_mismatched(service->replies, writers[i]))
            return true;
    return false;
}
