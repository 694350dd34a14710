/* When the loop wakes, and when it does not. */
#include "tests/runtime/loop/cast.h"
#include "tests/support/shell.h"

#include <poll.h>
#include <unistd.h>

RUNTIME_SUITE(sleeping);

static long sleeps_of_the_control_thread(void)
{
    const char *count = assert_shell(
        0, "grep -h ^voluntary $(grep -l '^Name:.ridl' /proc/%d/task/*/status) </dev/null",
        getpid());
    return strtol(strchr(count, ':') + 1, NULL, 10);
}

/* Exactly one sleep: a spin would make none, and each wake-up another. */
static bool sleeps_soundly(ridl_node *node)
{
    struct pollfd watched = {.events = POLLIN};
    if (by_descriptor)
        assert_ok(ridl_node_fd(node, &watched.fd));
    drain(node);
    struct rusage before, after;
    long control_sleeps = sleeps_of_the_control_thread();
    getrusage(RUSAGE_THREAD, &before);
    bool is_quiet = by_descriptor ? poll(&watched, 1, 300) == 0
                                  : ridl_spin_once(node, RIDL_MS(300)) == RIDL_TIMEOUT;
    getrusage(RUSAGE_THREAD, &after);
    return is_quiet && after.ru_nvcsw - before.ru_nvcsw == 1 &&
           sleeps_of_the_control_thread() == control_sleeps;
}

LoopTest(sleeping, an_idle_loop_never_wakes)
{
    start_echo();
    struct child camera = start_camera("camera");
    ridl_node *node = open_node("robot");
    int frames = 0, others = 0;
    ridl_update last = {0};
    assert_ok(ridl_on_peer(count_frames(node, &frames), count_peer, &others));
    assert_ok(prm_camera_depth_on_sample(connect_frames(node, "absent", NULL), count_frame, NULL));
    assert_ok(ridl_timer_open(node, 1000 * PATIENCE, count_tick, &others, NULL));
    provide_echo(node);
    Caller *caller = connect_caller(node, "echo");
    assert_ok(system_debug_ping_on_update(caller, note_update, &last));
    send_text(caller, "", 1000 * PATIENCE);
    order_frames(camera, 1, 100, SMALL);
    run_until(node, frames == 100 && last.message);
    assert_eventually(sleeps_soundly(node));
    child_kill(camera);
    run_until(node, others == 0);
    assert_eventually(sleeps_soundly(node));
}

LoopTest(sleeping, a_calls_timeout_fires_with_nothing_else_happening)
{
    struct child echo = start_echo();
    ridl_node *node = open_node("robot");
    Caller *caller = connect_caller(node, "echo");
    ridl_update last = {0};
    assert_ok(system_debug_ping_on_update(caller, note_update, &last));
    child_pause(echo);
    send_text(caller, "", 1000 * PATIENCE);
    for (int i = 0; i < 3; i++) {
        drain(node);
        int64_t earliest = deadline_after(RIDL_MS(10)) - RIDL_US(1);
        send_text(caller, "", RIDL_MS(10));
        last.outcome = RIDL_OK;
        run_until(node, last.outcome == RIDL_TIMEOUT);
        assert_true(clock_now() >= earliest);
    }
}

LoopTest(sleeping, what_is_added_to_a_sleeping_loop_runs)
{
    ridl_node *node = open_node("camera");
    Viewer *viewer = connect_frames(node, NULL, NULL);
    send_frames(provide_frames(node, NULL), 1, 1, SMALL);
    int count = 0;
    drain(node);
    assert_ok(prm_camera_depth_on_sample(viewer, count_frame, &count));
    run_until(node, count == 1);
    drain(node);
    assert_ok(ridl_on_peer(viewer, count_peer, &count));
    run_until(node, count == 2);
    drain(node);
    assert_ok(ridl_timer_open(node, RIDL_MS(1), stop_node, node, NULL));
    assert_ok(run(node));
}
