/* Where ridl's delivery rules need more than an iceoryx queue gives. */
#include "tests/support/shell.h"
#include "tests/transport/iceoryx_ports/ports.h"

RUNTIME_SUITE(queues);

/* On a loaded machine, a reader's thread can be too late for one loan. */
static void send_when_possible(Camera *camera, uint32_t number)
{
    assert_eventually(try_send(camera, number, VGA) == RIDL_OK);
}

PortsTest(queues, an_idle_reader_does_not_starve_its_writer_of_chunks, STOCK_POOLS)
{
    Camera *camera = open_camera(NULL);
    Viewer *idle = open_viewer(NULL), *keen = open_viewer(NULL);
    for (uint32_t number = 1; number <= 60; number++) {
        send_when_possible(camera, number);
        assert_frames(keen, 0, number, number);
    }
    assert_true(account_for_frames(idle, 60) >= 1);
}

PortsTest(queues, an_idle_reader_leaves_a_shared_pool_to_other_streams, ROUDI_POOL(4194304, 26))
{
    Camera *camera = open_camera(NULL);
    Viewer *idle = connect_frames(open_node("viewer"), "camera", NULL);
    for (uint32_t number = 1; number <= 24; number++)
        send_when_possible(camera, number);
    Camera *other = provide_frames(open_node("other"), NULL);
    for (int i = 0; i < 8; i++)
        assert_eventually(prm_camera_depth_loan(other, VGA, &(Frame *){NULL}) == RIDL_OK);
    assert_frames(idle, 16, 17, 24);
}

PortsTest(queues, an_observer_may_ask_for_any_depth_and_takes_no_readers_place, ROOMY_POOLS)
{
    Camera *camera = open_camera(PUBLISHING(.max_readers = 1));
    Viewer *observer = open_viewer(SUBSCRIBING(.observer = true, .depth = 16000));
    open_viewer(NULL);
    send_frames(camera, 1, 300, SMALL);
    assert_frames(observer, 44, 45, 300);
}

PortsTest(queues, what_a_provider_left_is_kept_apart_from_its_successors_chunks, STOCK_POOLS)
{
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true));
    ridl_node *node = open_node("camera");
    for (uint32_t first = 1; first < 24; first += 8) {
        Camera *camera = provide_frames(node, NULL);
        for (uint32_t number = first; number < first + 8; number++)
            send_when_possible(camera, number);
        assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
        ridl_close(camera);
        assert_eventually(ridl_peer_count(viewer) == 0);
    }
    assert_frames(viewer, 0, 1, 24);
}

static void take_all(void *unused)
{
    (void)unused;
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true));
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    parent_tell(0);
    uint32_t last = (uint32_t)parent_hear();
    for (uint32_t number = 1; number <= last; number++) {
        const Frame *frame;
        assert_eventually(prm_camera_depth_take(viewer, 0, &frame) == RIDL_OK);
        assert_equal(frame_number(frame), number);
        assert_equal(ridl_info(viewer, frame).lost, 0);
        assert_ok(prm_camera_depth_release(viewer, frame));
    }
}

static uint32_t fill_queue(Camera *camera, uint32_t sent)
{
    while (try_send(camera, sent + 1, SMALL) == RIDL_OK)
        sent++;
    assert_contains(ridl_last_error(), "is full");
    return sent;
}

PortsTest(queues, a_successor_does_not_overflow_a_paused_lossless_reader, STOCK_POOLS)
{
    Camera *camera = open_camera(PUBLISHING(.timeout = -1));
    struct child viewer = child_start(take_all, NULL);
    child_hear(viewer);
    child_pause(viewer);
    uint32_t sent = fill_queue(camera, 0);
    ridl_close(camera);
    sent = fill_queue(open_camera(PUBLISHING(.timeout = -1)), sent);
    assert_equal(sent, 256);
    child_resume(viewer);
    child_tell(viewer, sent);
    assert_equal(child_wait(viewer), 0);
}

static struct child start_linked_viewer(Camera *camera, ridl_subscriber_options options)
{
    struct child viewer = start_viewer(options);
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    return viewer;
}

PortsTest(queues, a_killed_readers_queue_does_not_starve_its_writer, STOCK_POOLS)
{
    Camera *camera = open_camera(NULL);
    child_kill(start_linked_viewer(camera, (ridl_subscriber_options){0}));
    send_frames(camera, 1, 40, VGA);
}

static void provide_once(void *unused)
{
    (void)unused;
    assert_ok(try_provide(NULL));
    exit(0);
}

PortsTest(queues, the_next_process_frees_what_a_killed_one_held, STOCK_POOLS)
{
    child_kill(start_camera("camera"));
    assert_true(*assert_shell(0, "ls /tmp/ridl-*.lock"));
    assert_equal(child_wait(child_start(provide_once, NULL)), 0);
    assert_same_text(assert_shell(0, "ls /tmp/ridl-*.lock 2>/dev/null || true"), "");
}

PortsTest(queues, a_paused_reader_of_a_running_camera_does_not_starve_it, STOCK_POOLS)
{
    Camera *camera = open_camera(NULL);
    send_frames(camera, 1, 1, VGA);
    child_pause(start_linked_viewer(camera, (ridl_subscriber_options){0}));
    send_frames(camera, 2, 40, VGA);
}
