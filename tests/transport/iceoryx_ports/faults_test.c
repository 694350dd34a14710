/* What would abort or block a plain iceoryx program. */
#include "tests/support/shell.h"
#include "tests/transport/iceoryx_ports/ports.h"

#include <stdio.h>

RUNTIME_SUITE(faults);

PortsTest(faults, a_missing_roudi_is_an_error_until_one_starts, NULL)
{
    assert_status(try_provide(NULL), RIDL_UNAVAILABLE, "start iox-roudi");
    assert_status(prm_camera_depth_connect(open_node("viewer"), NULL, NULL, &(Viewer *){NULL}),
                  RIDL_UNAVAILABLE, "start iox-roudi");
    roudi_start(STOCK_POOLS);
    assert_ok(try_provide(NULL));
}

PortsTest(faults, a_hung_roudi_is_an_error_until_it_goes_on, NULL)
{
    struct child roudi = roudi_start(STOCK_POOLS);
    child_pause(roudi);
    assert_status(try_provide(NULL), RIDL_UNAVAILABLE, "stopped or hung");
    child_resume(roudi);
    assert_ok(try_provide(NULL));
}

static void stream_through_a_hang(void *unused)
{
    (void)unused;
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    parent_tell(0);
    parent_hear();
    assert_status(try_provide(NULL), RIDL_UNAVAILABLE, "stopped or hung");
    send_frames(camera, 1, 2, SMALL);
    assert_frames(viewer, 0, 1, 2);
    exit(7);
}

PortsTest(faults, a_roudi_that_hangs_later_stops_neither_open_streams_nor_exit, NULL)
{
    struct child roudi = roudi_start(STOCK_POOLS), user = child_start(stream_through_a_hang, NULL);
    child_hear(user);
    child_pause(roudi);
    child_tell(user, 0);
    assert_equal(child_wait(user), 7);
}

PortsTest(faults, a_dead_or_restarted_roudi_is_an_error_and_open_streams_go_on, NULL)
{
    struct child roudi = roudi_start(STOCK_POOLS);
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    child_kill(roudi);
    assert_status(try_provide(NULL), RIDL_UNAVAILABLE, "none is running");
    roudi_start(STOCK_POOLS);
    assert_status(try_provide(NULL), RIDL_UNAVAILABLE, "was restarted");
    send_frames(camera, 1, 2, SMALL);
    assert_frames(viewer, 0, 1, 2);
}

static void be_taken_for_dead(void *unused)
{
    (void)unused;
    Camera *camera = open_camera(NULL);
    Viewer *viewer = connect_frames(open_node("viewer"), "camera", NULL);
    send_frames(camera, 1, 2, SMALL);
    const Frame *held = hold_frame(viewer);
    Camera *idle = provide_frames(open_node("idle"), NULL);
    send_frames(idle, 1, 3, SMALL);
    Frame *loan;
    assert_ok(prm_camera_depth_loan(camera, SMALL, &loan));
    parent_tell(0);
    parent_hear();
    const char *reason = "took this process for dead";
    assert_status(prm_camera_depth_publish(camera, loan), RIDL_UNAVAILABLE, reason);
    assert_status(prm_camera_depth_loan(idle, SMALL, &loan), RIDL_UNAVAILABLE, reason);
    assert_ok(prm_camera_depth_release(viewer, held));
    assert_status(try_take(viewer, PATIENCE), RIDL_UNAVAILABLE, reason);
    assert_status(try_provide(NULL), RIDL_UNAVAILABLE, reason);
    ridl_close(viewer);
    ridl_close(camera);
    exit(0);
}

PortsTest(faults, a_process_that_roudi_took_for_dead_is_told_and_spares_the_heirs_of_its_ports,
          NULL)
{
    roudi_start_monitoring(STOCK_POOLS);
    struct child paused = child_start(be_taken_for_dead, NULL);
    child_hear(paused);
    child_pause(paused);
    assert_eventually(strstr(assert_shell(0, "cat " ROUDI_LOG), "not responding"));
    setenv("RIDL_DOMAIN", "other", 1);
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    send_frames(camera, 1, 1, SMALL);
    child_resume(paused);
    child_tell(paused, 0);
    assert_equal(child_wait(paused), 0);
    send_frames(camera, 2, 2, SMALL);
    assert_frames(viewer, 0, 1, 2);
}

PortsTest(faults, every_loan_either_fits_the_largest_pool_or_is_refused, ROUDI_POOL(16384, 10))
{
    Camera *camera = open_camera(NULL);
    size_t size = 14 * KIB;
    ridl_status status;
    while ((status = try_send(camera, 1, size)) == RIDL_OK)
        size++;
    assert_status(status, RIDL_LIMIT, "largest pool");
    assert_true(size > 14 * KIB);
    assert_status(try_provide(PUBLISHING(.max_size = size)), RIDL_LIMIT, "largest pool");
    assert_ok(try_provide(PUBLISHING(.max_size = size - 1)));
}

PortsTest(faults, an_exhausted_pool_is_an_error_until_a_chunk_is_released, STOCK_POOLS)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(SUBSCRIBING(.max_holds = 16));
    const Frame *held[10];
    for (uint32_t i = 0; i < COUNT(held); i++) {
        send_frames(camera, i + 1, i + 1, VGA);
        held[i] = hold_frame(viewer);
    }
    assert_status(try_send(camera, 11, VGA), RIDL_LIMIT, "has no chunk left");
    assert_ok(prm_camera_depth_release(viewer, held[0]));
    send_frames(camera, 11, 11, VGA);
    assert_frames(viewer, 0, 11, 11);
}

PortsTest(faults, options_past_iceoryxs_limits_are_refused, STOCK_POOLS)
{
    assert_status(try_provide(PUBLISHING(.depth = 257)), RIDL_LIMIT, "'iceoryx-ports' is 256");
    assert_status(try_provide(PUBLISHING(.history = 17)), RIDL_LIMIT, "'iceoryx-ports' is 16");
    const ridl_subscriber_options greedy[] = {{.depth = 257}, {.max_holds = 257}};
    for (size_t i = 0; i < COUNT(greedy); i++)
        assert_status(
            prm_camera_depth_connect(open_node("viewer"), NULL, &greedy[i], &(Viewer *){NULL}),
            RIDL_LIMIT, "'iceoryx-ports' is 256");
}

PortsTest(faults, a_folder_that_cannot_name_a_service_is_refused, STOCK_POOLS)
{
    setenv("RIDL_DIR", "/tmp/left,right", 1);
    assert_status(try_provide(NULL), RIDL_INVALID, "no comma");
}

static ridl_status provide_as(unsigned number, ridl_node **node)
{
    char name[16];
    snprintf(name, sizeof name, "n%u", number);
    assert_ok(ridl_node_open(name, NULL, node));
    return prm_camera_depth_provide(*node, NULL, &(Camera *){NULL});
}

PortsTest(faults, too_many_ports_are_an_error_until_one_closes, STOCK_POOLS)
{
    set_soft_limit(RLIMIT_NOFILE, 4096);
    ridl_node *nodes[512];
    unsigned count = 0;
    ridl_status status;
    while ((status = provide_as(count, &nodes[count])) == RIDL_OK)
        assert_true(++count < COUNT(nodes));
    assert_status(status, RIDL_LIMIT, "iceoryx's limit of 512");
    assert_true(count > 480);
    /* RouDi frees a closed port only later. */
    for (unsigned i = 0; i < 40; i++) {
        ridl_node_close(nodes[i]);
        if (i >= 8)
            assert_ok(provide_as(i, &nodes[i]));
    }
}
