#include "transport/iceoryx/keeper/ports.h"

#include "transport/iceoryx/keeper/survey.h"
#include "transport/iceoryx/protocol.h"

#include <iceoryx_binding_c/config.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/service_discovery.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SERVICE "ridl"

enum {
    PORTS_MAX = 500,
    ROUDI_OWN_PORTS = 6,
    RECLAIM_POLL_US = 20000,
};

struct port {
    iox_pub_t publisher; /* NULL: this entry is free */
    iox_pub_storage_t storage;
    uint32_t loans;
    char channel[KEEPER_CHANNEL_MAX + 1];
};

static struct port ports[PORTS_MAX];
static size_t port_limit, open_count;
/* At least as many as RouDi has. It reclaims a closed port only on its next round, and asking for
 * one too many aborts. */
static size_t count_in_roudi;
static iox_service_discovery_t registry;

void ports_open(void)
{
    static iox_service_discovery_storage_t storage;
    iox_runtime_init(KEEPER_RUNTIME_NAME);
    registry = iox_service_discovery_init(&storage);
    port_limit = iox_cfg_max_publishers() - ROUDI_OWN_PORTS;
    if (port_limit > PORTS_MAX)
        port_limit = PORTS_MAX;
}

static void count_one(const iox_service_description_t service, void *count)
{
    (void)service;
    ++*(size_t *)count;
}

static bool roudi_has_room(void)
{
    if (count_in_roudi == port_limit && open_count < port_limit) {
        count_in_roudi = 0;
        iox_service_discovery_find_service_apply_callable_with_context_data(
            registry, SERVICE, NULL, NULL, count_one, &count_in_roudi, MessagingPattern_PUB_SUB);
    }
    return count_in_roudi < port_limit && open_count < port_limit;
}

static struct port *open_port(const char *channel)
{
    static uint64_t serial; /* the registry would count two ports of one name as one */
    struct port *port = ports;
    while (port->publisher)
        port++;
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, serial++);
    snprintf(port->channel, sizeof port->channel, "%s", channel);
    iox_pub_options_t options;
    iox_pub_options_init(&options);
    options.offerOnCreate = true;
    port->publisher = iox_pub_init(&port->storage, SERVICE, channel, number, &options);
    open_count++;
    count_in_roudi++;
    return port;
}

/* A NULL `channel` matches all. */
static struct port *find_with_room(const char *channel)
{
    uint32_t loans_max = iox_cfg_max_chunks_allocated_per_publisher_simultaneously();
    for (struct port *port = ports; port < ports + port_limit; port++)
        if (port->publisher && port->loans < loans_max &&
            (!channel || strcmp(port->channel, channel) == 0))
            return port;
    return NULL;
}

static struct port *choose_port(const char *channel)
{
    struct port *port = find_with_room(channel);
    while (!port) {
        port = roudi_has_room() ? open_port(channel) : find_with_room(NULL);
        if (port || open_count == port_limit)
            break;
        usleep(RECLAIM_POLL_US);
    }
    return port;
}

static void close_if_unused(struct port *port)
{
    if (port->loans > 0)
        return;
    iox_pub_deinit(port->publisher);
    port->publisher = NULL;
    open_count--;
}

ridl_status ports_loan(const char *channel, uint32_t size, struct port **lender, void **payload)
{
    struct port *port = choose_port(channel);
    if (!port)
        return fail(RIDL_LIMIT, "iceoryx cannot loan more than %zu chunks at once",
                    port_limit * iox_cfg_max_chunks_allocated_per_publisher_simultaneously());
    enum iox_AllocationResult result = iox_pub_loan_chunk(port->publisher, payload, size);
    if (result != AllocationResult_SUCCESS) {
        close_if_unused(port);
        return fail(RIDL_LIMIT, "iceoryx refused a loan of %" PRIu32 " bytes (error %d)", size,
                    (int)result);
    }
    port->loans++;
    *lender = port;
    return RIDL_OK;
}

void ports_release(struct port *port, void *payload)
{
    iox_pub_release_chunk(port->publisher, payload);
    port->loans--;
    close_if_unused(port);
}
