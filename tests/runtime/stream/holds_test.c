#include "tests/runtime/frames.h"
#include "tests/support/mappings.h"

#include <pthread.h>
#include <unistd.h>

RUNTIME_SUITE(holds);

TransportTest(holds, held_frames_do_not_change_as_the_writer_laps_grows_and_closes)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    const Frame *held[8];
    for (uint32_t i = 0; i < COUNT(held); i++) {
        send_frames(camera, i + 1, i + 1, i % 2 ? SMALL : VGA);
        held[i] = hold_frame(viewer);
    }
    send_frames(camera, 100, 130, VGA);
    send_frames(camera, 100, 115, 2 * VGA);
    send_frames(camera, 100, 20000, SMALL);
    send_frames(camera, 100, 3000, 4 * KIB);
    ridl_close(camera);
    for (uint32_t i = 0; i < COUNT(held); i++)
        assert_equal(frame_number(held[i]), i + 1);
}

SharedRingTest(holds, a_held_frame_outlives_its_writer_and_successors_that_reuse_the_pools)
{
    /* Enough for three writers, so that later ones are given the chunks of the dead. */
    use_pools((size_t[]){640 * KIB, 3, 16 * MIB, 3, 0});
    Viewer *viewer = open_viewer(NULL);
    const Frame *held = NULL;
    for (uint32_t first = 1; first < 600; first += 100) {
        struct child camera = start_camera("camera");
        order_frames(camera, first, first + 19, VGA);
        child_kill(camera);
        held = held ? held : hold_frame(viewer);
        ridl_status status;
        while ((status = try_take(viewer, PATIENCE)) == RIDL_OK)
            continue;
        assert_status(status, RIDL_PEER_LOST, NULL);
        assert_equal(frame_number(held), 13);
    }
    assert_ok(prm_camera_depth_release(viewer, held));
    assert_status(try_take(viewer, 0), RIDL_TIMEOUT, NULL);
    assert_eventually(mapped_size("r--s") < VGA);
}

TransportTest(holds, a_held_frame_stays_when_its_link_is_given_up)
{
    Camera *camera = open_camera(PUBLISHING(.depth = 2));
    Viewer *viewer = open_viewer(NULL);
    send_frames(camera, 1, 1, SMALL);
    const Frame *held = hold_frame(viewer);
    provide_frames(open_node("rival"), NULL);
    assert_status(try_take(viewer, PATIENCE), RIDL_AMBIGUOUS, NULL);
    send_frames(camera, 2, 1000, SMALL);
    assert_equal(frame_number(held), 1);
}

static void check_hold_limit(const ridl_subscriber_options *options, uint32_t limit)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(options);
    const Frame *held[1024] = {0};
    for (uint32_t i = 0; i < limit; i++) {
        send_frames(camera, i + 1, i + 1, SMALL);
        held[i] = hold_frame(viewer);
    }
    send_frames(camera, limit + 1, limit + 3000, SMALL);
    assert_status(try_take(viewer, 0), RIDL_LIMIT, "max_holds");
    for (uint32_t i = 0; i < limit; i++)
        assert_equal(frame_number(held[i]), i + 1);
    assert_ok(prm_camera_depth_release(viewer, held[limit / 2]));
    assert_ok(try_take(viewer, 0));
}

TransportTest(holds, a_reader_may_hold_8)
{
    check_hold_limit(NULL, 8);
}

TransportTest(holds, max_holds_raises_the_limit)
{
    const uint32_t most = limit_of(1024, 256);
    check_hold_limit(SUBSCRIBING(.max_holds = most), most);
}

static void hold_all(void *unused)
{
    (void)unused;
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true));
    parent_tell(0);
    for (int i = 0; i < 8; i++)
        hold_frame(viewer);
    parent_tell(0);
    parent_hear();
}

TransportTest(holds, the_holds_of_a_dead_reader_end)
{
    /* iceoryx's pools cannot be reserved. */
    size_t reserved = is_on_ports() ? 0 : 512 * KIB;
    Camera *camera = open_camera(PUBLISHING(.max_size = reserved, .max_readers = 1, .depth = 8));
    for (int round = 0; round < 6; round++) {
        struct child viewer = child_start(hold_all, NULL);
        child_hear(viewer);
        send_frames(camera, 1, 8, SMALL);
        child_hear(viewer);
        assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE)); /* or the count is 0 too soon */
        child_kill(viewer);
        assert_eventually(ridl_peer_count(camera) == 0);
    }
    send_frames(camera, 1, 100, SMALL);
}

static struct {
    Viewer *viewer;
    int pipe[2];
} hand_over;

static void *release_frames(void *unused)
{
    const void *frame;
    while (read(hand_over.pipe[0], &frame, sizeof frame) > 0) {
        assert_equal(frame_number(frame), ridl_info(hand_over.viewer, frame).sequence);
        assert_ok(prm_camera_depth_release(hand_over.viewer, frame));
    }
    return unused;
}

TransportTest(holds, another_thread_may_release_while_one_takes)
{
    Camera *camera = open_camera(PUBLISHING(.depth = 1));
    Viewer *viewer = hand_over.viewer = open_viewer(SUBSCRIBING(.max_holds = 256));
    pthread_t releaser;
    assert_equal(pipe(hand_over.pipe), 0);
    assert_equal(pthread_create(&releaser, NULL, release_frames, NULL), 0);
    for (uint32_t number = 1; number <= 5000; number++) {
        send_frames(camera, number, number, SMALL);
        const void *frame;
        assert_eventually(ridl_take((ridl_subscriber *)viewer, 0, &frame) == RIDL_OK);
        assert_true(write(hand_over.pipe[1], &frame, sizeof frame) > 0);
    }
    close(hand_over.pipe[1]);
    pthread_join(releaser, NULL);
}
