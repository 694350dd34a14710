#include "tests/runtime/frames.h"
#include "tests/support/mappings.h"

#include <unistd.h>

RUNTIME_SUITE(delivery);

static void publish_and_then_alter(void *unused)
{
    (void)unused;
    Camera *camera = open_camera(NULL);
    parent_hear();
    Frame *frame;
    assert_ok(prm_camera_depth_loan(camera, VGA, &frame));
    uint8_t *pixels = ridl_alloc(frame, &frame->data, VGA);
    pixels[VGA - 1] = 1;
    assert_ok(prm_camera_depth_publish(camera, frame));
    parent_tell(mapping_of(pixels).inode);
    parent_tell(mapping_of(pixels).offset);
    pixels[VGA - 1] = (uint8_t)parent_hear();
}

ZeroCopyTest(delivery, the_reader_sees_the_very_memory_that_the_writer_filled)
{
    Viewer *viewer = open_viewer(NULL);
    struct child camera = child_start(publish_and_then_alter, NULL);
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    child_tell(camera, 0);
    const Frame *frame = hold_frame(viewer);
    const uint8_t *pixels = ridl_items(frame, &frame->data);
    struct mapped_byte mapped = mapping_of(pixels);
    assert_equal(mapped.inode, child_hear(camera));
    assert_equal(mapped.offset, child_hear(camera));
    assert_same_text(mapped.permissions, is_on_ports() ? "rw-s" : "r--s");

    assert_equal(pixels[VGA - 1], 1);
    child_tell(camera, 2);
    assert_equal(child_wait(camera), 0);
    assert_equal(pixels[VGA - 1], 2);

    const char *transport = ridl_transport(viewer);
    assert_same_text(transport, getenv("RIDL_TRANSPORT"));
    /* RouDi names its segment after its group. */
    assert_contains(mapped.path, strcmp(transport, "shm") == 0 ? "/memfd:ridl" : "/dev/shm/");
}

static struct flood {
    uint32_t count;
    uint32_t depth;
    int size_bits;
    bool on_a_budget; /* an empty frame goes in place of one that is refused */
} flood;

static void send_flood(void *unused)
{
    (void)unused;
    Camera *camera = open_camera(PUBLISHING(.depth = flood.depth, .timeout = PATIENCE));
    unsigned seed = 1;
    for (uint32_t number = 1; number <= flood.count; number++) {
        int bits = 1 + rand_r(&seed) % flood.size_bits;
        size_t size = (size_t)rand_r(&seed) % (1U << bits);
        ridl_status status = try_send(camera, number, size);
        if (flood.on_a_budget && status == RIDL_LIMIT)
            status = try_send(camera, number, 0);
        assert_ok(status);
    }
    /* A child ends as if it were killed, which loses what a full socket has yet to take. */
    if (strcmp(ridl_transport(camera), "socket") == 0)
        ridl_close(camera);
}

static void account_for_flood(struct flood plan)
{
    flood = plan;
    const ridl_subscriber_options kinds[] = {
        {0}, {.latest_only = true}, {.depth = 3}, {.wait = RIDL_WAIT_SLEEP}};
    struct child viewers[COUNT(kinds)];
    for (size_t i = 0; i < COUNT(kinds); i++) {
        viewers[i] = start_viewer(kinds[i]);
        child_tell(viewers[i], flood.count);
    }
    struct child late = start_viewer((ridl_subscriber_options){0});
    assert_equal(child_wait(child_start(send_flood, NULL)), 0);
    for (size_t i = 0; i < COUNT(kinds); i++)
        assert_true(child_hear(viewers[i]) > 0);
    child_tell(late, flood.count);
    assert_true(child_hear(late) < flood.count);
}

TransportTest(delivery, received_plus_lost_equals_sent_with_random_sizes)
{
    account_for_flood((struct flood){.count = 10000, .size_bits = 18});
}

TransportTest(delivery, received_plus_lost_equals_sent_when_slots_are_reused_at_once)
{
    account_for_flood((struct flood){.count = 50000, .depth = 1, .size_bits = 6});
}

Test(delivery, received_plus_lost_equals_sent_on_pools_that_are_too_small)
{
    use_transport("iceoryx");
    use_pools((size_t[]){640 * KIB, 3, 2 * MIB, 3, 0});
    account_for_flood((struct flood){.count = 3000, .size_bits = 18, .on_a_budget = true});
}

TransportTest(delivery, a_lossless_reader_gets_all_of_a_flood)
{
    flood = (struct flood){.count = 10000, .size_bits = 17};
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true));
    child_start(send_flood, NULL);
    assert_frames(viewer, 0, 1, flood.count);
    assert_status(try_take(viewer, PATIENCE), RIDL_PEER_LOST, "camera");
}

static void send_for_ever(void *unused)
{
    (void)unused;
    Camera *camera = open_camera(PUBLISHING(.depth = 4, .timeout = PATIENCE));
    for (uint32_t number = 1;; number++)
        assert_ok(try_send(camera, number, SMALL));
}

