#include "robonix/hal/localization/pose.h"
#include "tests/runtime/frames.h"
#include "tests/support/mappings.h"

RUNTIME_SUITE(options);

TransportTest(options, the_default_depth_is_1024_poses_or_all_that_a_queue_holds)
{
    const uint32_t depth = limit_of(1024, 256);
    hal_localization_pose_publisher *publisher;
    hal_localization_pose_subscriber *subscriber;
    assert_ok(hal_localization_pose_provide(open_node("source"), NULL, &publisher));
    assert_ok(hal_localization_pose_connect(open_node("sink"), NULL, NULL, &subscriber));
    for (uint32_t i = 0; i < 4 * depth; i++) {
        geometry_msgs_PoseStamped *loan;
        assert_ok(hal_localization_pose_loan(publisher, 0, &loan));
        assert_ok(hal_localization_pose_publish(publisher, loan));
        for (uint32_t left = (i + 1) % depth ? 0 : depth; left > 0; left--) {
            const geometry_msgs_PoseStamped *pose;
            assert_ok(hal_localization_pose_take(subscriber, PATIENCE, &pose));
            assert_equal(ridl_info(subscriber, pose).lost, 0);
            assert_ok(hal_localization_pose_release(subscriber, pose));
        }
    }
}

TransportTest(options, the_default_depth_is_8_frames)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    send_frames(camera, 1, 8, VGA);
    assert_frames(viewer, 0, 1, 8);
    send_frames(camera, 9, 38, VGA);
    assert_frames(viewer, 22, 31, 38);
}

TransportTest(options, each_reader_has_its_own_depth_or_the_publishers)
{
    Camera *camera = open_camera(PUBLISHING(.depth = 20));
    Viewer *usual = open_viewer(NULL);
    Viewer *shallow = open_viewer(SUBSCRIBING(.depth = 3));
    const uint32_t most = limit_of(16000, 256);
    Viewer *deepest = open_viewer(SUBSCRIBING(.depth = most));
    send_frames(camera, 1, 20000, SMALL);
    assert_frames(usual, 19980, 19981, 20000);
    assert_frames(shallow, 19997, 19998, 20000);
    assert_frames(deepest, 20000 - most, 20001 - most, 20000);
    assert_status(try_take(usual, 0), RIDL_TIMEOUT, "no new sample");
}

TransportTest(options, latest_only_gives_the_newest_and_counts_the_rest)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(SUBSCRIBING(.latest_only = true));
    uint32_t sent = 0;
    for (uint32_t burst = 1; burst < 40000; burst *= 8) {
        send_frames(camera, sent + 1, sent + burst, SMALL);
        sent += burst;
        assert_frames(viewer, burst - 1, sent, sent);
        assert_status(try_take(viewer, 0), RIDL_TIMEOUT, NULL);
    }
}

TransportTest(options, a_late_reader_starts_at_the_next_sample)
{
    Camera *camera = open_camera(NULL);
    send_frames(camera, 1, 5, SMALL);
    Viewer *viewer = open_viewer(NULL);
    assert_status(try_take(viewer, 0), RIDL_TIMEOUT, NULL);
    send_frames(camera, 6, 6, SMALL);
    assert_frames(viewer, 0, 6, 6);
}

TransportTest(options, history_reaches_late_readers_of_an_idle_publisher)
{
    Camera *camera = open_camera(PUBLISHING(.history = 12));
    send_frames(camera, 1, 2, SMALL);
    assert_frames(open_viewer(NULL), 0, 1, 2);
    send_frames(camera, 3, 3000, SMALL);
    send_frames(camera, 3001, 3010, VGA);
    assert_frames(open_viewer(NULL), 0, 2999, 3010);
    assert_frames(open_viewer(SUBSCRIBING(.lossless = true)), 0, 2999, 3010);
    assert_frames(open_viewer(SUBSCRIBING(.depth = 3)), 0, 3008, 3010);
    assert_frames(open_viewer(SUBSCRIBING(.latest_only = true)), 0, 3010, 3010);
}

static void check_loan_limit(const ridl_publisher_options *options, uint32_t limit)
{
    Camera *camera = open_camera(options);
    Viewer *viewer = open_viewer(NULL);
    Frame *loans[1024];
    for (uint32_t i = 0; i < limit; i++) {
        assert_ok(prm_camera_depth_loan(camera, SMALL, &loans[i]));
        fill_frame(loans[i], limit - i, SMALL);
    }
    assert_status(try_send(camera, 0, SMALL), RIDL_LIMIT, "max_loans");
    for (uint32_t i = limit; i-- > 0;)
        assert_ok(prm_camera_depth_publish(camera, loans[i]));
    assert_frames(viewer, 0, 1, limit);
}

TransportTest(options, a_writer_may_have_8_loans)
{
    check_loan_limit(NULL, 8);
}

