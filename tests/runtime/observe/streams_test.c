#include "tests/runtime/frames.h"

RUNTIME_SUITE(observer);

#define OBSERVING(...) SUBSCRIBING(.observer = true, __VA_ARGS__)

static Viewer *open_linked(const ridl_subscriber_options *options)
{
    Viewer *viewer = open_viewer(options);
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    return viewer;
}

TransportTest(observer, takes_the_providers_transport_and_is_a_peer_but_no_reader)
{
    Camera *camera = open_camera(NULL);
    setenv("RIDL_TRANSPORT", "none-such", 1);
    Viewer *observer = open_linked(OBSERVING());
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    assert_equal(ridl_reader_count(camera), 0);
    ridl_peer_event event;
    assert_ok(ridl_next_peer_event(camera, &event));
    assert_true(event.matched && event.observer);

    send_frames(camera, 1, 3, SMALL);
    assert_frames(observer, 0, 1, 2);
    ridl_observation seen;
    assert_ok(ridl_observed(observer, hold_frame(observer), &seen));
    assert_true(seen.event == RIDL_EVENT_SAMPLE && seen.size >= seen.type->size + SMALL);
    assert_same_text(ridl_transport(observer), ridl_transport(camera));
}

TransportTest(observer, is_the_only_reader_that_a_lossless_publisher_does_not_wait_for)
{
    Camera *camera = open_camera(PUBLISHING(.lossless = true, .depth = 4, .timeout = PATIENCE));
    Viewer *observer = open_linked(OBSERVING());
    struct child viewer = start_viewer((ridl_subscriber_options){0});
    assert_eventually(ridl_reader_count(camera) == 1);
    child_tell(viewer, 2000);
    send_frames(camera, 1, 2000, SMALL);
    assert_equal(child_hear(viewer), 2000);
    account_for_frames(observer, 2000);
}

Test(observer, a_lossless_publisher_says_when_a_reader_is_full)
{
    Camera *camera = open_camera(PUBLISHING(.lossless = true, .depth = 4, .timeout = -1));
    Viewer *viewer = open_linked(NULL);
    send_frames(camera, 1, 4, SMALL);
    assert_status(try_send(camera, 5, SMALL), RIDL_FULL, "lossless");
    assert_frames(viewer, 0, 1, 4);
}

Test(observer, cannot_be_lossless)
{
    Viewer *viewer;
    assert_status(
        prm_camera_depth_connect(open_node("tool"), NULL, OBSERVING(.lossless = true), &viewer),
        RIDL_INVALID, "observer");
}

Test(observer, gets_a_burst_whole_but_only_32_mib_of_frames)
{
    Camera *camera = open_camera(NULL);
    Viewer *observer = open_linked(OBSERVING(.depth = 16000));
    send_frames(camera, 1, 10000, SMALL);
    assert_equal(account_for_frames(observer, 10000), 10000);
    ridl_close(camera);
    ridl_close(observer);

    camera = open_camera(NULL);
    observer = open_linked(OBSERVING(.depth = 16000));
    send_frames(camera, 1, 100, VGA);
    uint32_t kept = account_for_frames(observer, 100);
    assert_true(kept >= 32 * MIB / VGA - 1 && kept <= 48 * MIB / VGA);
}

TransportTest(observer, takes_no_readers_place_where_memory_is_reserved)
{
    if (is_on_ports()) /* which reserves nothing */
        return;
    Camera *camera = open_camera(PUBLISHING(.max_size = VGA, .max_readers = 1, .depth = 8));
    Viewer *observer = open_linked(OBSERVING(.depth = 16000)), *viewer = open_linked(NULL);
    send_frames(camera, 1, 1, SMALL);
    hold_frame(observer);
    assert_frames(viewer, 0, 1, 1);
    for (uint32_t first = 2; first < 400; first += 8) {
        send_frames(camera, first, first + 7, SMALL);
        assert_frames(viewer, 0, first, first + 7);
    }
    Viewer *greedy;
    assert_status(
        prm_camera_depth_connect(open_node("tool"), NULL, OBSERVING(.max_holds = 8), &greedy),
        RIDL_LIMIT, "no memory reserved");
}
