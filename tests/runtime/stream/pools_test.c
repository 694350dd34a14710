#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/rgb.h"
#include "tests/runtime/frames.h"

RUNTIME_SUITE(pools);

static Camera *camera;
static Viewer *viewer;

/* A ring, and one chunk for small samples or for three frames. */
static void open_on_small_pools(const char *transport)
{
    use_transport(transport);
    use_pools((size_t[]){640 * KIB, 1, 4 * MIB, 1, 0});
    camera = open_camera(NULL);
    viewer = open_viewer(NULL);
}

Test(pools, the_defaults_serve_1080p_colour_720p_depth_and_pose_together)
{
    use_transport("iceoryx");
    const struct {
        const ridl_contract *contract;
        size_t size;
        int depth;
    } streams[] = {{&prm_camera_rgb_contract, 1920 * 1080 * 3, 8},
                   {&prm_camera_depth_contract, 1280 * 720 * 4, 8},
                   {&hal_localization_pose_contract, 0, 1024}};
    ridl_node *node = open_node("robot");
    for (size_t i = 0; i < COUNT(streams); i++) {
        ridl_publisher *publisher;
        ridl_subscriber *subscriber;
        assert_ok(ridl_provide_publisher(node, streams[i].contract, NULL, &publisher));
        assert_ok(ridl_connect_subscriber(node, streams[i].contract, NULL, NULL, &subscriber));
        /* The reader ends with all its holds in use, and a full queue behind them. */
        for (int holds = 0; holds < 8; holds++) {
            for (int sent = 0; sent < (holds ? 1 : streams[i].depth); sent++) {
                void *loan;
                assert_ok(ridl_loan(publisher, streams[i].size, &loan));
                assert_ok(ridl_publish(publisher, loan));
            }
            const void *sample;
            assert_ok(ridl_take(subscriber, PATIENCE, &sample));
            assert_equal(ridl_info(subscriber, sample).lost, 0);
        }
    }
}

Test(pools, small_pools_are_a_hard_budget_for_iceoryx)
{
    open_on_small_pools("iceoryx");
    assert_status(try_send(camera, 1, 5 * MIB), RIDL_LIMIT, "pool");
    assert_status(prm_camera_depth_provide(open_node("second"), PUBLISHING(.max_size = 5 * MIB),
                                           &(Camera *){NULL}),
                  RIDL_LIMIT, "pool");
    for (uint32_t number = 1; number <= 20; number++) {
        assert_ok(try_send(camera, number, VGA));
        assert_frames(viewer, 0, number, number);
    }
    cr_assert_str_eq(ridl_transport(camera), "iceoryx");
}

Test(pools, a_lagging_reader_loses_frames_early_rather_than_stop_a_writer_on_a_budget)
{
    open_on_small_pools("iceoryx");
    send_frames(camera, 1, 100, VGA);
    assert_true(account_for_frames(viewer, 100) <= 3);
}

Test(pools, a_writer_on_a_budget_lends_large_slots_for_small_samples)
{
    open_on_small_pools("iceoryx");
    for (uint32_t number = 1; number <= 30; number++) {
        assert_ok(try_send(camera, number, number % 3 == 1 ? VGA : SMALL));
        assert_frames(viewer, 0, number, number);
    }
}

Test(pools, a_large_loan_that_a_budget_refuses_does_not_stop_small_ones)
{
    open_on_small_pools("iceoryx");
    for (uint32_t number = 1; number <= 4; number++) {
        assert_ok(try_send(camera, number, SMALL));
        assert_frames(viewer, 0, number, number);
        assert_status(try_send(camera, 99, 5 * MIB), RIDL_LIMIT, "pool");
    }
}

Test(pools, auto_goes_on_with_shm_when_the_pools_run_out)
{
    open_on_small_pools("auto");
    send_frames(camera, 1, 1, VGA);
    assert_frames(viewer, 0, 1, 1);
    cr_assert_str_eq(ridl_transport(viewer), "iceoryx");
    send_frames(camera, 2, 9, VGA);
    assert_frames(viewer, 0, 2, 9);
    cr_assert_str_eq(ridl_transport(camera), "shm");
    cr_assert_str_eq(ridl_transport(viewer), "shm");
}

Test(pools, without_a_keeper_iceoryx_fails_with_the_cause_and_the_default_goes_on)
{
    skip_without_namespaces();
    unsetenv("RIDL_TRANSPORT");
    setenv("RIDL_POOLS", "/missing/pools.toml", 1);
    ridl_node *node = open_node("camera");
    assert_status(
        prm_camera_depth_provide(node, PUBLISHING(.transport = "iceoryx"), &(Camera *){NULL}),
        RIDL_UNAVAILABLE, "/missing/pools.toml");
    camera = provide_frames(node, NULL);
    viewer = open_viewer(NULL);
    send_frames(camera, 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);
    cr_assert_str_eq(ridl_transport(viewer), "shm");
}

Test(pools, a_reader_that_names_another_transport_is_refused)
{
    Viewer *early = open_viewer(SUBSCRIBING(.transport = "iceoryx"));
    camera = open_camera(NULL);
    const char *reason = "asks for the transport 'iceoryx', but the other uses 'shm'";
    assert_status(try_take(early, PATIENCE), RIDL_MISMATCH, reason);
    assert_status(prm_camera_depth_connect(open_node("late"), NULL,
                                           SUBSCRIBING(.transport = "iceoryx"), &(Viewer *){NULL}),
                  RIDL_MISMATCH, reason);
    assert_eventually(ridl_peer_count(camera) == 0);
}

Test(pools, a_reader_paused_through_hundreds_of_new_slabs_misses_nothing)
{
    enum {
        DEPTH = 4000 /* of samples, at most 8 to a chunk */
    };
    use_transport("iceoryx");
    use_pools((size_t[]){64 * KIB, 1024, 640 * KIB, 1, 0});
    set_soft_limit(RLIMIT_NOFILE, 4096);
    struct child paused = start_viewer((ridl_subscriber_options){0});
    camera = open_camera(PUBLISHING(.depth = DEPTH));
    child_pause(paused);
    send_frames(camera, 1, DEPTH, 6500);
    child_resume(paused);
    child_tell(paused, DEPTH);
    assert_equal(child_hear(paused), DEPTH);
}
