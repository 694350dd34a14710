/* The robot is `there`, and the test is its consumer `here`. */
#include "tests/bridge/hosts.h"

#include <stdio.h>
#include <unistd.h>

BRIDGE_SUITE(hosts);

#define POSE "robonix/hal/localization/pose"
#define DEPTH "robonix/prm/camera/depth"
#define NAVIGATE "robonix/prm/base/navigate"

/* No test but those of lateness may depend on the machine's speed. */
#define PATIENT "--max-age 20s --link-timeout 20s"

static struct tool *start_bridge(const char *host, const char *options)
{
    static const char *const channels[] = {"pose",         "depth",      "intrinsics",
                                           "robot:alerts", "robot:ping", "robot:navigate",
                                           "robot:count"};
    char routes[512] = "";
    for (size_t i = 0; i < COUNT(channels); i++)
        snprintf(strchr(routes, 0), 64, " --%s %s", host == there ? "export" : "import",
                 channels[i]);
    return tool_start("%s ridl bridge ros2 --interface eth0 %s%s", host, options, routes);
}

Test(hosts, depth_and_pose_cross_without_loss)
{
    start_robot(there);
    struct tool *far = start_bridge(there, PATIENT), *near = start_bridge(here, PATIENT);
    ridl_node *node = open_node("consumer");
    ridl_subscriber *poses, *frames;
    assert_ok(ridl_connect_subscriber(node, load_contract(NULL, POSE, NULL), "robot",
                                      SUBSCRIBING(.depth = 16000), &poses));
    assert_ok(ridl_connect_subscriber(node, load_contract(NULL, DEPTH, NULL), "robot",
                                      SUBSCRIBING(.depth = 64), &frames));
    int32_t frame = take_frame(frames), pose = take_pose(poses);
    for (int i = 0; i < 60; i++)
        assert_equal(take_frame(frames), ++frame);
    for (int i = 0; i < 2000; i++)
        assert_equal(take_pose(poses), ++pose);
    assert_true(!strstr(tool_interrupt(near, 0), "lost"));
    tool_interrupt(far, 0);
}

Test(hosts, every_kind_crosses_with_no_files_on_the_importing_side)
{
    struct tool *robot = start_robot(there), *far = start_bridge(there, PATIENT);
    unsetenv("RIDL_PATH");
    struct tool *near = start_bridge(here, PATIENT);
    ridl_node *node = open_node("consumer");
    check_counting(node);
    assert_contains(assert_shell(0, "ridl echo --timeout 20 --count 1 intrinsics"), "width: 640");
    assert_shell(0, "ridl pub --timeout 20 robot:alerts '{data: hot}'");
    tool_await(robot, "alert hot");
    assert_contains(assert_shell(0, "ridl call --timeout 20 robot:ping '{data: hi}'"), "hi");
    assert_contains(assert_shell(1, "ridl call robot:ping '{data: fail}'"), "as you wish");

    void *ping = connect_to_robot(node, "robonix/system/debug/ping"), *request;
    assert_ok(ridl_loan_request(ping, 0, &request));
    ridl_set_string(request, request, "ignore");
    assert_equal(ridl_call_and_wait(ping, request, RIDL_MS(100), NULL), RIDL_TIMEOUT);

    void *navigate = connect_to_robot(node, NAVIGATE);
    assert_equal(await_outcome(navigate, send_goal(navigate, 0)), RIDL_OK);
    assert_equal(await_outcome(navigate, send_goal(navigate, -1)), RIDL_REJECTED);
    ridl_call call = send_goal(navigate, 5);
    await_acceptance(navigate, call);
    assert_ok(ridl_cancel(navigate, call));
    assert_equal(await_outcome(navigate, call), RIDL_CANCELLED);
    assert_true(!strstr(assert_shell(0, "ridl list"), "power")); /* which was not named */

    call = send_goal(navigate, 6);
    await_acceptance(navigate, call);
    child_kill(robot->child);
    assert_equal(await_outcome(navigate, call), RIDL_PEER_LOST);
    start_robot(there);
    take_pose(connect_to_robot(node, POSE));
    tool_interrupt(near, 0);
    tool_interrupt(far, 0);
}

