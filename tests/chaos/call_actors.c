/* Each call has a number that no other has, and its answer is a frame of that number. */
#include "tests/chaos/actors.h"

enum {
    MOST_CALLS = 1 << 26
};

static struct ledger {
    _Atomic uint32_t last_number;
    _Atomic bool has_run[MOST_CALLS];
} * ledger;

void ledger_open(void)
{
    ledger = shared_memory(sizeof *ledger);
}

/* Any update of an earlier call would be a second outcome. */
static ridl_status await_outcome(ridl_client *client, ridl_call call, uint32_t number)
{
    ridl_update update;
    do {
        assert_ok(ridl_next_update(client, RIDL_ANY_CALL, PATIENCE, &update));
        assert_equal(update.call, call);
        if (update.stage != RIDL_ACCEPTED && update.outcome == RIDL_OK)
            assert_equal(frame_number(update.message), number);
        assert_ok(ridl_release_reply(client, update.message));
    } while (update.stage != RIDL_DONE);
    return update.outcome;
}

void make_calls(struct actor *actor, ridl_node *node)
{
    struct record *record = actor->record;
    ridl_client *client;
    assert_ok(ridl_connect_client(node, actor->contract, actor->name, NULL, &client));
    record->is_ready = true;
    while (!record->must_stop) {
        if (ridl_wait_for_peers(client, 1, TICK) == RIDL_TIMEOUT)
            continue;
        uint32_t number = ++ledger->last_number;
        assert_true(number < MOST_CALLS);
        size_t size = SMALL << random_below(6);
        void *request;
        ridl_call call = 0;
        ridl_status status = ridl_loan_request(client, size, &request);
        if (status == RIDL_OK) {
            fill_frame(request, number, size);
            status = ridl_send_request(client, request, RIDL_FOREVER, RIDL_FOREVER, &call);
        }
        if (status == RIDL_NO_PROVIDER)
            continue;
        assert_ok(status);
        status = await_outcome(client, call, number);
        if (status == RIDL_OK) {
            assert_true(ledger->has_run[number]);
            record->done++;
        } else {
            assert_status(status, RIDL_PEER_LOST, NULL);
            note_time(&record->bereft_at);
            record->lost++;
        }
    }
}

static void stall(struct record *record, ridl_server *server, ridl_call call)
{
    record->must_stall = false;
    record->is_stalled = true;
    assert_eventually(ridl_state(server, call).abandoned);
    note_time(&record->bereft_at);
}

/* An answer may fail, but only for want of a client. */
static bool is_wanted(ridl_status status)
{
    if (status != RIDL_PEER_LOST)
        assert_ok(status);
    return status == RIDL_OK;
}

static void answer(const struct actor *actor, ridl_server *server, ridl_call call, uint32_t number)
{
    bool is_goal = actor->contract->kind == RIDL_COMMAND;
    if (is_goal && !is_wanted(ridl_accept(server, call)))
        return;
    assert_true(!atomic_exchange(&ledger->has_run[number], true));
    void *message;
    if (is_goal && is_wanted(ridl_loan_progress(server, call, SMALL, &message))) {
        fill_frame(message, number, SMALL);
        is_wanted(ridl_send_progress(server, call, message));
    }
    if (actor->record->must_stall)
        stall(actor->record, server, call);
    sleep_up_to(RIDL_US(300));
    if (is_wanted(ridl_loan_result(server, call, KIB, &message))) {
        fill_frame(message, number, KIB);
        is_wanted(ridl_finish(server, call, RIDL_OK, message));
    } else {
        is_wanted(ridl_fail(server, call, "the client has gone"));
    }
}

void serve_calls(struct actor *actor, ridl_node *node)
{
    ridl_server *server;
    assert_ok(ridl_provide_server(node, actor->contract, NULL, &server));
    actor->record->is_ready = true;
    while (!actor->record->must_stop) {
        ridl_call call;
        const void *request;
        ridl_status status = ridl_take_request(server, TICK, &call, &request);
        if (status == RIDL_TIMEOUT)
            continue;
        assert_ok(status);
        answer(actor, server, call, frame_number(request));
        actor->record->done++;
    }
}
