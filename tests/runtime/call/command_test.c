#include "tests/runtime/call/calls.h"

#include <signal.h>

RUNTIME_SUITE(command);

static uint32_t steps_of_first(void)
{
    return limit_of(500, 180);
}

static void end_goals_in_each_way(void)
{
    ridl_call call = accept_goal(1);
    send_progress(call, 1, steps_of_first());
    finish(call, RIDL_OK, 10);
    assert_ok(ridl_reject(server, take_call(2), "out of reach"));
    assert_ok(ridl_fail(server, accept_goal(3), "stalled"));
    finish(accept_goal(4), RIDL_FAILED, 40);
    finish(accept_goal(5), RIDL_CANCELLED, 0);
    send_progress(accept_goal(6), 1, 1);
    raise(SIGKILL);
}

TransportTest(command, a_blocking_goal_has_each_outcome)
{
    start_server(UNINTERRUPTIBLE, end_goals_in_each_way);
    open_client(UNINTERRUPTIBLE, NULL);
    const void *result;
    assert_ok(ridl_call_and_wait(client, request_of(1, SMALL), PATIENCE, &result));
    assert_equal(frame_number(result), 10);
    assert_status(try_call(2, PATIENCE), RIDL_REJECTED, "was rejected: out of reach");
    assert_status(try_call(3, PATIENCE), RIDL_FAILED, "failed: stalled");
    assert_status(ridl_call_and_wait(client, request_of(4, SMALL), PATIENCE, &result), RIDL_FAILED,
                  "failed");
    assert_equal(frame_number(result), 40);
    assert_status(try_call(5, PATIENCE), RIDL_CANCELLED, "was cancelled");
    assert_status(try_call(6, PATIENCE), RIDL_PEER_LOST, "closed or died");
    assert_no_update();
}

TransportTest(command, updates_come_in_order_for_each_outcome)
{
    struct child provider = start_server(UNINTERRUPTIBLE, end_goals_in_each_way);
    open_client(UNINTERRUPTIBLE, CALLING(.progress_depth = steps_of_first()));
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    ridl_call call = send_call(1);
    assert_accepted(call);
    for (uint32_t number = 1; number <= steps_of_first(); number++)
        assert_equal(assert_progress(call, number).lost, 0);
    assert_equal(assert_done(call, RIDL_OK, 10).lost, 0);

    ridl_call calls[7];
    for (uint32_t number = 2; number <= 6; number++)
        calls[number] = send_call(number);
    child_wait(provider);
    assert_contains(assert_done(calls[2], RIDL_REJECTED, 0).reason, "out of reach");
    for (uint32_t number = 3; number <= 6; number++)
        assert_accepted(calls[number]);
    assert_contains(assert_done(calls[3], RIDL_FAILED, 0).reason, "stalled");
    assert_done(calls[4], RIDL_FAILED, 40);
    assert_done(calls[5], RIDL_CANCELLED, 0);
    assert_progress(calls[6], 1);
    assert_done(calls[6], RIDL_PEER_LOST, 0);
    assert_no_update();
}

TransportTest(command, a_slow_client_loses_the_oldest_progress_and_never_the_result)
{
    open_pair(UNINTERRUPTIBLE, CALLING(.progress_depth = 5));
    struct goal quiet = start_goal(1, RIDL_FOREVER), chatty = start_goal(2, RIDL_FOREVER);
    send_progress(quiet.taken, 1, 3);
    finish(quiet.taken, RIDL_OK, 10);
    send_progress(chatty.taken, 1, 5000);
    finish(chatty.taken, RIDL_OK, 20);

    assert_equal(assert_done(quiet.sent, RIDL_OK, 10).lost, 3);
    for (uint32_t number = 4996; number <= 5000; number++)
        assert_equal(assert_progress(chatty.sent, number).lost, number == 4996 ? 4995 : 0);
    assert_equal(assert_done(chatty.sent, RIDL_OK, 20).lost, 0);
}

TransportTest(command, progress_that_came_within_the_time_limit_precedes_the_timeout)
{
    open_pair(UNINTERRUPTIBLE, CALLING(.progress_depth = 2));
    struct goal goal = start_goal(1, AMPLE);
    send_progress(goal.taken, 1, 5);
    sleep_past(deadline_after(AMPLE));
    assert_equal(assert_progress(goal.sent, 4).lost, 3);
    assert_progress(goal.sent, 5);
    assert_done(goal.sent, RIDL_TIMEOUT, 0);
}

enum {
    GOALS = 8,
    STEPS = 3000
};

static void run_goals_side_by_side(void)
{
    ridl_call calls[GOALS];
    for (uint32_t i = 0; i < GOALS; i++)
        calls[i] = accept_goal(i + 1);
    for (uint32_t step = 1; step <= STEPS; step++)
        for (uint32_t i = 0; i < GOALS; i++)
            send_progress(calls[i], step * GOALS + i, step * GOALS + i);
    for (uint32_t i = GOALS; i-- > 0;) {
        assert_true(!ridl_state(server, calls[i]).cancel_asked);
        finish(calls[i], RIDL_OK, (STEPS + 1) * GOALS + i);
    }
}

TransportTest(command, goals_run_side_by_side_and_each_step_is_seen_or_counted)
{
    start_server(INTERRUPTIBLE, run_goals_side_by_side);
    open_client(INTERRUPTIBLE, CALLING(.progress_depth = 16));
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    ridl_call calls[GOALS];
    uint64_t steps[GOALS] = {0};
    for (uint32_t i = 0; i < GOALS; i++)
        calls[i] = send_call(i + 1);
    for (int done = 0; done < GOALS;) {
        ridl_update update;
        assert_ok(ridl_next_update(client, RIDL_ANY_CALL, PATIENCE, &update));
        assert_ok(update.outcome);
        if (update.stage == RIDL_ACCEPTED)
            continue;
        uint32_t number = frame_number(update.message), i = number % GOALS;
        assert_equal(update.call, calls[i]);
        assert_equal(number / GOALS, steps[i] += update.lost + 1);
        done += update.stage == RIDL_DONE;
        assert_ok(ridl_release_reply(client, update.message));
    }
}

TransportTest(command, of_two_arms_with_one_contract_only_the_named_one_moves)
{
    ridl_node *planner = open_node("planner");
    const char *names[] = {"arm.left", "arm.right"};
    ridl_server *arms[2];
    ridl_client *clients[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(ridl_provide_server(open_node(names[i]), UNINTERRUPTIBLE, NULL, &arms[i]));
        assert_ok(ridl_connect_client(planner, UNINTERRUPTIBLE, names[i], NULL, &clients[i]));
        assert_ok(ridl_wait_for_peers(clients[i], 1, PATIENCE));
    }
    assert_status(ridl_connect_client(planner, UNINTERRUPTIBLE, NULL, NULL, &client), RIDL_INVALID,
                  "must be named");
    for (uint32_t i = 0; i < 2; i++) {
        client = clients[i], server = arms[i];
        assert_contains(ridl_state(server, start_goal(i + 1, RIDL_FOREVER).taken).client,
                        "planner");
    }
    ridl_close(arms[0]);
    client = clients[0];
    assert_eventually(ridl_peer_count(client) == 0);
    assert_status(try_call(3, BRIEF), RIDL_TIMEOUT, "no provider 'arm.left'");
    assert_no_request();
}