TransportTest(options, max_loans_raises_the_limit)
{
    if (is_on_ports())
        assert_status(try_provide(PUBLISHING(.max_loans = 9)), RIDL_LIMIT, "max_loans of 9");
    else
        check_loan_limit(PUBLISHING(.max_loans = 1024), 1024);
}

SharedRingTest(options, max_size_with_max_readers_reserves_for_the_worst_case)
{
    const size_t size = 400 * KIB;
    Camera *camera = open_camera(PUBLISHING(.max_size = size, .max_readers = 2, .depth = 4));
    Viewer *viewers[] = {open_viewer(NULL), open_viewer(NULL)};
    size_t reserved = mapped_size("rw-s");

    /* No two holds are of one sample, and the loans are all out. */
    for (uint32_t i = 0; i < 16; i++) {
        send_frames(camera, 1, 9, SMALL);
        hold_frame(viewers[i % 2]);
    }
    for (int i = 0; i < 7; i++)
        assert_ok(prm_camera_depth_loan(camera, size, &(Frame *){NULL}));
    send_frames(camera, 1, 50, size);
    assert_equal(mapped_size("rw-s"), reserved);
    assert_status(try_send(camera, 1, size + 1), RIDL_LIMIT, "409600");
}

TransportTest(options, a_reserved_publisher_refuses_readers_that_it_has_no_memory_for)
{
    const ridl_publisher_options options = {.max_size = KIB, .max_readers = 1, .depth = 4};
    if (is_on_ports()) {
        assert_status(try_provide(&options), RIDL_INVALID, "cannot be reserved");
        return;
    }
    open_camera(&options);
    ridl_node *node = open_node("viewer");
    Viewer *viewer;
    assert_status(prm_camera_depth_connect(node, NULL, SUBSCRIBING(.depth = 5), &viewer),
                  RIDL_LIMIT, "depth of 5");
    assert_status(prm_camera_depth_connect(node, NULL, SUBSCRIBING(.max_holds = 9), &viewer),
                  RIDL_LIMIT, "holds");
    connect_frames(node, NULL, NULL);
    assert_status(prm_camera_depth_connect(node, NULL, NULL, &viewer), RIDL_LIMIT, "1 reader");
}

TransportTest(options, large_sequences_are_aligned_for_the_reader)
{
    ridl_node *node = open_node("camera");
    for (uint32_t alignment = 64; alignment <= 4096; alignment *= 8) {
        Camera *camera = provide_frames(node, PUBLISHING(.alignment = alignment, .depth = 2));
        Viewer *viewer = connect_frames(node, NULL, NULL);
        for (uint32_t i = 0; i < 50; i++) {
            assert_ok(try_send(camera, i, 4096 + 777 * i));
            const Frame *frame = hold_frame(viewer);
            assert_equal((uintptr_t)ridl_items(frame, &frame->data) % alignment, 0);
            assert_ok(prm_camera_depth_release(viewer, frame));
        }
        ridl_close(viewer);
        ridl_close(camera);
    }
}

Test(options, a_bad_publisher_option_is_named)
{
    const struct {
        ridl_publisher_options options;
        ridl_status status;
        const char *words;
    } cases[] = {
        {{.depth = 16001}, RIDL_LIMIT, "depth"},
        {{.history = 16001}, RIDL_LIMIT, "history"},
        {{.max_loans = 1025}, RIDL_LIMIT, "max_loans"},
        {{.max_readers = 257}, RIDL_LIMIT, "max_readers"},
        {{.max_size = SIZE_MAX}, RIDL_LIMIT, "max_size"},
        {{.alignment = 8192}, RIDL_LIMIT, "alignment"},
        {{.alignment = 32}, RIDL_INVALID, "alignment"},
        {{.alignment = 100}, RIDL_INVALID, "alignment"},
        {{.wait = (ridl_wait)9}, RIDL_INVALID, "wait"},
        {{.transport = "pigeon"}, RIDL_INVALID, "'pigeon'; the choices are auto"},
    };
    ridl_node *node = open_node("camera");
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_status(prm_camera_depth_provide(node, &cases[i].options, &(Camera *){NULL}),
                      cases[i].status, cases[i].words);
    provide_frames(node, NULL);
}

Test(options, a_bad_subscriber_option_is_named)
{
    const struct {
        ridl_subscriber_options options;
        ridl_status status;
        const char *words;
    } cases[] = {
        {{.depth = 16001}, RIDL_LIMIT, "depth"},
        {{.max_holds = 1025}, RIDL_LIMIT, "max_holds"},
        {{.latest_only = true, .lossless = true}, RIDL_INVALID, "latest_only"},
        {{.latest_only = true, .depth = 2}, RIDL_INVALID, "latest_only"},
    };
    ridl_node *node = open_node("viewer");
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_status(prm_camera_depth_connect(node, NULL, &cases[i].options, &(Viewer *){NULL}),
                      cases[i].status, cases[i].words);
}
