#include "tests/runtime/call/calls.h"
#include "trial/feed.h"

RUNTIME_SUITE(observed);

static ridl_subscriber *observer;

static void observe(const ridl_contract *contract)
{
    assert_ok(ridl_connect_subscriber(open_node("tool"), contract, "server",
                                      SUBSCRIBING(.observer = true), &observer));
    assert_ok(ridl_wait_for_peers(observer, 1, PATIENCE));
}

struct expected {
    ridl_event event;
    const char *sender;
    uint32_t number; /* 0: no message */
    ridl_status outcome;
    const char *reason;
};

/* Gives its call. */
static ridl_call see(struct expected expected)
{
    const void *message;
    ridl_observation seen;
    assert_ok(ridl_take(observer, PATIENCE, &message));
    assert_ok(ridl_observed(observer, message, &seen));
    assert_equal(seen.event, expected.event);
    assert_equal(seen.type ? frame_number(message) : 0, expected.number);
    assert_equal(seen.outcome, expected.outcome);
    assert_equal(ridl_info(observer, message).lost, 0);
    assert_same_text(ridl_info(observer, message).sender, expected.sender);
    assert_same_text(seen.client, seen.call ? "client" : "");
    assert_same_text(seen.reason, expected.reason ? expected.reason : "");
    assert_ok(ridl_release(observer, message));
    return seen.call;
}
#define SEE(...) see((struct expected){.event = __VA_ARGS__})

TransportTest(observed, requests_pair_up_with_their_outcomes)
{
    open_pair(QUERY, NULL);
    observe(QUERY);
    assert_equal(ridl_peer_count(server), 1);
    send_call(1);
    send_call(2);
    ridl_call first = take_call(1), second = take_call(2);
    assert_ok(ridl_finish(server, second, RIDL_OK, result_of(second, 20, VGA)));
    assert_ok(ridl_fail(server, first, "no map"));

    assert_equal(SEE(RIDL_EVENT_REQUEST, "client", 1), first);
    assert_equal(SEE(RIDL_EVENT_REQUEST, "client", 2), second);
    assert_equal(SEE(RIDL_EVENT_OUTCOME, "server", 20), second);
    assert_equal(SEE(RIDL_EVENT_OUTCOME, "server", 0, RIDL_FAILED, "no map"), first);
}

TransportTest(observed, a_goal_is_seen_from_start_to_end)
{
    open_pair(INTERRUPTIBLE, NULL);
    observe(INTERRUPTIBLE);
    struct goal goal = start_goal(1, RIDL_FOREVER);
    send_progress(goal.taken, 5, 5);
    assert_ok(ridl_cancel(client, goal.sent));
    assert_eventually(ridl_state(server, goal.taken).cancel_asked);
    finish(goal.taken, RIDL_CANCELLED, 9);
    ridl_close(server);

    assert_equal(SEE(RIDL_EVENT_REQUEST, "client", 1), goal.taken);
    assert_equal(SEE(RIDL_EVENT_ACCEPTED, "server"), goal.taken);
    assert_equal(SEE(RIDL_EVENT_PROGRESS, "server", 5), goal.taken);
    assert_equal(SEE(RIDL_EVENT_CANCEL, "client"), goal.taken);
    assert_equal(SEE(RIDL_EVENT_OUTCOME, "server", 9, RIDL_CANCELLED), goal.taken);
}

static void feed(ridl_publisher *sender, ridl_subscriber *provider, uint32_t number)
{
    void *frame;
    const void *taken;
    assert_ok(ridl_loan(sender, SMALL, &frame));
    fill_frame(frame, number, SMALL);
    assert_ok(ridl_publish(sender, frame));
    assert_ok(ridl_take(provider, PATIENCE, &taken));
    assert_ok(ridl_release(provider, taken));
}

TransportTest(observed, an_input_streams_samples_keep_their_senders)
{
    ridl_subscriber *provider;
    assert_ok(ridl_provide_subscriber(open_node("server"), &trial_feed_contract, NULL, &provider));
    observe(&trial_feed_contract);
    const char *names[] = {"left", "right"};
    for (uint32_t i = 0; i < COUNT(names); i++) {
        ridl_publisher *sender;
        assert_ok(ridl_connect_publisher(open_node(names[i]), &trial_feed_contract, "server", NULL,
                                         &sender));
        assert_ok(ridl_wait_for_peers(sender, 1, PATIENCE));
        feed(sender, provider, i + 1);
        assert_equal(SEE(RIDL_EVENT_SAMPLE, names[i], i + 1), 0);
    }
}

Test(observed, an_observer_that_takes_nothing_holds_no_call_back_and_counts_its_loss)
{
    enum {
        CALLS = 3000
    };
    open_pair(QUERY, NULL);
    observe(QUERY);
    for (uint32_t number = 1; number <= CALLS; number++) {
        ridl_call call = send_call(number);
        finish(take_call(number), RIDL_OK, number);
        assert_done(call, RIDL_OK, number);
    }
    uint64_t seen = 0, lost = 0;
    for (const void *message; ridl_take(observer, 0, &message) == RIDL_OK; seen++) {
        lost += ridl_info(observer, message).lost;
        assert_ok(ridl_release(observer, message));
    }
    assert_true(lost > 0);
    assert_equal(seen + lost, 2 * CALLS);
}

Test(observed, the_copies_lane_goes_with_the_last_observer)
{
    open_server(QUERY);
    ridl_node *tool = open_node("tool");
    size_t fds = open_fd_count();
    assert_status(
        ridl_connect_subscriber(tool, QUERY, NULL, SUBSCRIBING(.observer = true), &observer),
        RIDL_INVALID, "must be named");
    assert_ok(
        ridl_connect_subscriber(tool, QUERY, "server", SUBSCRIBING(.observer = true), &observer));
    assert_ok(ridl_wait_for_peers(observer, 1, PATIENCE));
    ridl_close(observer);
    assert_eventually(open_fd_count() == fds);
}
