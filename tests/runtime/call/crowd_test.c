/* One server and many clients. */
#include "tests/runtime/call/calls.h"
#include "tests/support/mappings.h"

#include <malloc.h>
#include <signal.h>

RUNTIME_SUITE(crowd);

TransportTest(crowd, clients_are_served_in_turn_however_much_each_has_sent)
{
    static const uint32_t backlogs[] = {64, 2, 5};
    open_server(QUERY);
    for (uint32_t i = 0; i < COUNT(backlogs); i++) {
        open_client(QUERY, NULL);
        assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
        assert_ok(ridl_wait_for_peers(server, i + 1, PATIENCE));
        for (uint32_t turn = 1; turn <= backlogs[i]; turn++)
            send_call(turn);
    }
    for (uint32_t turn = 1; turn <= 64; turn++)
        for (size_t i = 0; i < COUNT(backlogs); i++)
            if (turn <= backlogs[i])
                ridl_state(server, take_call(turn)); /* which reads that client's whole backlog */
    assert_no_request();
}

static void leave_two_calls_behind(void *unused)
{
    (void)unused;
    open_client(INTERRUPTIBLE, NULL);
    assert_ok(try_call(1, PATIENCE));
    send_call(2);
    send_timed(3, 0, RIDL_FOREVER);
    raise(SIGKILL);
}

static void serve_a_passing_client(void)
{
    struct child visitor = child_start(leave_two_calls_behind, NULL);
    finish(accept_goal(1), RIDL_OK, 1);
    ridl_call orphan = accept_goal(2);
    assert_equal(child_wait(visitor), 128 + SIGKILL);
    assert_eventually(ridl_state(server, orphan).abandoned);
    assert_no_request();
    send_progress(orphan, 1, 1);
    finish(orphan, RIDL_CANCELLED, 0);
    while (ridl_next_peer_event(server, &(ridl_peer_event){0}) == RIDL_OK)
        continue;
}

/* Under a sanitizer mallinfo2 gives 0, and leaks are found at exit instead. */
TransportTest(crowd, clients_that_come_and_go_leave_nothing_in_the_server)
{
    open_server(INTERRUPTIBLE);
    for (int i = 0; i < 10; i++)
        serve_a_passing_client();
    size_t fds = open_fd_count(), heap = mallinfo2().uordblks;
    size_t mapped = mapped_size("r--s") + mapped_size("rw-s");
    for (int i = 0; i < 40; i++)
        serve_a_passing_client();
    assert_true(open_fd_count() <= fds);
    assert_equal(mapped_size("r--s") + mapped_size("rw-s"), mapped);
    assert_true(mallinfo2().uordblks < heap + 32 * KIB);
}

enum {
    CLIENTS = 16,
    CALLS_EACH = 1000000 / CLIENTS,
    WINDOW = 50
};

/* Every number is one client's alone. Some calls block while others are in flight. */
static void make_calls(void *index)
{
    open_client(QUERY, NULL);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    uint32_t first = *(uint32_t *)index * CALLS_EACH + 1;
    for (uint32_t number = first; number < first + CALLS_EACH; number += WINDOW) {
        ridl_call calls[WINDOW];
        for (uint32_t i = 1; i < WINDOW; i++)
            calls[i] = send_call(number + i);
        call_echo(number, SMALL);
        for (uint32_t i = 1; i < WINDOW; i++)
            assert_done(calls[i], RIDL_OK, number + i);
    }
    assert_no_update();
}

Test(crowd, sixteen_clients_make_a_million_calls_with_no_crossed_or_missing_answer)
{
    use_transport("iceoryx");
    start_server(QUERY, echo_for_ever);
    struct child clients[CLIENTS];
    for (uint32_t i = 0; i < CLIENTS; i++)
        clients[i] = child_start(make_calls, &i);
    for (uint32_t i = 0; i < CLIENTS; i++)
        assert_equal(child_wait(clients[i]), 0);
}
