#include "tests/runtime/frames.h"

#include <sys/resource.h>

RUNTIME_SUITE(relinking);

TransportTest(relinking, latest_only_skips_past_providers)
{
    Viewer *viewer = open_viewer(SUBSCRIBING(.latest_only = true));
    ridl_node *node = open_node("camera");
    for (uint32_t run = 1; run <= 4; run++) {
        Camera *camera = provide_frames(node, NULL);
        send_frames(camera, run, run, SMALL);
        assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
        if (run < 4) {
            ridl_close(camera);
            assert_eventually(ridl_peer_count(viewer) == 0);
        }
    }
    const Frame *frame = hold_frame(viewer);
    assert_equal(frame_number(frame), 4);
    assert_equal(ridl_info(viewer, frame).lost, 3);
}

TransportTest(relinking, a_reader_that_found_no_room_is_linked_when_there_is_some)
{
    Viewer *first = open_viewer(NULL), *second = open_viewer(NULL);
    Camera *camera = open_camera(PUBLISHING(.max_readers = 1));
    assert_status(ridl_wait_for_peers(second, 1, PATIENCE), RIDL_LIMIT, "1 readers");
    ridl_close(first);
    assert_eventually(ridl_peer_count(second) == 1);
    send_frames(camera, 1, 1, SMALL);
    assert_frames(second, 0, 1, 1);
}

static Camera *make_ambiguous(Viewer *viewer)
{
    Camera *other = provide_frames(open_node("other"), NULL);
    assert_eventually(try_take(viewer, 0) == RIDL_AMBIGUOUS);
    return other;
}

TransportTest(relinking, what_came_during_a_refusal_is_counted_and_history_is_not_repeated)
{
    Camera *camera = open_camera(PUBLISHING(.history = 2));
    Viewer *viewer = open_viewer(NULL);
    send_frames(camera, 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);

    Camera *other = make_ambiguous(viewer);
    send_frames(camera, 2, 10, SMALL);
    ridl_close(other);
    assert_eventually(ridl_peer_count(viewer) == 1);
    assert_frames(viewer, 7, 9, 10);

    ridl_close(make_ambiguous(viewer));
    assert_eventually(ridl_peer_count(viewer) == 1);
    send_frames(camera, 11, 11, SMALL);
    assert_frames(viewer, 0, 11, 11);
}

Test(relinking, a_loop_of_refused_takes_sleeps)
{
    open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    make_ambiguous(viewer);
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    for (int i = 0; i < 20; i++)
        assert_status(try_take(viewer, RIDL_MS(10)), RIDL_AMBIGUOUS, "other");
    getrusage(RUSAGE_THREAD, &after);
    assert_true(after.ru_nvcsw - before.ru_nvcsw >= 10);
}

Test(relinking, a_node_is_not_taken_for_an_endpoint)
{
    ridl_node *node = open_node("camera");
    ridl_close(node);
    assert_status(ridl_wait_for_peers(node, 1, 0), RIDL_INVALID, "is none");
}
