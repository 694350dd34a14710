#include "tests/runtime/call/calls.h"

#include <stdlib.h>

RUNTIME_SUITE(cancel);

#define assert_state(call, asked, nobody_waits)                                                    \
    (assert_equal(ridl_state(server, call).cancel_asked, asked),                                   \
     assert_equal(ridl_state(server, call).abandoned, nobody_waits))

TransportTest(cancel, is_a_request_for_one_goal_and_the_provider_decides)
{
    open_pair(INTERRUPTIBLE, NULL);
    struct goal yielding = start_goal(1, RIDL_FOREVER), stubborn = start_goal(2, RIDL_FOREVER);
    assert_ok(ridl_cancel(client, yielding.sent));
    assert_state(yielding.taken, true, false);
    assert_state(stubborn.taken, false, false);
    assert_ok(ridl_cancel(client, stubborn.sent));
    assert_no_update();
    finish(yielding.taken, RIDL_CANCELLED, 10);
    finish(stubborn.taken, RIDL_OK, 20);
    assert_done(yielding.sent, RIDL_CANCELLED, 10);
    assert_done(stubborn.sent, RIDL_OK, 20);

    struct goal later = start_goal(3, RIDL_FOREVER);
    assert_ok(ridl_cancel(client, stubborn.sent));
    assert_state(later.taken, false, false);
    assert_status(ridl_cancel(client, RIDL_ANY_CALL), RIDL_INVALID, "not this client's");
}

TransportTest(cancel, reaches_goals_that_are_yet_to_be_taken)
{
    const uint32_t most = limit_of(256, 64);
    open_pair(INTERRUPTIBLE, CALLING(.max_calls = most));
    for (int round = 0; round < 5; round++) {
        for (uint32_t number = 1; number <= most; number++)
            assert_ok(ridl_cancel(client, send_call(number)));
        for (uint32_t number = 1; number <= most; number++) {
            ridl_call call = take_call(number);
            assert_state(call, true, false);
            assert_ok(ridl_reject(server, call, NULL));
            assert_done(RIDL_ANY_CALL, RIDL_REJECTED, 0);
        }
    }
}

Test(cancel, is_refused_without_the_annotation)
{
    open_pair(UNINTERRUPTIBLE, NULL);
    struct goal goal = start_goal(1, RIDL_FOREVER);
    assert_status(ridl_cancel(client, goal.sent), RIDL_INVALID, "not @interruptible");
    assert_status(ridl_on_cancel(server, NULL, NULL), RIDL_INVALID, "not @interruptible");
    assert_state(goal.taken, false, false);
}

enum {
    ROUNDS = 3000
};

/* Now and then one side waits for the other, so that both outcomes occur on any machine. */
static bool success_wins(uint32_t round)
{
    return round % 100 == 1;
}

static bool cancel_wins(uint32_t round)
{
    return round % 100 == 2;
}

static void dawdle(unsigned *seed)
{
    for (int64_t end = deadline_after(rand_r(seed) % RIDL_US(30)); clock_now() < end;)
        continue;
}

/* Each result's number says which outcome the provider chose. */
static void race_to_finish(void)
{
    unsigned seed = 1;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        ridl_call call = accept_goal(round);
        dawdle(&seed);
        assert_eventually(!cancel_wins(round) || ridl_state(server, call).cancel_asked);
        bool gives_up = ridl_state(server, call).cancel_asked;
        finish(call, gives_up ? RIDL_CANCELLED : RIDL_OK, 2 * round + gives_up);
    }
    parent_hear();
}

TransportTest(cancel, racing_with_success_gives_one_outcome_which_is_the_providers)
{
    start_server(INTERRUPTIBLE, race_to_finish);
    open_client(INTERRUPTIBLE, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    unsigned seed = 2;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        ridl_call call = send_call(round);
        assert_accepted(call);
        dawdle(&seed);
        if (!success_wins(round))
            assert_ok(ridl_cancel(client, call));
        ridl_update update;
        assert_ok(ridl_next_update(client, RIDL_ANY_CALL, PATIENCE, &update));
        bool gave_up = update.outcome == RIDL_CANCELLED;
        assert_true(update.call == call && update.stage == RIDL_DONE);
        assert_true(gave_up ? !success_wins(round) : !update.outcome && !cancel_wins(round));
        assert_equal(frame_number(update.message), 2 * round + gave_up);
        assert_ok(ridl_release_reply(client, update.message));
        assert_ok(ridl_cancel(client, call));
        assert_no_update();
    }
}

