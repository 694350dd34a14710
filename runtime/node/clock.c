#include "transport/os/clock.h"
#include "runtime/node/endpoint.h"
#include "runtime/protocol/clock_page.h"

#include <ridl/clock.h>

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

/* A new broker brings a new page. While a player drives the old one, that serves until the player
 * has moved over. */
#define TIME_TO_MOVE_OVER RIDL_MS(2000)
#define MOVING_PAUSE RIDL_MS(10)

/* All but `endpoint` is under the control lock. */
struct ridl_clock {
    struct endpoint endpoint;
    bool drives, is_set;
    int64_t time, at;
    double rate;
};

/* A later page takes the first one's address, so ridl_now needs no lock. */
static void map_offered(struct node_clock *clock)
{
    void *page = mmap(clock->page, sizeof *clock->page, PROT_READ | PROT_WRITE,
                      MAP_SHARED | (clock->page ? MAP_FIXED : 0), clock->offered, 0);
    if (page == MAP_FAILED) {
        fail_errno("cannot map the domain's clock");
        return;
    }
    fd_close(&clock->offered);
    control_cancel(&clock->move);
    clock->page = page;
}

static void move_when_ready(struct control_timer *timer)
{
    ridl_node *node = CONTAINER_OF(timer, ridl_node, clock.move);
    struct clock_page next;
    if (node->clock.page->driver && clock_now() < node->clock.move_by &&
        pread(node->clock.offered, &next, sizeof next, 0) == sizeof next && !next.version)
        control_schedule(timer, MOVING_PAUSE);
    else
        map_offered(&node->clock);
}

ridl_status node_clock_offer(ridl_node *node, struct packet_fds *fds)
{
    struct node_clock *clock = &node->clock;
    if (fds->count != 1) /* the receive that lost it said why */
        return clock->page || clock->offered >= 0 ? RIDL_OK : RIDL_SYSTEM;
    fd_close(&clock->offered);
    clock->offered = packet_fds_take(fds, 0);
    if (clock->page) {
        clock->move_by = deadline_after(TIME_TO_MOVE_OVER);
        clock->move.fire = move_when_ready;
        move_when_ready(&clock->move);
    }
    return RIDL_OK;
}

/* Only when first needed, so that a node which must share no memory need not. NULL on failure. */
RARE static const struct clock_page *map_first(const ridl_node *given)
{
    union {
        const ridl_node *given;
        ridl_node *node;
    } pointer = {given};
    if (node_check(given) != RIDL_OK)
        return NULL;
    control_lock();
    if (!given->clock.page)
        map_offered(&pointer.node->clock);
    control_unlock();
    return given->clock.page;
}

void node_clock_close(struct node_clock *clock)
{
    control_cancel(&clock->move);
    fd_close(&clock->offered);
    if (clock->page)
        munmap(clock->page, sizeof *clock->page);
}

static int64_t time_since(int64_t time, int64_t at, double rate)
{
    double passed = (double)(clock_now() - at) * rate;
    return time_after(time, passed < (double)INT64_MAX ? (int64_t)passed : INT64_MAX);
}

int64_t ridl_now(const ridl_node *node)
{
    const struct clock_page *page = node ? node->clock.page : NULL;
    if (UNLIKELY(node && !page))
        page = map_first(node);
    for (uint64_t driver; page && (driver = page->driver);) {
        uint64_t version = page->version;
        const struct clock_setting *setting = &page->settings[version % 2];
        bool is_set = setting->driver == driver;
        int64_t time = setting->time, at = setting->at;
        double rate = setting->rate;
        if (page->version != version)
            continue;
        if (!is_set)
            break;
        return time_since(time, at, rate);
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void write_setting(const ridl_clock *clock)
{
    struct clock_page *page = clock->endpoint.node->clock.page;
    if (!clock->drives || !clock->is_set)
        return;
    struct clock_setting *setting = &page->settings[(page->version + 1) % 2];
    setting->driver = clock->endpoint.id;
    setting->time = clock->time;
    setting->at = clock->at;
    setting->rate = clock->rate;
    page->version++;
}

static ridl_status announce(struct endpoint *endpoint)
{
    struct broker_message message = {.verb = VERB_DRIVE_CLOCK, .endpoint = endpoint->id};
    return session_send(endpoint->node, &message, NULL);
}

static void hear(struct endpoint *endpoint, const struct broker_message *message,
                 struct packet_fds *fds)
{
    (void)fds;
    ridl_clock *clock = (ridl_clock *)endpoint;
    clock->drives = message->verb == VERB_OPENED;
    refusal_set(&endpoint->refusal, message->status, message->text);
    if (clock->drives && endpoint->node->clock.offered >= 0)
        map_offered(&endpoint->node->clock);
    if (clock->drives)
        endpoint->stage = STAGE_OPEN;
    write_setting(clock);
}

static ridl_status configure(struct endpoint *endpoint, const void *options)
{
    (void)options;
    return map_first(endpoint->node) ? RIDL_OK : RIDL_SYSTEM;
}

/* The broker does this too, but only later. */
static void close_clock(struct endpoint *endpoint)
{
    uint64_t id = endpoint->id;
    if (endpoint->node->clock.page)
        atomic_compare_exchange_strong(&endpoint->node->clock.page->driver, &id, 0);
}

static const struct endpoint_ops ops = {.name = "clock",
                                        .size = sizeof(ridl_clock),
                                        .configure = configure,
                                        .close = close_clock,
                                        .announce = announce,
                                        .hear = hear};

ridl_status ridl_clock_open(ridl_node *node, ridl_clock **clock)
{
    return endpoint_make(&ops, &(struct endpoint_request){node, .wait = RIDL_WAIT_SLEEP}, clock);
}

ridl_status ridl_clock_set(ridl_clock *clock, int64_t time, double rate)
{
    if (!endpoint_is_usable((void *)clock, &ops))
        return endpoint_fail_unusable((void *)clock, &ops);
    if (!isfinite(rate) || rate < 0)
        return fail(RIDL_INVALID, "a clock's rate must be finite, and not negative");
    control_lock();
    clock->is_set = true;
    clock->time = time;
    clock->at = clock_now();
    clock->rate = rate;
    write_setting(clock);
    ridl_status status = refusal_report(&clock->endpoint.refusal);
    control_unlock();
    return status;
}