Test(hosts, nothing_that_a_partition_held_up_is_obeyed)
{
    static const char options[] = "--max-age 1s --link-timeout 20s";
    struct tool *robot = start_robot(there), *far = start_bridge(there, options);
    start_bridge(here, options);
    void *navigate = connect_to_robot(open_node("consumer"), NAVIGATE);
    assert_eventually(await_outcome(navigate, send_goal(navigate, 0)) == RIDL_OK);
    assert_shell(0, "ridl pub --timeout 20 robot:alerts '{data: early}'");

    for (int is_cable = 0; is_cable < 2; is_cable++) {
        /* While the far bridge is paused, what was sent lies in its socket. */
        is_cable ? cut_cable() : child_pause(far->child);
        ridl_call call = send_goal(navigate, 13);
        assert_shell(0, "ridl pub robot:alerts '{data: stale}'");
        usleep(1300000);
        is_cable ? mend_cable() : child_resume(far->child);
        assert_equal(await_outcome(navigate, call), RIDL_FAILED);
    }
    assert_eventually(await_outcome(navigate, send_goal(navigate, -7)) == RIDL_REJECTED);
    tool_start("ridl pub --rate 20 robot:alerts '{data: fresh}'");
    tool_await(robot, "goal -7");
    const char *done = tool_await(robot, "alert fresh");
    assert_true(!strstr(done, "goal 13") && !strstr(done, "stale"));
    assert_contains(tool_interrupt(far, 0), "1 late so far");
}

enum fault {
    CUT,
    KILL_EXPORTER,
    KILL_IMPORTER
};

static void drain(void *subscriber)
{
    const void *message;
    for (ridl_status status; (status = ridl_take(subscriber, 0, &message)) != RIDL_TIMEOUT;)
        if (status == RIDL_OK)
            ridl_release(subscriber, message);
}

static void recover_from(enum fault fault)
{
    static const char options[] = "--max-age 20s --link-timeout 1500ms";
    struct tool *robot = start_robot(there);
    struct tool *far = start_bridge(there, options), *near = start_bridge(here, options);
    ridl_node *node = open_node("consumer");
    void *poses = connect_to_robot(node, POSE), *frames = connect_to_robot(node, DEPTH);
    void *navigate = connect_to_robot(node, NAVIGATE);
    take_frame(frames);
    int32_t before = take_pose(poses);
    ridl_call call = send_goal(navigate, 5);
    await_acceptance(navigate, call);

    if (fault == CUT)
        cut_cable();
    else
        child_kill(fault == KILL_EXPORTER ? far->child : near->child);
    assert_equal(await_outcome(navigate, call), RIDL_PEER_LOST);
    tool_await(robot, "stopped");
    assert_eventually(!ridl_peer_count(poses) && !ridl_peer_count(frames));
    drain(poses);
    drain(frames);
    if (fault == CUT) {
        assert_shell(0, "%s ridl echo --count 3 depth", there); /* a local reader carries on */
        mend_cable();
        tool_await(near, "lost so far");
    } else {
        start_bridge(fault == KILL_EXPORTER ? there : here, options);
    }

    take_frame(frames);
    assert_true(take_pose(poses) > before);
    ridl_call next = send_goal(navigate, 6);
    await_acceptance(navigate, next);
    assert_ok(ridl_cancel(navigate, next));
    assert_equal(await_outcome(navigate, next), RIDL_CANCELLED);
    ridl_update update;
    assert_equal(ridl_next_update(navigate, RIDL_ANY_CALL, 0, &update), RIDL_TIMEOUT);
    assert_same_text(tool_await(robot, "stopped\n"), "ready\ngoal 5\nstopped\ngoal 6\nstopped\n");
}

Test(hosts, all_recover_after_a_partition)
{
    recover_from(CUT);
}

Test(hosts, all_recover_after_the_exporter_is_killed)
{
    recover_from(KILL_EXPORTER);
}

Test(hosts, all_recover_after_the_importer_is_killed)
{
    recover_from(KILL_IMPORTER);
}

Test(hosts, what_was_imported_is_not_exported)
{
    start_robot(there);
    start_bridge(there, PATIENT);
    tool_await(start_bridge(here, "--export pose"), "it was imported, so exporting it could make");
}
