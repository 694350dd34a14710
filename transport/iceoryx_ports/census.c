#include "transport/iceoryx_ports/census.h"

#include <string.h>
#include <sys/param.h>

/* iceoryx 2.0's PortIntrospectionFieldTopic, which its C binding does not declare. */
struct text {
    char letters[PORTS_NAME_SIZE];
    uint64_t length;
};

struct listed_port {
    struct text runtime, instance, service, event, node;
};

struct port_list {
    struct listed_port subscribers[CENSUS_MAX_SUBSCRIBERS];
    uint64_t subscriber_count;
    struct {
        struct listed_port port;
        uint64_t id;
        uint16_t interface;
    } publishers[CENSUS_MAX_PUBLISHERS];
    uint64_t publisher_count;
};

/* RouDi has few chunks for its lists, so none is held on to. */
static struct {
    uint32_t publishers, subscribers;
    uint64_t services[CENSUS_MAX_SUBSCRIBERS]; /* each subscriber's, hashed */
} latest;

static uint64_t hash_name(const char *service, const char *instance, const char *event)
{
    const char *parts[] = {service, instance, event};
    uint64_t hash = 0;
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++)
        for (size_t i = 0; i < PORTS_NAME_SIZE && parts[part][i]; i++)
            hash = (hash + (unsigned char)parts[part][i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

static bool is_of(const struct listed_port *port, const char *runtime)
{
    return strncmp(port->runtime.letters, runtime, PORTS_NAME_SIZE) == 0;
}

static void remember(const struct port_list *list, const char *runtime)
{
    latest.publishers = latest.subscribers = 0;
    for (size_t i = 0; i < MIN(list->publisher_count, CENSUS_MAX_PUBLISHERS); i++)
        latest.publishers += !is_of(&list->publishers[i].port, runtime);
    for (size_t i = 0; i < MIN(list->subscriber_count, CENSUS_MAX_SUBSCRIBERS); i++) {
        const struct listed_port *port = &list->subscribers[i];
        if (!is_of(port, runtime))
            latest.services[latest.subscribers++] =
                hash_name(port->service.letters, port->instance.letters, port->event.letters);
    }
}

struct census census_take(iox_sub_t lists, const char *runtime, const struct ports_name *name)
{
    const void *list;
    if (iox.sub_take_chunk(lists, &list) == ChunkReceiveResult_SUCCESS) {
        remember(list, runtime);
        iox.sub_release_chunk(lists, list);
    }
    struct census census = {latest.publishers, latest.subscribers, 0};
    uint64_t wanted = hash_name(name->service, name->instance, name->event);
    for (uint32_t i = 0; i < latest.subscribers; i++)
        census.of_service += latest.services[i] == wanted;
    return census;
}
