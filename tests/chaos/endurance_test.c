/* Many processes, and a long time. */
#include "tests/chaos/actors.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    CHANNELS_EACH = 10,
    FRAMES = 20,
    BROKER_MOST_KIB = 16 * 1024
};

static uint32_t crowd_size(void)
{
    return scaled(4, 100);
}

static uint32_t crowd_readers(void)
{
    return scaled(3, 64);
}

/* Valid until the next call. */
static const char *channel_node(uint32_t member, uint32_t channel)
{
    static char name[32];
    snprintf(name, sizeof name, "member%u.%u", member % crowd_size(), channel);
    return name;
}

/* Provides its channels, reads those of the next member, and maybe the stream that many read. */
static void be_member(void *argument)
{
    uint32_t member = *(uint32_t *)argument;
    Camera *cameras[CHANNELS_EACH];
    Viewer *viewers[CHANNELS_EACH];
    ridl_node *node = open_node("member");
    Viewer *shared = member < crowd_readers() ? connect_frames(node, "camera", NULL) : NULL;
    for (uint32_t i = 0; i < CHANNELS_EACH; i++) {
        cameras[i] = provide_frames(open_node(channel_node(member, i)), NULL);
        viewers[i] = connect_frames(node, channel_node(member + 1, i), NULL);
    }
    parent_tell(0);

    parent_hear();
    for (uint32_t i = 0; i < CHANNELS_EACH; i++) {
        assert_ok(ridl_wait_for_peers(cameras[i], 1, PATIENCE));
        send_frames(cameras[i], 1, FRAMES, SMALL);
    }
    for (uint32_t i = 0; i < CHANNELS_EACH; i++)
        assert_frames(viewers[i], 0, 1, FRAMES);
    if (shared)
        assert_frames(shared, 0, 1, FRAMES);
    parent_tell(0);
    parent_hear();
}

static void time_resolving(void)
{
    ridl_node *node = open_node("resolver");
    struct timings times = {0};
    while (times.count < scaled(10, 1000)) {
        const char *name = channel_node(random_below(crowd_size()), random_below(CHANNELS_EACH));
        int64_t start = clock_now();
        Viewer *viewer = connect_frames(node, name, NULL);
        assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
        timings_add(&times, clock_now() - start);
        ridl_close(viewer);
        sleep_for(RIDL_MS(1));
    }
    timings_report(&times, "resolving, and linking too", RIDL_MS(1), 50);
}

static void watch_idle_broker(void)
{
    pid_t broker = test_domain_broker();
    sleep_for(RIDL_MS(scaled(10, 1000))); /* to see that probe leave */
    int64_t used = process_cpu_time(broker), window = RIDL_MS(scaled(10, 5000));
    sleep_for(window);
    used = process_cpu_time(broker) - used;
    int64_t memory = process_status(broker, "VmRSS:");
    report("the idle broker used %" PRId64 " ns in %g s, and has %" PRId64 " KiB", used,
           (double)window / 1e9, memory);
    cr_expect(!is_long() || (used == 0 && memory < BROKER_MOST_KIB), "the idle broker costs more");
}

Scenario(crowd)
{
    struct child members[100];
    uint32_t count = crowd_size();
    for (uint32_t i = 0; i < count; i++)
        members[i] = child_start(be_member, &i);
    for (uint32_t i = 0; i < count; i++)
        child_hear(members[i]);
    Camera *camera = open_camera(NULL);
    assert_ok(ridl_wait_for_peers(camera, crowd_readers(), PATIENCE));
    send_frames(camera, 1, FRAMES, SMALL);
    for (uint32_t i = 0; i < count; i++)
        child_tell(members[i], 0);
    for (uint32_t i = 0; i < count; i++)
        child_hear(members[i]);
    report("%u processes, %u channels and %u readers of one stream all delivered", count,
           count * CHANNELS_EACH, crowd_readers());

    watch_idle_broker();
    time_resolving();
    for (uint32_t i = 0; i < count; i++) {
        child_tell(members[i], 0);
        assert_equal(child_wait(members[i]), 0);
    }
}

/* The demo's rates and sizes. A loaded machine may starve a reader, so the short scale waits. */
Scenario(soak)
{
    struct actor actors[] = {
        READER("camera", .lossless = !is_long()),
        READER("pose", .lossless = !is_long()),
        PUBLISHER("camera", .size = VGA, .period = RIDL_MS(1000) / 30),
        PUBLISHER("pose", .size = SMALL, .period = RIDL_MS(1)),
    };
    pid_t pids[COUNT(actors) + 2];
    for (size_t i = 0; i < COUNT(actors); i++) {
        actor_start(&actors[i]);
        pids[i] = actors[i].child.pid;
    }
    actor_await(&actors[0], scaled(3, 150));
    actor_await(&actors[1], 1);
    pids[COUNT(actors)] = test_domain_broker();
    pids[COUNT(actors) + 1] = process_child(pids[COUNT(actors)]);
    struct footprint before = footprint_of(pids, COUNT(pids));
    sleep_for(RIDL_MS(scaled(100, 600000)));
    footprint_check(before, pids, COUNT(pids));

    for (size_t i = 0; i < 2; i++) {
        const struct record *taken = actors[i].record, *sent = actors[i + 2].record;
        actor_stop(&actors[i + 2]);
        assert_eventually(taken->done + taken->lost == sent->done);
        actor_stop(&actors[i]);
        report("%s: %" PRIu64 " sent, %" PRIu64 " lost", actors[i].name, sent->done, taken->lost);
        cr_expect(taken->lost == 0, "samples were lost");
    }
}
