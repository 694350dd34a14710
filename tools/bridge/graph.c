#include "tools/bridge/graph.h"

#include "tools/bridge/network.h"
#include "tools/ridl/console.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <utlist.h>

struct own_port {
    const struct port *port;
    dds_guid_t guid;
    struct own_port *next;
};

static pthread_mutex_t remotes_lock = PTHREAD_MUTEX_INITIALIZER;
static struct remote *remotes;
static _Atomic uint64_t version = 1;
static dds_guid_t own_guid;

static pthread_mutex_t node_lock = PTHREAD_MUTEX_INITIALIZER;
static struct own_port *own_ports;
static struct port node_info;
static const char *node_name;

static void forget(struct remote **link)
{
    struct remote *remote = *link;
    *link = remote->next;
    free(remote->topic);
    free(remote->type);
    dds_free(remote->user_data);
    free(remote);
}

static void learn(const dds_builtintopic_endpoint_t *endpoint, dds_instance_handle_t handle,
                  bool is_writer)
{
    dds_reliability_kind_t reliability = DDS_RELIABILITY_RELIABLE;
    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    int32_t depth = 1;
    dds_qget_reliability(endpoint->qos, &reliability, NULL);
    dds_qget_durability(endpoint->qos, &durability);
    dds_qget_history(endpoint->qos, NULL, &depth);
    struct remote *remote = need_memory(malloc(sizeof *remote));
    *remote = (struct remote){.handle = handle,
                              .participant = endpoint->participant_instance_handle,
                              .is_writer = is_writer,
                              .is_best_effort = reliability == DDS_RELIABILITY_BEST_EFFORT,
                              .is_durable = durability != DDS_DURABILITY_VOLATILE,
                              .depth = depth > 1 ? (uint32_t)depth : 1,
                              .topic = need_memory(strdup(endpoint->topic_name)),
                              .type = need_memory(strdup(endpoint->type_name))};
    dds_qget_userdata(endpoint->qos, (void **)&remote->user_data, &remote->user_data_size);
    LL_PREPEND(remotes, remote);
}

static void on_discovery(dds_entity_t reader, void *is_writer)
{
    dds_sample_info_t info;
    for (void *sample = NULL; dds_take(reader, &sample, &info, 1, 1) == 1; sample = NULL) {
        const dds_builtintopic_endpoint_t *endpoint = sample;
        pthread_mutex_lock(&remotes_lock);
        struct remote **known = &remotes;
        while (*known && (*known)->handle != info.instance_handle)
            known = &(*known)->next;
        if (*known)
            forget(known);
        if (info.valid_data && info.instance_state == DDS_IST_ALIVE &&
            memcmp(&endpoint->participant_key, &own_guid, sizeof own_guid) != 0)
            learn(endpoint, info.instance_handle, is_writer != NULL);
        version++;
        pthread_mutex_unlock(&remotes_lock);
        dds_return_loan(reader, &sample, 1);
    }
}

static bool watch(dds_entity_t topic, void *is_writer)
{
    dds_listener_t *listener = dds_create_listener(is_writer);
    dds_lset_data_available(listener, on_discovery);
    dds_entity_t reader = dds_create_reader(participant, topic, NULL, listener);
    dds_delete_listener(listener);
    if (reader < 0)
        say("Cyclone DDS does not tell what it discovers: %s", dds_strretcode(reader));
    return reader > 0;
}

/* An rmw_dds_common/msg/Gid, which had 24 bytes up to Humble. */
static void put_gid(struct parcel *parcel, const dds_guid_t *guid)
{
    const char *release = getenv("ROS_DISTRO");
    put_bytes(parcel, guid, sizeof *guid);
    if (release && *release >= 'a' && *release <= 'h')
        put_zeros(parcel, 1, 8);
}

static void put_gids(struct parcel *parcel, bool of_writers)
{
    size_t count = 0;
    for (const struct own_port *own = own_ports; own; own = own->next)
        count += own->port->plan.is_writer == of_writers;
    put_number(parcel, 4, count);
    for (const struct own_port *own = own_ports; own; own = own->next)
        if (own->port->plan.is_writer == of_writers)
            put_gid(parcel, &own->guid);
}

/* An rmw_dds_common/msg/ParticipantEntitiesInfo with one node. */
static void send_node_info(void)
{
    struct parcel *parcel = parcel_new();
    put_gid(parcel, &own_guid);
    put_number(parcel, 4, 1);
    put_cdr_string(parcel, "/");
    put_cdr_string(parcel, node_name);
    put_gids(parcel, false);
    put_gids(parcel, true);
    port_send(&node_info, parcel);
}

bool graph_open(const char *ros_node)
{
    static const struct port_plan plan = {.topic = "ros_discovery_info",
                                          .type =
                                              "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_",
                                          .is_writer = true,
                                          .is_durable = true,
                                          .depth = 1};
    node_name = ros_node;
    dds_get_guid(participant, &own_guid);
    if (!watch(DDS_BUILTIN_TOPIC_DCPSPUBLICATION, &own_guid) ||
        !watch(DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION, NULL) ||
        !port_open(&node_info, &plan, NULL, NULL))
        return false;
    send_node_info();
    return true;
}

void graph_close(void)
{
    while (remotes)
        forget(&remotes);
}

uint64_t graph_version(void)
{
    return version;
}

void graph_visit(const char *topic, remote_visitor *visit, void *user)
{
    pthread_mutex_lock(&remotes_lock);
    for (const struct remote *remote = remotes; remote; remote = remote->next)
        if (strcmp(remote->topic, topic) == 0)
            visit(remote, user);
    pthread_mutex_unlock(&remotes_lock);
}

void find_user_value(const char *user_data, const char *key, char value[HASH_SIZE])
{
    size_t length = strlen(key);
    *value = 0;
    for (const char *at = user_data; at && *at; at += *at == ';') {
        size_t span = strcspn(at, ";");
        if (strncmp(at, key, length) == 0 && at[length] == '=')
            snprintf(value, HASH_SIZE, "%.*s", (int)(span - length - 1), at + length + 1);
        at += span;
    }
}

void graph_announce(const struct port *port, bool is_open)
{
    struct own_port *own;
    pthread_mutex_lock(&node_lock);
    LL_SEARCH_SCALAR(own_ports, own, port, port);
    if (is_open) {
        own = need_memory(calloc(1, sizeof *own));
        own->port = port;
        dds_get_guid(port->entity, &own->guid);
        LL_PREPEND(own_ports, own);
        send_node_info();
    } else if (own) {
        LL_DELETE(own_ports, own);
        free(own);
        send_node_info();
    }
    pthread_mutex_unlock(&node_lock);
}
