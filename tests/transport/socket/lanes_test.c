#include "robonix/system/debug/ping.h"
#include "tests/runtime/frames.h"
#include "tests/support/mappings.h"

TestSuite(lanes, .init = fixture_open, .fini = fixture_close);

static Viewer *socket_viewer(void)
{
    return open_viewer(SUBSCRIBING(.transport = "socket"));
}

SharedRingTest(lanes, a_provider_serves_socket_readers_beside_its_zero_copy_ones)
{
    Camera *camera = open_camera(NULL);
    Viewer *near = open_viewer(NULL), *far = socket_viewer();
    send_frames(camera, 1, 30, VGA);
    assert_frames(near, 22, 23, 30);
    assert_frames(far, 22, 23, 30);
    cr_assert_str_eq(ridl_transport(near), ridl_transport(camera));
    cr_assert_str_eq(ridl_transport(far), "socket");
}

Test(lanes, a_socket_writer_serves_auto_readers_and_shares_no_memory)
{
    Camera *camera = open_camera(PUBLISHING(.transport = "socket"));
    Viewer *viewer = open_viewer(SUBSCRIBING(.transport = "auto"));
    send_frames(camera, 1, 3, SMALL);
    assert_frames(viewer, 0, 1, 3);
    cr_assert_str_eq(ridl_transport(viewer), "socket");
    assert_equal(mapped_size("rw-s"), 0);
}

SharedRingTest(lanes, a_socket_writer_refuses_a_reader_that_names_shared_memory)
{
    Camera *camera = open_camera(PUBLISHING(.transport = "socket"));
    assert_status(prm_camera_depth_connect(open_node("viewer"), NULL, NULL, &(Viewer *){NULL}),
                  RIDL_MISMATCH, "but the other uses 'socket'");
    assert_equal(ridl_peer_count(camera), 0);
}

Test(lanes, a_malformed_payload_ends_the_link_with_the_reason)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = socket_viewer();
    Frame *frame;
    assert_ok(prm_camera_depth_loan(camera, SMALL, &frame));
    assert_true(frame);
    memset((void *)&frame->data, 0xff, sizeof frame->data);
    assert_ok(prm_camera_depth_publish(camera, frame));
    assert_status(try_take(viewer, PATIENCE), RIDL_INVALID, "'data' belongs to another message");
}

static void send_more_than_a_socket_holds_and_close(void)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewers[] = {socket_viewer(), socket_viewer()};
    send_frames(camera, 1, 1, 24 * MIB);
    ridl_close(camera);
    for (size_t i = 0; i < COUNT(viewers); i++)
        assert_equal(frame_number(hold_frame(viewers[i])), 1);
}

Test(lanes, a_large_sample_arrives_though_its_writer_closes_at_once)
{
    send_more_than_a_socket_holds_and_close();
}

Test(lanes, samples_arrive_where_io_uring_is_denied)
{
    deny_system_call("io_uring_setup");
    send_more_than_a_socket_holds_and_close();
}

Test(lanes, samples_arrive_where_only_the_use_of_io_uring_is_denied)
{
    deny_system_call("io_uring_enter");
    send_more_than_a_socket_holds_and_close();
}

static void send_and_exit(void *unused)
{
    (void)unused;
    send_frames(open_camera(NULL), 1, 1, 24 * MIB);
    exit(0); /* not _exit, which is as good as a kill */
}

Test(lanes, a_large_sample_arrives_though_its_writer_exits_at_once)
{
    Viewer *viewer = socket_viewer();
    assert_equal(child_wait(child_start(send_and_exit, NULL)), 0);
    assert_equal(frame_number(hold_frame(viewer)), 1);
}

Test(lanes, what_fits_in_the_socket_survives_a_kill)
{
    Viewer *viewer = socket_viewer();
    struct child camera = start_camera("camera");
    order_frames(camera, 1, 1, 128 * KIB);
    child_kill(camera);
    const Frame *held = hold_frame(viewer);
    assert_status(try_take(viewer, PATIENCE), RIDL_PEER_LOST, NULL);
    assert_equal(frame_number(held), 1);
}

Test(lanes, a_paused_reader_holds_nobody_up_and_is_told_its_exact_loss)
{
    Camera *camera = open_camera(NULL);
    struct child paused = start_viewer((ridl_subscriber_options){.transport = "socket"});
    Viewer *viewer = socket_viewer();
    child_pause(paused);
    for (uint32_t number = 1; number <= 60; number++) {
        send_frames(camera, number, number, VGA);
        assert_frames(viewer, 0, number, number);
    }
    child_resume(paused);
    child_tell(paused, 60);
    assert_true(child_hear(paused) < 20);
}

static ridl_status join_call(const char *server_uses, const char *client_uses)
{
    ridl_node *node = open_node("echo");
    assert_ok(ridl_provide_server(node, &system_debug_ping_contract,
                                  &(ridl_server_options){.transport = server_uses},
                                  &(ridl_server *){NULL}));
    return ridl_connect_client(node, &system_debug_ping_contract, "echo",
                               &(ridl_client_options){.transport = client_uses},
                               &(ridl_client *){NULL});
}

Test(lanes, a_client_is_refused_if_its_requests_cannot_be_read)
{
    assert_status(join_call("shm", "socket"), RIDL_MISMATCH, "'shm', but the other uses 'socket'");
}

Test(lanes, a_client_is_refused_if_it_cannot_read_the_replies)
{
    assert_status(join_call("socket", "shm"), RIDL_MISMATCH, "'shm', but the other uses 'socket'");
}