/* Gives the sequence of the last frame, which must follow `previous`, if that is not 0. */
static uint64_t take_in_order(Viewer *viewer, const Frame *frame, uint64_t previous)
{
    ridl_sample_info info = ridl_info(viewer, frame);
    assert_equal(frame_number(frame), info.sequence);
    assert_true(!previous || info.sequence == previous + 1 + info.lost);
    assert_ok(prm_camera_depth_release(viewer, frame));
    return info.sequence;
}

TransportTest(delivery, readers_join_and_leave_a_running_stream)
{
    child_start(send_for_ever, NULL);
    ridl_node *node = open_node("viewer");
    for (int round = 0; round < 20; round++) {
        Viewer *viewer = connect_frames(node, NULL, SUBSCRIBING(.lossless = round % 2));
        uint64_t first = take_in_order(viewer, hold_frame(viewer), 0), last = first;
        for (int i = 0; i < 10; i++)
            last = take_in_order(viewer, hold_frame(viewer), last);
        assert_true(round % 2 == 0 || last == first + 10);
        ridl_close(viewer);
    }
}

TransportTest(delivery, a_writer_killed_at_any_moment_leaves_only_whole_frames)
{
    Viewer *viewer = open_viewer(NULL);
    /* A kill inside iceoryx's publish leaves RouDi hung, and so no second writer can start. */
    for (uint32_t round = 0; round < limit_of(10, 1); round++) {
        struct child camera = child_start(send_for_ever, NULL);
        uint64_t last = take_in_order(viewer, hold_frame(viewer), 0);
        child_kill(camera);
        const Frame *frame;
        ridl_status status;
        while ((status = prm_camera_depth_take(viewer, PATIENCE, &frame)) == RIDL_OK)
            last = take_in_order(viewer, frame, last);
        assert_status(status, RIDL_PEER_LOST, NULL);
    }
}

TransportTest(delivery, each_of_256_readers_gets_every_frame_and_one_more_is_refused)
{
    set_soft_limit(RLIMIT_NOFILE, 4096);
    Camera *camera = open_camera(PUBLISHING(.depth = 4));
    ridl_node *node = open_node("viewer");
    Viewer *viewers[256], *extra;
    for (size_t i = 0; i < COUNT(viewers); i++)
        viewers[i] = connect_frames(node, NULL, NULL);
    assert_ok(ridl_wait_for_peers(camera, COUNT(viewers), PATIENCE));
    assert_status(prm_camera_depth_connect(node, NULL, NULL, &extra), RIDL_LIMIT, "256");
    send_frames(camera, 1, 4, SMALL);
    for (size_t i = 0; i < COUNT(viewers); i++)
        assert_frames(viewers[i], 0, 1, 4);
}

TransportTest(delivery, a_paused_reader_holds_back_neither_the_writer_nor_another_reader)
{
    struct child paused = start_viewer((ridl_subscriber_options){0});
    Camera *camera = open_camera(PUBLISHING(.depth = 10));
    Viewer *viewer = open_viewer(NULL);
    child_pause(paused);
    for (uint32_t number = 1; number <= 1000; number++) {
        assert_ok(try_send(camera, number, number * 20));
        assert_frames(viewer, 0, number, number);
    }
    child_resume(paused);
    child_tell(paused, 1000);
    assert_equal(child_hear(paused), 10);
}

TransportTest(delivery, the_publish_time_lies_within_the_call)
{
    /* In a burst the time is counted from processor ticks. */
    const int64_t tolerance = RIDL_US(1);
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    for (uint32_t i = 0; i < 50000; i++) {
        Frame *loan;
        assert_ok(prm_camera_depth_loan(camera, 0, &loan));
        int64_t before = clock_now();
        assert_ok(prm_camera_depth_publish(camera, loan));
        int64_t after = ridl_monotonic_ns();
        const Frame *frame = hold_frame(viewer);
        int64_t time = ridl_info(viewer, frame).publish_time;
        assert_true(before - tolerance <= time && time <= after + tolerance);
        assert_ok(prm_camera_depth_release(viewer, frame));
        if (i % 10000 == 0)
            usleep(2000);
    }
}

TransportTest(delivery, loans_are_delivered_in_the_order_of_publishing)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    unsigned seed = 1;
    Frame *loans[8] = {0};
    for (uint32_t sent = 0; sent < 3000;) {
        Frame **loan = &loans[(size_t)rand_r(&seed) % COUNT(loans)];
        if (*loan && rand_r(&seed) % 4 == 0) {
            assert_ok(prm_camera_depth_discard(camera, *loan));
        } else if (*loan) {
            fill_frame(*loan, ++sent, SMALL);
            assert_ok(prm_camera_depth_publish(camera, *loan));
            assert_frames(viewer, 0, sent, sent);
        }
        /* They grow, so that some are of a slab that lends no more. */
        assert_ok(prm_camera_depth_loan(camera, (size_t)rand_r(&seed) % (1 + sent * 10), loan));
        assert_status(try_take(viewer, 0), RIDL_TIMEOUT, NULL);
    }
}
