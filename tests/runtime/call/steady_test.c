#include "tests/runtime/call/calls.h"
#include "tests/support/cost.h"

RUNTIME_SUITE(steady);

static const ridl_contract *contract;

static void run_call(uint32_t number)
{
    if (contract == QUERY) {
        ridl_call call = send_call(number);
        finish(take_call(number), RIDL_OK, number);
        assert_done(call, RIDL_OK, number);
        return;
    }
    struct goal goal = start_goal(number, PATIENCE);
    send_progress(goal.taken, number, number);
    assert_ok(ridl_cancel(client, goal.sent));
    assert_true(ridl_state(server, goal.taken).cancel_asked);
    finish(goal.taken, RIDL_CANCELLED, number);
    assert_progress(goal.sent, number);
    assert_done(goal.sent, RIDL_CANCELLED, number);
}

static void call_for_a_while(void)
{
    for (uint32_t number = 1; number <= 3000; number++)
        run_call(number);
}

/* The control thread may still be telling the readers of slabs, which takes the lock. */
static void warm_up(void)
{
    open_pair(contract, NULL);
    call_for_a_while();
    ridl_channel(client);
    call_for_a_while();
}

ZeroCopyTest(steady, queries_and_commands_need_no_allocation_and_no_system_call)
{
    const ridl_contract *contracts[] = {QUERY, INTERRUPTIBLE};
    for (size_t i = 0; i < COUNT(contracts); i++) {
        contract = contracts[i];
        struct cost cost = cost_of(warm_up, call_for_a_while);
        assert_equal(cost.system_call, NO_SYSTEM_CALL);
        assert_equal(cost.allocations, 0);
    }
}
