#include "tests/runtime/frames.h"
#include "tests/support/mappings.h"

RUNTIME_SUITE(memory);

Test(memory, huge_samples_that_are_read_in_time_take_few_slots)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    for (int i = 0; i < 12; i++) {
        Frame *frame;
        assert_ok(prm_camera_depth_loan(camera, 64 * MIB, &frame));
        assert_ok(prm_camera_depth_publish(camera, frame));
        assert_ok(try_take(viewer, PATIENCE));
    }
    assert_true(mapped_size("rw-s") < 200 * MIB);
}

Test(memory, what_a_deep_reader_needed_is_returned_after_it_leaves)
{
    Camera *camera = open_camera(NULL);
    Viewer *deep = open_viewer(SUBSCRIBING(.depth = 16000));
    send_frames(camera, 1, 200, 256 * KIB);
    assert_true(mapped_size("rw-s") > 50 * MIB);
    ridl_close(deep);
    assert_eventually(ridl_peer_count(camera) == 0);
    send_frames(camera, 201, 800, 256 * KIB);
    assert_true(mapped_size("rw-s") < 16 * MIB);
}

Test(memory, an_idle_reader_keeps_little_of_past_providers_and_counts_what_it_drops)
{
    Viewer *viewer = open_viewer(NULL);
    ridl_node *node = open_node("camera");
    for (uint32_t run = 1; run <= 24; run++) {
        Camera *camera = provide_frames(node, NULL);
        send_frames(camera, run, run, 2 * VGA);
        assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
        ridl_close(camera);
        assert_eventually(ridl_peer_count(viewer) == 0);
    }
    assert_true(mapped_size("r--s") < 280 * MIB);
    const Frame *first = hold_frame(viewer);
    assert_true(frame_number(first) > 1);
    assert_equal(ridl_info(viewer, first).lost, frame_number(first) - 1);
}

SharedRingTest(memory, the_first_frame_finds_its_memory_mapped_at_both_ends_and_so_does_the_second)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    assert_eventually(mapped_size("r--s") > VGA);
    size_t written = mapped_size("rw-s");
    Frame *frame;
    assert_ok(prm_camera_depth_loan(camera, VGA, &frame));
    assert_equal(mapped_size("rw-s"), written);
    fill_frame(frame, 1, VGA);
    assert_ok(prm_camera_depth_publish(camera, frame));
    assert_eventually(mapped_size("r--s") > 8 * VGA);
    send_frames(camera, 2, 8, VGA);
    assert_frames(viewer, 0, 1, 8);
}
