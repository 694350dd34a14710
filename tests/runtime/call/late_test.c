/* Nothing moves late, and nothing that comes late is mistaken for something else. */
#include "tests/runtime/call/calls.h"

#include <signal.h>
#include <sys/wait.h>

RUNTIME_SUITE(late);

TransportTest(late, a_call_that_found_no_provider_is_never_delivered)
{
    open_client(UNINTERRUPTIBLE, NULL);
    ridl_call call;
    assert_status(ridl_send_request(client, request_of(1, SMALL), PATIENCE, PATIENCE, &call),
                  RIDL_NO_PROVIDER, "nothing was sent");
    assert_equal(call, 0);
    assert_status(try_call(2, 0), RIDL_NO_PROVIDER, "nothing was sent");
    assert_status(try_call(3, BRIEF), RIDL_TIMEOUT, "no provider");
    open_server(UNINTERRUPTIBLE);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_no_update();
    start_goal(4, RIDL_FOREVER);
}

TransportTest(late, a_cancel_meant_for_a_predecessor_stops_nothing)
{
    open_pair(INTERRUPTIBLE, NULL);
    struct goal old = start_goal(1, RIDL_FOREVER);
    ridl_close(server);
    assert_eventually(ridl_peer_count(client) == 0);
    open_server(INTERRUPTIBLE);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_ok(ridl_cancel(client, old.sent));
    assert_true(!ridl_state(server, start_goal(2, RIDL_FOREVER).taken).cancel_asked);
    assert_done(old.sent, RIDL_PEER_LOST, 0);
}

TransportTest(late, expired_calls_are_dropped_unseen_and_give_their_room_back)
{
    open_pair(QUERY, CALLING(.max_calls = 3));
    for (int round = 0; round < 3; round++) {
        ridl_call first = send_timed(1, BRIEF, RIDL_FOREVER), second = send_timed(2, 0, PATIENCE);
        ridl_call patient = send_call(3);
        sleep_past(deadline_after(BRIEF));
        finish(take_call(3), RIDL_OK, 3);
        assert_done(patient, RIDL_OK, 3);
        assert_done(first, RIDL_TIMEOUT, 0);
        assert_done(second, RIDL_TIMEOUT, 0);
        assert_no_update();
    }
}

Test(late, an_abandoned_call_may_be_finished_as_a_timeout)
{
    open_pair(QUERY, NULL);
    ridl_call sent = send_timed(1, AMPLE, RIDL_FOREVER), taken = take_call(1);
    assert_eventually(ridl_state(server, taken).abandoned);
    assert_ok(ridl_finish(server, taken, RIDL_TIMEOUT, NULL));
    assert_done(sent, RIDL_TIMEOUT, 0);
}

TransportTest(late, a_late_answer_never_reaches_a_later_call)
{
    open_pair(QUERY, CALLING(.max_calls = 2));
    ridl_call first = send_timed(1, AMPLE, RIDL_FOREVER), slow = take_call(1);
    assert_true(!ridl_state(server, slow).abandoned);
    assert_done(first, RIDL_TIMEOUT, 0);
    assert_true(ridl_state(server, slow).abandoned);

    for (uint32_t number = 2; number <= 4; number++) {
        ridl_call sent = send_call(number), taken = take_call(number);
        if (number == 2)
            finish(slow, RIDL_OK, 1);
        assert_status(ridl_fail(server, slow, "again"), RIDL_INVALID, "already ended");
        assert_no_update();
        finish(taken, RIDL_OK, number);
        assert_done(sent, RIDL_OK, number);
    }
}

static void accept_only_the_second(void)
{
    finish(accept_goal(2), RIDL_OK, 2);
}

TransportTest(late, a_goal_that_timed_out_while_its_provider_was_paused_is_never_taken)
{
    struct child provider = start_server(UNINTERRUPTIBLE, accept_only_the_second);
    open_client(UNINTERRUPTIBLE, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    child_pause(provider);
    assert_done(send_timed(1, BRIEF, RIDL_FOREVER), RIDL_TIMEOUT, 0);
    child_resume(provider);
    assert_ok(try_call(2, PATIENCE));
    assert_equal(child_wait(provider), 0);
}

static void stall_before_accepting(void)
{
    ridl_call call = take_call(1);
    parent_tell(0);
    parent_hear();
    assert_status(ridl_accept(server, call), RIDL_TIMEOUT, "must not run");
    assert_true(!ridl_state(server, call).is_open);
    accept_only_the_second();
}

TransportTest(late, a_goal_that_timed_out_between_take_and_accept_cannot_be_accepted)
{
    struct child provider = start_server(UNINTERRUPTIBLE, stall_before_accepting);
    open_client(UNINTERRUPTIBLE, CALLING(.max_calls = 1));
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    ridl_call call = send_timed(1, AMPLE, RIDL_FOREVER);
    child_hear(provider);
    child_pause(provider);
    assert_done(call, RIDL_TIMEOUT, 0);
    child_tell(provider, 0);
    child_resume(provider);
    assert_ok(try_call(2, PATIENCE));
    assert_equal(child_wait(provider), 0);
}

/* The news of the server's lanes comes while it is stopped. On waking, this thread races the
 * library's, which has that news to read. */
static void send_and_stop(void *unused)
{
    (void)unused;
    open_client(UNINTERRUPTIBLE, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    parent_hear();
    ridl_call call = send_timed(1, AMPLE, RIDL_FOREVER);
    raise(SIGSTOP);
    assert_accepted(call);
}

TransportTest(late, a_first_goal_accepted_while_its_client_was_paused_has_not_timed_out)
{
    open_server(UNINTERRUPTIBLE);
    struct child clients[16];
    for (size_t i = 0; i < COUNT(clients); i++) {
        clients[i] = child_start(send_and_stop, NULL);
        assert_ok(ridl_wait_for_peers(server, i + 1, PATIENCE));
        child_tell(clients[i], 0);
        siginfo_t stopped;
        assert_equal(waitid(P_PID, (id_t)clients[i].pid, &stopped, WSTOPPED), 0);
        accept_goal(1);
    }
    sleep_past(deadline_after(AMPLE));
    for (size_t i = 0; i < COUNT(clients); i++) {
        child_resume(clients[i]);
        assert_equal(child_wait(clients[i]), 0);
    }
}
