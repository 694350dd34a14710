/* Hosts that lack something. Exhausted pools are in stream/pools_test.c. */
#include "tests/runtime/frames.h"
#include "tests/support/container.h"
#include "tests/support/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <unistd.h>

RUNTIME_SUITE(places);

#define PlaceTest(name)                                                                            \
    static void name(void);                                                                        \
    TEST_ON_TRANSPORT(places, name, auto, "auto")                                                  \
    TEST_ON_TRANSPORT(places, name, iceoryx, "iceoryx")                                            \
    static void name(void)

static void check_stream(const char *transport, size_t size)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = connect_frames(open_node("viewer"), "camera", NULL);
    send_frames(camera, 1, 6, size);
    assert_frames(viewer, 0, 1, 6);
    assert_contains(ridl_transport(viewer), transport);
}

static void check_without_iceoryx(const char *cause)
{
    if (strstr(criterion_current_test->name, "_on_auto"))
        check_stream("shm", VGA);
    else
        assert_status(prm_camera_depth_provide(open_node("camera"), NULL, &(Camera *){NULL}),
                      RIDL_UNAVAILABLE, cause);
}

PlaceTest(namespaces_are_denied)
{
    deny_system_call("unshare");
    check_without_iceoryx("namespace, which is denied");
}

PlaceTest(roudi_is_not_installed)
{
    setenv("PATH", test_domain_folder(), 1);
    check_without_iceoryx("cannot find the program iox-roudi");
}

PlaceTest(roudi_is_hung)
{
    provide_frames(open_node("earlier"), NULL);
    pid_t roudi = process_child(process_child(test_domain_broker()));
    assert_true(roudi > 0);
    kill(roudi, SIGSTOP);
    check_without_iceoryx("iox-roudi does not answer");
}

PlaceTest(io_uring_is_denied)
{
    deny_system_call("io_uring_setup");
    check_stream("iceoryx", VGA);
}

static void stream_more_than_dev_shm_holds(void)
{
    int filler = open("/dev/shm/filler", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_equal(posix_fallocate(filler, 0, 64 * MIB), 0);
    assert_equal(posix_fallocate(filler, 64 * MIB, 1), ENOSPC);
    check_stream("iceoryx", 12 * MIB);
}

PlaceTest(dev_shm_has_64_mib_and_is_full)
{
    container_run(stream_more_than_dev_shm_holds, 0);
}

static void stream_as_nobody_known(void)
{
    assert_true(!getpwuid(geteuid()));
    check_stream("iceoryx", VGA);
}

PlaceTest(the_user_has_no_passwd_entry)
{
    container_run(stream_as_nobody_known, 54321);
}

/* Each side of the container's wall sends to the other. */
static void exchange(const char *own, const char *other, uint32_t first, uint32_t others_first)
{
    ridl_node *node = open_node(own);
    Viewer *viewer = connect_frames(node, other, NULL);
    Camera *camera = provide_frames(node, NULL);
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    send_frames(camera, first, first + 2, VGA);
    assert_frames(viewer, 0, others_first, others_first + 2);
    assert_contains(ridl_transport(viewer), "iceoryx");
}

static void exchange_from_inside(void)
{
    provide_frames(open_node("first"), NULL);
    parent_tell(0);
    exchange("inside", "outside", 1, 11);
    parent_hear();
}

static void exchange_with_container(void)
{
    struct child container = container_start(exchange_from_inside, 0);
    child_hear(container);
    exchange("outside", "inside", 11, 1);
    child_tell(container, 0);
    assert_equal(child_wait(container), 0);
}

PlaceTest(a_container_joins_the_hosts_broker)
{
    open_camera(NULL);
    exchange_with_container();
}

PlaceTest(a_container_starts_the_broker_and_takes_it_along)
{
    exchange_with_container();
    check_stream("iceoryx", VGA);
}
