#include "tests/runtime/call/calls.h"
#include "tests/support/mappings.h"

#include <pthread.h>
#include <signal.h>

RUNTIME_SUITE(query);

TransportTest(query, a_call_waits_for_a_provider_and_gets_its_response)
{
    open_client(QUERY, NULL);
    start_server(QUERY, echo_for_ever);
    for (uint32_t number = 1; number <= 2000; number++)
        call_echo(number, number);
}

Test(query, a_server_on_auto_answers_each_client_on_the_transport_that_it_named)
{
    use_transport("auto");
    start_server(QUERY, echo_for_ever);
    const char *transports[] = {"shm", "iceoryx"};
    for (size_t i = 0; i < COUNT(transports); i++) {
        open_client(QUERY, CALLING(.transport = transports[i]));
        call_echo(1, SMALL);
    }
}

static void fail_twice(void)
{
    assert_ok(ridl_fail(server, take_call(1), "no map of 100%s"));
    assert_ok(ridl_fail(server, take_call(2), NULL));
}

TransportTest(query, the_error_of_a_server_that_then_exits_comes_with_its_message)
{
    start_server(QUERY, fail_twice);
    open_client(QUERY, NULL);
    assert_status(try_call(1, PATIENCE), RIDL_FAILED,
                  "trial/echo of 'server' failed: no map of 100%s");
    assert_equal(*assert_done(send_call(2), RIDL_FAILED, 0).reason, 0);
}

TransportTest(query, a_timeout_says_whether_there_was_a_provider)
{
    open_client(QUERY, NULL);
    int64_t start = clock_now();
    assert_status(try_call(1, BRIEF), RIDL_TIMEOUT, "no provider 'server' of trial/echo");
    assert_contains(ridl_last_error(), test_domain_folder());
    open_server(QUERY);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_status(try_call(2, BRIEF), RIDL_TIMEOUT, "did not answer in time");
    assert_true(clock_now() - start >= 2 * BRIEF);
}

static void die_on_a_call(void)
{
    take_call(1);
    raise(SIGKILL);
}

TransportTest(query, a_dead_server_is_lost_and_its_successor_gets_only_new_calls)
{
    struct child first = start_server(QUERY, die_on_a_call);
    open_client(QUERY, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    child_pause(first);
    ridl_call taken = send_call(1), unread = send_call(2);
    child_resume(first);
    assert_equal(child_wait(first), 128 + SIGKILL);
    assert_eventually(ridl_peer_count(client) == 0);

    open_server(QUERY);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    ridl_call fresh = send_call(3);
    finish(take_call(3), RIDL_OK, 30);
    assert_no_request();
    assert_contains(assert_done(taken, RIDL_PEER_LOST, 0).reason, "closed or died");
    assert_done(unread, RIDL_PEER_LOST, 0);
    assert_done(fresh, RIDL_OK, 30);
    assert_no_update();
}

TransportTest(query, a_held_response_outlives_its_server_and_many_successors)
{
    open_client(QUERY, NULL);
    const void *held = NULL;
    for (uint32_t number = 1; number <= 5; number++) {
        struct child child = start_server(QUERY, echo_for_ever);
        if (!held)
            assert_ok(ridl_call_and_wait(client, request_of(77, VGA), PATIENCE, &held));
        call_echo(number, VGA);
        child_kill(child);
        assert_eventually(ridl_peer_count(client) == 0);
    }
    assert_equal(frame_number(held), 77);
    assert_ok(ridl_release_reply(client, held));
}

enum {
    IN_FLIGHT = 64,
    STRIDE = 27 /* shares no factor with it */
};

static void *answer_out_of_order(void *calls)
{
    for (uint32_t i = 0; i < IN_FLIGHT; i++)
        finish(((ridl_call *)calls)[i * STRIDE % IN_FLIGHT], RIDL_OK, i * STRIDE % IN_FLIGHT + 1);
    return NULL;
}

static void gather_and_hand_over(void)
{
    for (;;) {
        ridl_call calls[IN_FLIGHT];
        for (uint32_t i = 0; i < IN_FLIGHT; i++)
            calls[i] = take_call(i + 1);
        pthread_t worker;
        assert_equal(pthread_create(&worker, NULL, answer_out_of_order, calls), 0);
        pthread_join(worker, NULL);
    }
}

TransportTest(query, calls_in_flight_are_answered_later_out_of_order_from_another_thread)
{
    start_server(QUERY, gather_and_hand_over);
    open_client(QUERY, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    for (int round = 0; round < 20; round++) {
        ridl_call calls[IN_FLIGHT];
        for (uint32_t i = 0; i < IN_FLIGHT; i++)
            calls[i] = send_call(i + 1);
        for (uint32_t i = 0; i < IN_FLIGHT; i++) {
            uint32_t next = round % 2 ? i : i * STRIDE % IN_FLIGHT;
            ridl_call wanted = round % 2 ? calls[i] : RIDL_ANY_CALL;
            assert_equal(assert_done(wanted, RIDL_OK, next + 1).call, calls[next]);
        }
    }
}

static void assert_same_memory(const void *written, const void *read)
{
    struct mapped_byte ours = mapping_of(written), theirs = mapping_of(read);
    assert_equal(theirs.inode, ours.inode);
    assert_equal(theirs.offset, ours.offset);
    assert_contains(theirs.permissions, "r--s");
}

SharedRingTest(query, large_messages_go_both_ways_with_no_copy)
{
    open_pair(QUERY, NULL);
    for (uint32_t number = 1; number <= 20; number++) {
        Frame *request = request_of(number, 2 * MIB);
        ridl_call sent, taken;
        const void *received;
        assert_ok(ridl_send_request(client, request, PATIENCE, RIDL_FOREVER, &sent));
        assert_ok(ridl_take_request(server, PATIENCE, &taken, &received));
        assert_equal(frame_number(received), number);
        assert_same_memory(request, received);

        Frame *response = result_of(taken, number + 100, 3 * MIB);
        ridl_update update;
        assert_ok(ridl_finish(server, taken, RIDL_OK, response));
        assert_ok(ridl_next_update(client, sent, PATIENCE, &update));
        assert_equal(frame_number(update.message), number + 100);
        assert_same_memory(response, update.message);
        assert_ok(ridl_release_reply(client, update.message));
    }
    /* By the calls made, not by those that might be in flight. */
    assert_true(mapped_size("r--s") < 128 * MIB);
}

TransportTest(query, an_incomplete_message_is_an_error_and_is_never_seen)
{
    open_pair(QUERY, NULL);
    Frame *request = request_of(1, SMALL);
    assert_true(!ridl_alloc(request, &request->data, VGA));
    assert_status(ridl_call_and_wait(client, request, PATIENCE, NULL), RIDL_NO_ROOM, "incomplete");

    ridl_call sent = send_call(2), taken = take_call(2);
    Frame *response = result_of(taken, 2, SMALL);
    assert_true(!ridl_alloc(response, &response->data, VGA));
    assert_status(ridl_finish(server, taken, RIDL_OK, response), RIDL_NO_ROOM, "incomplete");
    assert_contains(assert_done(sent, RIDL_FAILED, 0).reason, "'data' of sensor_msgs/msg/Image");
    assert_true(!ridl_state(server, taken).is_open);
}
