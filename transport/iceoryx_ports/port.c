#include "transport/iceoryx_ports/port.h"

#include "transport/iceoryx_ports/census.h"
#include "transport/os/clock.h"
#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The census is up to a second old, and other processes may have made ports since. */
    SPARE_PORTS = 16,
    /* RouDi frees closed ports ten times a second. */
    LINGER_MS = 300,
};

struct tally {
    uint32_t open, lingering;
    int64_t closed_at;
};

/* Under the session's lock. */
static struct ledger {
    unsigned generation;
    struct port *census_port;
    struct tally publishers, subscribers;
} ledger;

/* A subscriber that nobody else has the name of, and that only RouDi would unsubscribe. */
static struct {
    struct port *port;
    _Atomic int64_t seen_at;
    atomic_bool is_gone;
} canary;

RARE static bool look_at_canary(int64_t now)
{
    iox_sub_t subscriber = canary.port->subscriber;
    if (canary.is_gone || iox.sub_get_subscription_state(subscriber) != SubscribeState_SUBSCRIBED ||
        strcmp(iox.sub_get_service_description(subscriber).eventString,
               canary.port->plan.name.event) != 0)
        canary.is_gone = true;
    else
        canary.seen_at = now;
    return canary.is_gone;
}

bool ports_are_revoked(void)
{
    struct timespec tick; /* a few milliseconds long, and cheap to read */
    clock_gettime(CLOCK_MONOTONIC_COARSE, &tick);
    int64_t now = RIDL_MS(tick.tv_sec * 1000) + tick.tv_nsec;
    return UNLIKELY(now != atomic_load_explicit(&canary.seen_at, memory_order_relaxed)) &&
           look_at_canary(now);
}

ridl_status fail_revoked(void)
{
    return fail(RIDL_UNAVAILABLE,
                "RouDi took this process for dead while it was paused, and destroyed its ports: "
                "restart it, and run iox-roudi with --monitoring-mode off");
}

static struct tally *tally_of(const struct port_plan *plan)
{
    return plan->depth ? &ledger.subscribers : &ledger.publishers;
}

static void *ask_for_port(void *argument)
{
    iox.adopt_thread();
    struct port *port = argument;
    const struct port_plan *plan = &port->plan;
    const struct ports_name *name = &plan->name;
    if (plan->depth) {
        iox_sub_options_t options;
        iox.sub_options_init(&options);
        options.queueCapacity = plan->depth;
        options.historyRequest = plan->history;
        port->subscriber = iox.sub_init(&port->subscriber_storage, name->service, name->instance,
                                        name->event, &options);
    } else {
        iox_pub_options_t options;
        iox.pub_options_init(&options);
        options.historyCapacity = plan->history;
        port->publisher = iox.pub_init(&port->publisher_storage, name->service, name->instance,
                                       name->event, &options);
    }
    return NULL;
}

static void give_back(void *argument)
{
    struct port *port = argument;
    if (port->subscriber)
        iox.sub_deinit(port->subscriber);
    else
        iox.pub_deinit(port->publisher);
    struct tally *tally = tally_of(&port->plan);
    tally->open--;
    tally->lingering++;
    tally->closed_at = clock_now();
    free(port);
}

static ridl_status make(const struct port_plan *plan, struct port **result)
{
    struct port *port = calloc(1, sizeof *port);
    if (!port)
        return fail_errno("cannot make an iceoryx port");
    port->plan = *plan;
    ridl_status status = session_request(ask_for_port, give_back, port);
    if (status == RIDL_SYSTEM) {
        free(port);
        return status;
    }
    tally_of(plan)->open++;
    if (status == RIDL_OK)
        *result = port;
    return status;
}

/* iceoryx aborts at one port too many, and ignores one subscriber too many for a publisher. */
static ridl_status check_room(const struct port_plan *plan)
{
    struct census census = census_take(ledger.census_port->subscriber, session_name(), &plan->name);
    if (plan->depth && census.of_service >= CENSUS_MAX_OF_SERVICE)
        return fail(RIDL_LIMIT, "the channel has iceoryx's limit of %d subscribers",
                    CENSUS_MAX_OF_SERVICE);
    struct tally *tally = tally_of(plan);
    uint32_t most = plan->depth ? CENSUS_MAX_SUBSCRIBERS : CENSUS_MAX_PUBLISHERS;
    uint32_t used = tally->open + (plan->depth ? census.subscribers : census.publishers);
    if (used + SPARE_PORTS >= most)
        return fail(RIDL_LIMIT, "RouDi has %u %s, too near iceoryx's limit of %u", used,
                    plan->depth ? "subscribers" : "publishers", most);

    int64_t freed_at = tally->closed_at + RIDL_MS(LINGER_MS);
    if (used + tally->lingering + SPARE_PORTS >= most) {
        struct timespec end = to_timespec(freed_at);
        while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) != 0)
            continue;
    }
    if (clock_now() >= freed_at)
        tally->lingering = 0;
    return RIDL_OK;
}

static ridl_status join(void)
{
    static const struct port_plan census_plan = {CENSUS_SERVICE, .depth = 1, .history = 1};
    if (ledger.generation != fork_generation) {
        ledger = (struct ledger){.generation = fork_generation};
        memset(&canary, 0, sizeof canary);
    }
    if (canary.port && ports_are_revoked())
        return fail_revoked();
    ridl_status status = session_join();
    if (status == RIDL_OK && !canary.port) {
        struct port_plan plan = {{"ridl", "canary", ""}, .depth = 1};
        snprintf(plan.name.event, sizeof plan.name.event, "%08x", arc4random());
        status = make(&plan, &canary.port);
    }
    if (status == RIDL_OK && !ledger.census_port)
        status = make(&census_plan, &ledger.census_port);
    return status;
}

/* With no plan, this only registers. */
ridl_status port_open(const struct port_plan *plan, struct port **result)
{
    if (!session_lock())
        return fail(RIDL_UNAVAILABLE, "the process is exiting, and has left RouDi");
    ridl_status status = join();
    if (status == RIDL_OK && plan)
        status = check_room(plan);
    if (status == RIDL_OK && plan)
        status = make(plan, result);
    session_unlock();
    return status;
}

ridl_status ports_prepare(void)
{
    return port_open(NULL, NULL);
}

bool ports_lock(void)
{
    if (!session_lock())
        return false;
    if (!ports_are_revoked())
        return true;
    session_unlock();
    return false;
}

void port_close(struct port *port)
{
    if (port && ports_lock()) {
        give_back(port);
        session_unlock();
    } else {
        free(port);
    }
}
