#include "tests/runtime/frames.h"
#include "tests/support/mappings.h"

RUNTIME_SUITE(sizes);

TransportTest(sizes, messages_grow_from_0_bytes_to_64_mib)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    uint32_t number = 1;
    for (size_t size = 0; size <= 64 * MIB; size = size ? size * 4 : 1, number++) {
        assert_ok(try_send(camera, number, size));
        const Frame *frame = hold_frame(viewer);
        assert_equal(frame->data.count, size);
        assert_equal(frame_number(frame), number);
        assert_ok(prm_camera_depth_release(viewer, frame));
    }
}

TransportTest(sizes, a_queue_keeps_its_order_while_slots_grow)
{
    Camera *camera = open_camera(PUBLISHING(.depth = 256));
    Viewer *viewer = open_viewer(NULL);
    for (uint32_t number = 1; number <= 256; number++)
        assert_ok(try_send(camera, number, number * number / 3));
    assert_frames(viewer, 0, 1, 256);
}

TransportTest(sizes, a_large_sample_does_not_shorten_the_queue_of_small_ones)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    send_frames(camera, 1, 100, SMALL);
    send_frames(camera, 101, 101, 2 * MIB);
    send_frames(camera, 102, 200, SMALL);
    assert_frames(viewer, 0, 1, 200);
}

TransportTest(sizes, large_samples_past_their_depth_are_lost_among_small_ones)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    for (uint32_t number = 1; number <= 300; number++)
        assert_ok(try_send(camera, number, number % 10 ? SMALL : VGA));
    uint32_t received = account_for_frames(viewer, 300);
    assert_true(received >= 8 * 10 - 9 && received < 300);
}

SharedRingTest(sizes, drained_slabs_are_returned_by_both_ends)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    for (uint32_t number = 1; number <= 5000; number++) {
        assert_ok(try_send(camera, number, number <= 4 ? number * MIB : SMALL));
        assert_frames(viewer, 0, number, number);
        assert_true(number != 4 || mapped_size("r--s") > 4 * MIB);
    }
    assert_true(mapped_size("rw-s") < 4 * MIB);
    assert_eventually(mapped_size("r--s") < 4 * MIB);
}

TransportTest(sizes, a_loan_past_the_limit_is_refused_and_the_stream_goes_on)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    assert_status(try_send(camera, 1, 1024 * MIB + 1), RIDL_LIMIT, "limit");
    assert_status(try_send(camera, 1, SIZE_MAX), RIDL_LIMIT, "limit");
    send_frames(camera, 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);
}
