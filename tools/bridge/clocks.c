#include "tools/bridge/clocks.h"

#include "tools/bridge/network.h"
#include "tools/bridge/port.h"

#include <pthread.h>

enum {
    MOST_BRIDGES = 64,
    BEATS_KEPT = 8 /* few, so that drift and a suspended host are soon forgotten */
};

struct other {
    uint64_t bridge, beats;
    int64_t heard;
    int64_t our_leads[BEATS_KEPT];
    int64_t answered; /* when its beat last named us */
    int64_t its_lead;
    bool can_read_us;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct other others[MOST_BRIDGES];
static struct port writer, reader;
static uint64_t identity;
static int64_t timeout;

static bool is_recent(int64_t time)
{
    return time && ridl_monotonic_ns() - time < timeout;
}

static struct other *find(uint64_t bridge)
{
    for (struct other *other = others; other < others + MOST_BRIDGES; other++)
        if (other->bridge == bridge && is_recent(other->heard))
            return other;
    return NULL;
}

static struct other *admit(uint64_t bridge)
{
    for (struct other *other = others; other < others + MOST_BRIDGES; other++)
        if (!is_recent(other->heard)) {
            *other = (struct other){.bridge = bridge};
            return other;
        }
    return NULL;
}

/* Wraps round, since the other's time may be any number. */
static int64_t minus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static int64_t our_lead(const struct other *other)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < BEATS_KEPT && i < other->beats; i++)
        least = other->our_leads[i] < least ? other->our_leads[i] : least;
    return least;
}

void clocks_beat(void)
{
    struct parcel *beat = parcel_new();
    put_number(beat, 8, identity);
    put_number(beat, 8, (uint64_t)ridl_monotonic_ns());
    pthread_mutex_lock(&lock);
    for (const struct other *other = others; other < others + MOST_BRIDGES; other++)
        if (is_recent(other->heard)) {
            put_number(beat, 8, other->bridge);
            put_number(beat, 8, (uint64_t)our_lead(other));
            put_number(beat, 8, is_recent(other->answered));
        }
    pthread_mutex_unlock(&lock);
    port_send(&writer, beat);
}

/* True if it brings news that the other is waiting to have confirmed. */
static bool hear(struct parcel *beat)
{
    int64_t now = ridl_monotonic_ns();
    uint64_t bridge = get_number(beat, 8);
    int64_t sent = (int64_t)get_number(beat, 8);
    struct other *other = find(bridge);
    bool is_news = !other;
    if (beat->is_bad || (!other && !(other = admit(bridge))))
        return false;
    other->heard = now;
    other->our_leads[other->beats++ % BEATS_KEPT] = minus(now, sent);
    for (;;) {
        uint64_t named = get_number(beat, 8), lead = get_number(beat, 8);
        bool can_read_us = get_number(beat, 8);
        if (beat->is_bad)
            return is_news;
        if (named != identity)
            continue;
        is_news |= !is_recent(other->answered);
        other->answered = now;
        other->its_lead = (int64_t)lead;
        other->can_read_us = can_read_us;
    }
}

static void on_beats(dds_entity_t entity, void *user)
{
    (void)user;
    struct port port = {.entity = entity}; /* `reader` may not be filled in yet */
    dds_sample_info_t info;
    for (struct parcel *beat; (beat = port_take(&port, &info)); port_release(beat)) {
        pthread_mutex_lock(&lock);
        bool is_news = hear(beat);
        pthread_mutex_unlock(&lock);
        if (is_news)
            clocks_beat();
    }
}

bool clocks_open(int64_t silence)
{
    identity = new_identity();
    timeout = silence;
    struct port_plan plan = {.topic = "ridl/beats",
                             .type = "ridl::Beat1",
                             .is_writer = true,
                             .is_best_effort = true,
                             .depth = MOST_BRIDGES};
    if (!port_open(&writer, &plan, NULL, NULL))
        return false;
    plan.is_writer = false;
    return port_open(&reader, &plan, on_beats, NULL);
}

uint64_t own_bridge(void)
{
    return identity;
}

int64_t link_timeout(void)
{
    return timeout;
}

bool is_in_touch(uint64_t bridge)
{
    pthread_mutex_lock(&lock);
    const struct other *other = find(bridge);
    bool is_mutual = other && is_recent(other->answered) && other->can_read_us;
    pthread_mutex_unlock(&lock);
    return is_mutual;
}

bool to_own_time(uint64_t bridge, int64_t *time)
{
    pthread_mutex_lock(&lock);
    const struct other *other = find(bridge);
    bool is_known = other && is_recent(other->answered);
    if (is_known && *time != RIDL_FOREVER)
        *time = minus(*time, other->its_lead);
    pthread_mutex_unlock(&lock);
    return is_known;
}