static void call_for_ever(void *contract)
{
    open_client(*(const ridl_contract **)contract, NULL);
    try_call(1, RIDL_FOREVER);
}

static void check_client_death(const ridl_contract *contract, bool asks_for_cancel)
{
    open_server(contract);
    struct child caller = child_start(call_for_ever, &contract);
    ridl_call call;
    const void *goal;
    assert_ok(ridl_take_request(server, PATIENCE, &call, &goal));
    assert_ok(ridl_accept(server, call));
    child_pause(caller);
    assert_state(call, false, false);
    child_kill(caller);
    assert_eventually(ridl_state(server, call).abandoned);
    assert_no_request();
    assert_state(call, asks_for_cancel, true);
    assert_contains(ridl_state(server, call).client, "client");
    send_progress(call, 1, 100);
    assert_equal(frame_number(goal), 1);
    finish(call, RIDL_OK, 1);
}

TransportTest(cancel, a_clients_death_asks_for_it_only_if_the_command_is_interruptible)
{
    check_client_death(INTERRUPTIBLE, true);
    check_client_death(UNINTERRUPTIBLE, false);
}

static struct goal outlast_time_limit(const ridl_contract *contract)
{
    open_pair(contract, NULL);
    struct goal goal = start_goal(1, AMPLE);
    sleep_past(ridl_state(server, goal.taken).deadline);
    return goal;
}

TransportTest(cancel, a_passed_time_limit_asks_for_it_and_the_client_waits_for_the_outcome)
{
    struct goal goal = outlast_time_limit(INTERRUPTIBLE);
    assert_state(goal.taken, true, false);
    assert_no_update();
    finish(goal.taken, RIDL_CANCELLED, 10);
    assert_done(goal.sent, RIDL_CANCELLED, 10);
}

TransportTest(cancel, a_passed_time_limit_only_abandons_a_goal_that_is_not_interruptible)
{
    struct goal goal = outlast_time_limit(UNINTERRUPTIBLE);
    assert_state(goal.taken, false, true);
    assert_done(goal.sent, RIDL_TIMEOUT, 0);
    send_progress(goal.taken, 1, 3);
    finish(goal.taken, RIDL_OK, 10);
    assert_no_update();
}

TransportTest(cancel, the_timeout_for_acceptance_does_not_limit_a_running_goal)
{
    open_pair(INTERRUPTIBLE, NULL);
    ridl_call sent = send_timed(1, AMPLE, RIDL_FOREVER), taken = accept_goal(1);
    sleep_past(deadline_after(AMPLE));
    assert_state(taken, false, false);
    assert_accepted(sent);
    assert_no_update();
}

static void work_until_cancelled(void)
{
    ridl_call call = accept_goal(1);
    assert_eventually(ridl_state(server, call).cancel_asked);
    parent_hear();
    assert_state(call, true, true);
}

TransportTest(cancel, a_blocking_call_that_times_out_asks_for_it)
{
    struct child provider = start_server(INTERRUPTIBLE, work_until_cancelled);
    open_client(INTERRUPTIBLE, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_status(try_call(1, AMPLE), RIDL_TIMEOUT, "in time");
    child_tell(provider, 0);
    assert_equal(child_wait(provider), 0);
}

static void note_cancel(ridl_call call, void *last)
{
    assert_equal(*(ridl_call *)last, 0);
    *(ridl_call *)last = call;
}

static void assert_told_once(ridl_node *node, ridl_call *last, ridl_call expected)
{
    assert_ok(ridl_spin_once(node, PATIENCE));
    assert_status(ridl_spin_once(node, 0), RIDL_TIMEOUT, NULL);
    assert_equal(*last, expected);
    *last = 0;
}

TransportTest(cancel, its_callback_runs_once_for_a_request_a_time_limit_and_a_lost_client)
{
    ridl_node *node = open_node("server");
    ridl_call last = 0;
    assert_ok(ridl_provide_server(node, INTERRUPTIBLE, NULL, &server));
    assert_ok(ridl_on_cancel(server, note_cancel, &last));
    open_client(INTERRUPTIBLE, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    struct goal asked = start_goal(1, RIDL_FOREVER), orphan = start_goal(2, RIDL_FOREVER);
    assert_ok(ridl_cancel(client, asked.sent));
    assert_told_once(node, &last, asked.taken);
    assert_told_once(node, &last, start_goal(3, AMPLE).taken);
    ridl_close(client);
    assert_told_once(node, &last, orphan.taken);
}
