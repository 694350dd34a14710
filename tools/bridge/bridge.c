#include "tools/bridge/clocks.h"
#include "tools/bridge/graph.h"
#include "tools/bridge/network.h"
#include "tools/bridge/route.h"

#include <malloc.h>

static bool joins_hosts(const struct bridge_plan *plan)
{
    for (size_t i = 0; i < plan->route_count; i++)
        if (plan->routes[i].way == EXPORT || plan->routes[i].way == IMPORT)
            return true;
    return false;
}

bool run_bridge(ridl_node *node, struct bridge_plan *plan)
{
    /* Otherwise each frame's parcel would be mapped, and its pages faulted in, anew. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);

    bool has_clocks = joins_hosts(plan);
    bool is_running = network_open(plan) && graph_open(plan->ros_node) &&
                      (!has_clocks || clocks_open(plan->link_timeout));
    struct route *routes[MOST_ROUTES];
    size_t count = 0;
    while (is_running && count < plan->route_count) {
        routes[count] = route_start(node, &plan->routes[count]);
        is_running = routes[count] != NULL;
        count += is_running;
    }
    while (is_running && sleep_until(ridl_monotonic_ns() + BEAT_PERIOD))
        if (has_clocks)
            clocks_beat();

    for (size_t i = 0; i < count; i++)
        route_ask_to_end(routes[i]);
    for (size_t i = 0; i < count; i++)
        route_end(routes[i]);
    network_close();
    graph_close();
    return is_running;
}
