#include "tests/runtime/frames.h"
#include "tests/support/roudi.h"

RUNTIME_SUITE(ports);

#define PortsTest(name, pools)                                                                     \
    static void name(void);                                                                        \
    Test(ports, name)                                                                              \
    {                                                                                              \
        run_on_ports(pools, name);                                                                 \
    }                                                                                              \
    static void name(void)

static ridl_status try_provide(const ridl_publisher_options *options)
{
    return prm_camera_depth_provide(open_node("other"), options, &(Camera *){NULL});
}

PortsTest(a_missing_roudi_is_an_error, NULL)
{
    assert_status(try_provide(NULL), RIDL_UNAVAILABLE, "start iox-roudi");
}

PortsTest(a_slow_reader_is_told_its_exact_loss, ROOMY_POOLS)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(SUBSCRIBING(.depth = 4));
    send_frames(camera, 1, 10, SMALL);
    assert_frames(viewer, 6, 7, 10);
}

PortsTest(asking_for_more_than_iceoryx_has_is_an_error, ROUDI_POOL(4096, 100))
{
    Camera *camera = open_camera(NULL);
    assert_status(try_send(camera, 1, VGA), RIDL_LIMIT, "largest pool");
    assert_status(try_provide(PUBLISHING(.depth = 257)), RIDL_LIMIT, "is 256");
    assert_ok(try_send(camera, 1, SMALL));
}

static void provide_and_exit(void *unused)
{
    (void)unused;
    assert_ok(try_provide(NULL));
    exit(0);
}

PortsTest(a_forked_child_joins_by_itself_and_its_exit_harms_nothing, ROOMY_POOLS)
{
    Camera *camera = open_camera(NULL);
    assert_equal(child_wait(child_start(provide_and_exit, NULL)), 0);
    Viewer *viewer = connect_frames(open_node("viewer"), "camera", NULL);
    send_frames(camera, 1, 2, SMALL);
    assert_frames(viewer, 0, 1, 2);
}
