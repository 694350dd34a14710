/* Start order, restarts and deaths. */
#include "tests/runtime/frames.h"

RUNTIME_SUITE(links);

static void send_one_and_exit(void *number)
{
    assert_ok(try_send(open_camera(NULL), *(uint32_t *)number, SMALL));
}

static void run_one_shot(uint32_t number)
{
    assert_equal(child_wait(child_start(send_one_and_exit, &number)), 0);
}

TransportTest(links, either_end_may_start_first)
{
    Viewer *early = open_viewer(NULL);
    assert_true(!*ridl_channel(early) && !*ridl_transport(early) && !ridl_peer_count(early));
    Camera *camera = open_camera(NULL);
    assert_equal(ridl_peer_count(camera), 1);
    Viewer *late = open_viewer(NULL);
    assert_equal(ridl_peer_count(late), 1);

    send_frames(camera, 1, 3, SMALL);
    assert_frames(early, 0, 1, 3);
    assert_frames(late, 0, 1, 3);
    assert_contains(ridl_channel(camera), "depth");
    assert_same_text(ridl_channel(early), ridl_channel(camera));
}

TransportTest(links, a_waiting_consumer_gets_the_sample_of_a_provider_that_exits_at_once)
{
    Viewer *viewer = open_viewer(NULL);
    for (uint32_t number = 1; number <= 20; number++) {
        run_one_shot(number);
        assert_frames(viewer, 0, number, number);
        assert_status(try_take(viewer, PATIENCE), RIDL_PEER_LOST, "'camera'");
        assert_status(try_take(viewer, 0), RIDL_TIMEOUT, "no provider");
    }
}

TransportTest(links, a_paused_consumer_gets_the_sample_of_a_provider_that_came_and_went)
{
    struct child viewer = start_viewer((ridl_subscriber_options){0});
    child_pause(viewer);
    run_one_shot(1);
    child_resume(viewer);
    child_tell(viewer, 1);
    assert_equal(child_hear(viewer), 1);
}

TransportTest(links, a_provider_is_read_to_its_end_and_then_its_successor)
{
    Viewer *viewer = open_viewer(NULL);
    struct child first = start_camera("camera");
    order_frames(first, 1, 5, SMALL);
    child_kill(first);
    send_frames(open_camera(NULL), 6, 7, SMALL);
    open_viewer(NULL); /* by when this process has heard of the successor */
    assert_frames(viewer, 0, 1, 5);
    const Frame *frame = hold_frame(viewer);
    assert_equal(frame_number(frame), 6);
    assert_equal(ridl_info(viewer, frame).sequence, 1);
}

TransportTest(links, the_samples_of_more_dead_providers_than_are_kept_count_as_lost)
{
    enum {
        PROVIDERS = 100
    };
    Viewer *viewer = open_viewer(NULL);
    ridl_node *node = open_node("camera");
    for (uint32_t number = 1; number <= PROVIDERS; number++) {
        Camera *camera = provide_frames(node, PUBLISHING(.depth = 2));
        send_frames(camera, number, number, SMALL);
        assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
        ridl_close(camera);
        assert_eventually(ridl_peer_count(viewer) == 0);
    }
    const Frame *oldest = hold_frame(viewer);
    uint32_t number = frame_number(oldest);
    assert_true(number > 1);
    assert_equal(ridl_info(viewer, oldest).lost, number - 1);
    assert_frames(viewer, 0, number + 1, PROVIDERS);
}

TransportTest(links, a_paused_provider_is_alive_and_admits_a_reader_when_it_goes_on)
{
    struct child camera = start_camera("camera");
    Viewer *linked = open_viewer(NULL);
    child_pause(camera);
    Viewer *waiting = open_viewer(NULL);
    assert_status(try_take(linked, 0), RIDL_TIMEOUT, "provider is linked");
    assert_status(prm_camera_depth_provide(open_node("camera"), NULL, &(Camera *){NULL}),
                  RIDL_EXISTS, NULL);
    child_resume(camera);
    assert_ok(ridl_wait_for_peers(waiting, 1, PATIENCE));
    order_frames(camera, 1, 1, SMALL);
    assert_frames(waiting, 0, 1, 1);
    end_camera(camera);
}

Test(links, a_timeout_with_no_peer_names_the_domain_and_its_folder)
{
    setenv("RIDL_DOMAIN", "lab", 1);
    Camera *camera = open_camera(NULL);
    Viewer *viewer = connect_frames(open_node("viewer"), "absent", NULL);
    assert_status(try_take(viewer, RIDL_MS(1)), RIDL_TIMEOUT,
                  "no provider 'absent' of robonix/prm/camera/depth");
    assert_contains(ridl_last_error(), "domain 'lab'");
    assert_contains(ridl_last_error(), test_domain_folder());
    assert_status(ridl_wait_for_peers(camera, 1, RIDL_MS(1)), RIDL_TIMEOUT, "no consumer");
    assert_contains(ridl_last_error(), "domain 'lab'");
    open_viewer(NULL);
    assert_status(ridl_wait_for_peers(camera, 2, 0), RIDL_TIMEOUT, "1 of the 2");
}
