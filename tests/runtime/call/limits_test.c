#include "tests/runtime/call/calls.h"

#include <poll.h>

RUNTIME_SUITE(limits);

Test(limits, options_past_their_limits_are_refused)
{
    ridl_node *node = open_node("client");
    const struct {
        const char *name;
        ridl_client_options options;
    } cases[] = {{"max_calls", {.max_calls = 257}},
                 {"max_loans", {.max_loans = 1025}},
                 {"max_holds", {.max_holds = 257}},
                 {"progress_depth", {.progress_depth = 501}}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_status(ridl_connect_client(node, QUERY, "server", &cases[i].options, &client),
                      RIDL_LIMIT, cases[i].name);
    assert_status(ridl_connect_client(node, &prm_camera_depth_contract, "server", NULL, &client),
                  RIDL_INVALID, "no client");
}

TransportTest(limits, a_client_at_every_limit_at_once_loses_nothing)
{
    const uint32_t calls = limit_of(256, 64), depth = limit_of(500, 126);
    const uint32_t loans = limit_of(calls, 7);
    open_pair(INTERRUPTIBLE,
              CALLING(.max_calls = calls, .max_holds = calls, .progress_depth = depth));
    struct goal goals[256] = {0};
    Frame *results[256] = {0};
    ridl_update held[256];
    for (uint32_t i = 0; i < calls; i++) {
        goals[i] = start_goal(i + 1, RIDL_FOREVER);
        if (i < loans)
            results[i] = result_of(goals[i].taken, i + 1, SMALL);
        else
            assert_status(ridl_loan_result(server, goals[i].taken, 0, &(void *){NULL}), RIDL_LIMIT,
                          "all 7 loans");
    }
    assert_status(ridl_send_request(client, request_of(1, SMALL), PATIENCE, PATIENCE, NULL),
                  RIDL_FULL, is_on_ports() ? "all 64 calls" : "all 256 calls");
    for (uint32_t i = 0; i < calls - 1; i++) {
        send_progress(goals[i].taken, i + 1, i + 1);
        assert_ok(ridl_next_update(client, goals[i].sent, PATIENCE, &held[i]));
    }
    send_progress(goals[0].taken, 1, depth);
    for (uint32_t i = 0; i < calls; i++) {
        Frame *result = i < loans ? results[i] : result_of(goals[i].taken, i + 1, SMALL);
        assert_ok(ridl_finish(server, goals[i].taken, RIDL_OK, result));
    }
    for (uint32_t i = calls; i-- > 1;)
        assert_done(goals[i].sent, RIDL_OK, i + 1);
    for (uint32_t number = 1; number <= depth; number++)
        assert_progress(goals[0].sent, number);
    assert_done(goals[0].sent, RIDL_OK, 1);
    for (uint32_t i = 0; i < calls - 1; i++)
        assert_equal(frame_number(held[i].message), i + 1);
}

TransportTest(limits, a_call_that_timed_out_counts_until_the_server_has_dropped_it)
{
    open_pair(QUERY, CALLING(.max_calls = 1));
    assert_status(try_call(1, BRIEF), RIDL_TIMEOUT, "did not answer");
    assert_status(try_call(2, BRIEF), RIDL_TIMEOUT, "nothing was sent");
    assert_no_request();
    assert_eventually(ridl_send_request(client, request_of(3, SMALL), PATIENCE, PATIENCE, NULL) !=
                      RIDL_FULL);
    take_call(3);
}

static ridl_call answered_call(uint32_t number)
{
    ridl_call call = send_call(number);
    finish(take_call(number), RIDL_OK, number);
    return call;
}

TransportTest(limits, one_hold_too_many_is_an_error_that_loses_and_sends_nothing)
{
    open_pair(QUERY, CALLING(.max_holds = 1));
    ridl_call first = answered_call(1), second = answered_call(2);
    ridl_update held, more;
    assert_ok(ridl_next_update(client, first, PATIENCE, &held));
    assert_status(ridl_next_update(client, second, PATIENCE, &more), RIDL_LIMIT, "max_holds");
    assert_status(try_call(3, PATIENCE), RIDL_LIMIT, "max_holds");
    assert_no_request();
    assert_ok(ridl_release_reply(client, held.message));
    assert_status(ridl_release_reply(client, held.message), RIDL_INVALID, "already released");
    assert_done(second, RIDL_OK, 2);
    assert_status(ridl_next_update(client, second, 0, &more), RIDL_INVALID, "already had");
}

static void keep_response(const ridl_update *update, void *kept)
{
    assert_ok(ridl_keep(client));
    *(const void **)kept = update->message;
}

TransportTest(limits, a_release_wakes_a_loop_that_had_run_out_of_holds)
{
    open_server(QUERY);
    ridl_node *node = open_node("client");
    struct pollfd loop = {.events = POLLIN};
    const void *kept;
    assert_ok(ridl_connect_client(node, QUERY, "server", CALLING(.max_holds = 1), &client));
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_ok(ridl_on_update(client, keep_response, &kept));
    assert_ok(ridl_node_fd(node, &loop.fd));
    answered_call(1);
    answered_call(2);
    assert_ok(ridl_spin_once(node, PATIENCE));
    while (poll(&loop, 1, 50) == 1)
        assert_status(ridl_spin_once(node, 0), RIDL_TIMEOUT, NULL);

    assert_ok(ridl_release_reply(client, kept));
    assert_equal(poll(&loop, 1, 0), 1);
    assert_ok(ridl_spin_once(node, 0));
    assert_equal(frame_number(kept), 2);
}

TransportTest(limits, loans_are_counted_and_end_with_their_call)
{
    open_pair(QUERY, CALLING(.max_loans = 1));
    Frame *only = request_of(1, SMALL);
    assert_status(ridl_loan_request(client, 0, &(void *){NULL}), RIDL_LIMIT, "max_loans");
    assert_ok(ridl_discard_request(client, only));
    assert_status(ridl_call_and_wait(client, only, PATIENCE, NULL), RIDL_INVALID, "not on loan");
    for (uint32_t number = 1; number <= 600; number++) {
        ridl_call sent = send_call(number), taken = take_call(number);
        result_of(taken, 1, SMALL);
        result_of(taken, 2, SMALL);
        assert_ok(ridl_fail(server, taken, NULL));
        assert_done(sent, RIDL_FAILED, 0);
    }
}

Test(limits, one_client_too_many_is_refused)
{
    set_soft_limit(RLIMIT_NOFILE, 8192);
    open_server(QUERY);
    ridl_node *node = open_node("client");
    for (size_t count = 1; count <= 256; count++) {
        assert_ok(ridl_connect_client(node, QUERY, "server", NULL, &client));
        assert_ok(ridl_wait_for_peers(server, count, PATIENCE));
    }
    ridl_client *surplus;
    ridl_status status = ridl_connect_client(node, QUERY, "server", NULL, &surplus);
    assert_status(status ? status : ridl_wait_for_peers(surplus, 2, PATIENCE), RIDL_LIMIT, "256");
    assert_done(answered_call(1), RIDL_OK, 1);
}

Test(limits, a_server_with_no_memory_says_so_to_its_clients)
{
    open_pair(QUERY, NULL);
    assert_done(answered_call(1), RIDL_OK, 1);
    ridl_client *known = client;
    ridl_call second = send_call(2), taken = take_call(2);
    open_client(QUERY, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_ok(ridl_wait_for_peers(server, 2, PATIENCE));
    ridl_call newcomers = send_call(3);
    deny_system_call("memfd_create");

    assert_no_request();
    assert_contains(assert_done(newcomers, RIDL_PEER_LOST, 0).reason, "not permitted");
    client = known;
    assert_status(ridl_loan_result(server, taken, VGA, &(void *){NULL}), RIDL_SYSTEM, NULL);
    assert_ok(ridl_fail(server, taken, ridl_last_error()));
    assert_contains(assert_done(second, RIDL_FAILED, 0).reason, "cannot loan");
}

TransportTest(limits, a_long_reason_is_cut_between_characters)
{
    open_pair(QUERY, NULL);
    for (size_t lead = 0; lead < 3; lead++) {
        char reason[1000] = "aa";
        for (size_t at = lead; at + 4 < sizeof reason; at += 3)
            memcpy(reason + at, "€", sizeof "€");
        ridl_call call = send_call(1);
        assert_ok(ridl_fail(server, take_call(1), reason));
        reason[lead + (511 - lead) / 3 * 3] = 0;
        assert_equal(strcmp(assert_done(call, RIDL_FAILED, 0).reason, reason), 0);
    }
}

Test(limits, an_answer_out_of_turn_is_refused_and_leaves_the_goal_open)
{
    open_pair(UNINTERRUPTIBLE, NULL);
    ridl_call sent = send_call(1), taken = take_call(1);
    assert_status(ridl_finish(server, taken, RIDL_FAILED, NULL), RIDL_INVALID, "be accepted");
    assert_ok(ridl_accept(server, taken));
    assert_status(ridl_accept(server, taken), RIDL_INVALID, "already accepted");
    assert_status(ridl_reject(server, taken, NULL), RIDL_INVALID, "already accepted");
    assert_status(ridl_finish(server, taken, RIDL_TIMEOUT, NULL), RIDL_INVALID, "RIDL_TIMEOUT");
    assert_status(ridl_finish(server, taken, RIDL_OK, NULL), RIDL_INVALID, "on loan");
    Frame *others = result_of(start_goal(2, RIDL_FOREVER).taken, 2, SMALL);
    assert_status(ridl_finish(server, taken, RIDL_OK, others), RIDL_INVALID, "on loan");
    finish(taken, RIDL_OK, 1);
    assert_accepted(sent);
    assert_done(sent, RIDL_OK, 1);
}

Test(limits, a_query_has_none_of_a_commands_steps)
{
    open_pair(QUERY, NULL);
    ridl_call sent = send_call(1), taken = take_call(1);
    assert_status(ridl_accept(server, taken), RIDL_INVALID, "a query");
    assert_status(ridl_reject(server, taken, NULL), RIDL_INVALID, "a query");
    assert_status(ridl_loan_progress(server, taken, 0, &(void *){NULL}), RIDL_INVALID, "progress");
    assert_status(ridl_finish(server, taken, RIDL_CANCELLED, NULL), RIDL_INVALID, "CANCELLED");
    assert_status(ridl_cancel(client, sent), RIDL_INVALID, "not @interruptible");
}

Test(limits, a_call_with_no_time_is_refused)
{
    open_pair(INTERRUPTIBLE, NULL);
    assert_status(ridl_send_request(client, request_of(1, SMALL), PATIENCE, 0, NULL), RIDL_INVALID,
                  "RIDL_FOREVER");
    assert_status(try_call(2, -1), RIDL_INVALID, "RIDL_FOREVER");
}
