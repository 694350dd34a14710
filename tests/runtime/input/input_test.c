#include "tests/runtime/frames.h"
#include "trial/feed.h"

RUNTIME_SUITE(input);

/* The frame helpers take any stream of frames, whichever end provides it. */
static Viewer *provide_feed(const ridl_subscriber_options *options)
{
    trial_feed_subscriber *reader;
    assert_ok(trial_feed_provide(open_node("base"), options, &reader));
    return (Viewer *)reader;
}

static Camera *connect_feed(const char *node, const ridl_publisher_options *options)
{
    trial_feed_publisher *writer;
    assert_ok(trial_feed_connect(open_node(node), "base", options, &writer));
    return (Camera *)writer;
}

static Camera *link_feed(const char *node, const ridl_publisher_options *options)
{
    Camera *writer = connect_feed(node, options);
    assert_ok(ridl_wait_for_peers(writer, 1, PATIENCE));
    return writer;
}

struct order {
    char node[2];
    uint32_t count;
};

/* It exits without closing anything. */
static void send_and_exit(void *argument)
{
    const struct order *order = argument;
    send_frames(link_feed(order->node, PUBLISHING(.timeout = PATIENCE)), 1, order->count, SMALL);
}

TransportTest(input, many_writers_are_each_read_in_order_with_their_names)
{
    enum {
        WRITERS = 8,
        EACH = 5000
    };
    for (int i = 0; i < WRITERS; i++)
        child_start(send_and_exit, &(struct order){{(char)('a' + i)}, EACH});
    Viewer *reader = provide_feed(SUBSCRIBING(.depth = 100));
    uint32_t counts[WRITERS] = {0};
    for (int taken = 0; taken < WRITERS * EACH; taken++) {
        const Frame *frame = hold_frame(reader);
        ridl_sample_info info = ridl_info(reader, frame);
        assert_true(*info.sender >= 'a' && *info.sender < 'a' + WRITERS);
        assert_equal(frame_number(frame), ++counts[*info.sender - 'a']);
        assert_equal(info.lost, 0);
        assert_ok(prm_camera_depth_release(reader, frame));
    }
    assert_status(try_take(reader, 0), RIDL_TIMEOUT, NULL);
}

TransportTest(input, a_full_queue_is_an_error_to_that_writer_alone)
{
    Viewer *reader = provide_feed(SUBSCRIBING(.depth = 4));
    Camera *eager = link_feed("eager", NULL), *other = link_feed("other", NULL);
    assert_ok(ridl_wait_for_peers(reader, 2, PATIENCE));
    send_frames(eager, 1, 4, SMALL);
    assert_status(try_send(eager, 99, SMALL), RIDL_FULL, "was not sent");
    assert_ok(try_send(other, 50, SMALL));

    uint32_t first = frame_number(hold_frame(reader)), second = frame_number(hold_frame(reader));
    assert_equal(first + second, 1 + 50);
    assert_ok(try_send(eager, 5, SMALL));
    assert_frames(reader, 0, 2, 5);
    assert_status(try_take(reader, 0), RIDL_TIMEOUT, NULL);
}

TransportTest(input, what_found_no_provider_or_went_to_a_predecessor_is_never_delivered)
{
    Camera *writer = connect_feed("joystick", NULL);
    for (uint32_t life = 1; life <= 3; life++) {
        assert_status(try_send(writer, 98, SMALL), RIDL_NO_PROVIDER, "no provider 'base'");
        Viewer *reader = provide_feed(NULL);
        assert_ok(ridl_wait_for_peers(writer, 1, PATIENCE));
        assert_ok(try_send(writer, life, SMALL));
        assert_frames(reader, 0, life, life);
        assert_ok(try_send(writer, 99, SMALL));
        ridl_close(reader);
        assert_eventually(ridl_peer_count(writer) == 0);
    }
}

static void provide_and_stall(void *unused)
{
    (void)unused;
    hold_frame(provide_feed(SUBSCRIBING(.depth = 2)));
    parent_hear();
}

TransportTest(input, a_writer_that_waits_for_room_learns_of_the_providers_death)
{
    struct child provider = child_start(provide_and_stall, NULL);
    Camera *writer = link_feed("joystick", PUBLISHING(.timeout = RIDL_FOREVER));
    send_frames(writer, 1, 3, SMALL);
    child_tell(provider, 0);
    assert_status(try_send(writer, 4, SMALL), RIDL_NO_PROVIDER, "nothing was sent");
}

TransportTest(input, writers_that_send_and_exit_are_read_and_then_forgotten)
{
    Viewer *reader = provide_feed(NULL);
    size_t fds = 0;
    for (int round = 0; round < 10; round++) {
        assert_equal(child_wait(child_start(send_and_exit, &(struct order){"w", 3})), 0);
        assert_frames(reader, 0, 1, 2);
        const Frame *last = hold_frame(reader);
        assert_eventually(ridl_peer_count(reader) == 0);
        assert_status(try_take(reader, 0), RIDL_TIMEOUT, "has no consumer");
        assert_equal(frame_number(last), 3);
        assert_equal(strcmp(ridl_info(reader, last).sender, "w"), 0);
        assert_ok(prm_camera_depth_release(reader, last));
        assert_status(try_take(reader, 0), RIDL_TIMEOUT, NULL);
        fds = fds ? fds : open_fd_count();
    }
    assert_true(open_fd_count() <= fds);
}

TransportTest(input, stale_samples_are_counted_even_if_their_writer_is_silent_or_gone)
{
    const int64_t max_age = RIDL_MS(700);
    Viewer *reader = provide_feed(SUBSCRIBING(.max_age = max_age));
    Camera *staying = link_feed("staying", NULL), *leaving = link_feed("leaving", NULL);
    send_frames(link_feed("silent", NULL), 1, 3, SMALL);
    assert_ok(ridl_wait_for_peers(reader, 3, PATIENCE));
    send_frames(staying, 1, 5, SMALL);
    send_frames(leaving, 1, 2, SMALL);
    ridl_close(leaving);
    int64_t stale = deadline_after(max_age + RIDL_US(1));
    assert_eventually(clock_now() > stale && ridl_peer_count(reader) == 2);
    assert_status(try_take(reader, 0), RIDL_TIMEOUT, NULL);
    send_frames(staying, 6, 7, SMALL);
    assert_frames(reader, 3 + 5 + 2, 6, 7);
}

Test(input, an_unnamed_provider_history_and_latest_only_are_refused)
{
    ridl_node *node = open_node("robot");
    trial_feed_publisher *writer;
    trial_feed_subscriber *reader;
    assert_status(trial_feed_connect(node, NULL, NULL, &writer), RIDL_INVALID, "must be named");
    assert_status(trial_feed_connect(node, "base", PUBLISHING(.history = 1), &writer), RIDL_INVALID,
                  "no history");
    assert_status(trial_feed_provide(node, SUBSCRIBING(.latest_only = true), &reader), RIDL_INVALID,
                  "latest_only");
}

Test(input, a_writer_that_its_provider_cannot_read_never_seems_to_have_sent)
{
    use_transport("iceoryx");
    unsetenv("RIDL_TRANSPORT");
    Camera *writer = connect_feed("joystick", NULL);
    provide_feed(SUBSCRIBING(.transport = "shm"));
    ridl_status status;
    while ((status = try_send(writer, 1, SMALL)) == RIDL_NO_PROVIDER)
        continue;
    assert_status(status, RIDL_MISMATCH, "shm");
}
