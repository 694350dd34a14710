#include "tests/runtime/broker/by_hand.h"
#include "tests/support/shell.h"

#include <linux/io_uring.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

RUNTIME_SUITE(command);

static void serve_until_stopped(const char *backend, int signal)
{
    const char *greeting = start_ridld();
    assert_contains(greeting, test_domain_folder());
    assert_contains(greeting, backend);
    check_that_the_domain_works();
    check_that_the_domain_works();
    stop_ridld(signal);
    await_no_process();
    assert_equal(rmdir(test_domain_folder()), 0);
}

TransportTest(command, it_serves_on_io_uring_until_it_is_stopped)
{
    int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});
    if (ring < 0)
        cr_skip_test("this host denies io_uring");
    close(ring);
    serve_until_stopped("on io_uring", SIGTERM);
}

TransportTest(command, it_serves_on_epoll_where_io_uring_is_denied)
{
    deny_system_call("io_uring_setup");
    serve_until_stopped("on epoll", SIGINT);
}

Test(command, it_has_help_and_a_version_and_refuses_other_arguments)
{
    assert_contains(assert_shell(0, "'" RIDLD "' --help"), "--domain=NAME");
    assert_contains(assert_shell(0, "'" RIDLD "' --version"), "ridld " RIDL_VERSION);
    assert_contains(assert_shell(2, "'" RIDLD "' --wrong"), "--wrong");
    assert_contains(assert_shell(2, "'" RIDLD "' extra"), "--help");
    assert_contains(assert_shell(1, "'" RIDLD "' --domain a/b"), "'a/b'");
}

Test(command, a_second_one_says_that_the_domain_is_served)
{
    start_ridld();
    assert_contains(assert_shell(1, "'" RIDLD "'"), "a broker already serves domain 'default'");
    check_that_the_domain_works();
    stop_ridld(SIGTERM);
}

Test(command, with_autostart_off_a_node_fails_and_says_what_to_run)
{
    setenv("RIDL_AUTOSTART", "0", 1);
    assert_status(ridl_node_open("camera", NULL, &(ridl_node *){NULL}), RIDL_UNAVAILABLE,
                  "RIDL_AUTOSTART is 0; run ridld");
    assert_contains(ridl_last_error(), test_domain_folder());
    assert_equal(rmdir(test_domain_folder()), 0);
}

TransportTest(command, links_outlive_it_and_nodes_find_its_successor)
{
    start_ridld();
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL), *waiting = connect_frames(open_node("w"), "late", NULL);
    send_frames(camera, 1, 1, SMALL);
    stop_ridld(SIGTERM);
    send_frames(camera, 2, 250, SMALL);
    assert_frames(viewer, 0, 1, 250);

    start_ridld();
    ridl_close(viewer);
    provide_frames(open_node("late"), NULL);
    assert_ok(ridl_wait_for_peers(waiting, 1, PATIENCE));
    stop_ridld(SIGTERM);
}
