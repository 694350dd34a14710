#include "tests/runtime/message/loop.h"

struct loop loop;

void loop_open(void)
{
    fixture_open();
    loop.node = open_node("loop");
    assert_ok(trial_whole_provide(loop.node, PUBLISHING(.depth = 2), &loop.publisher));
    assert_ok(trial_whole_connect(loop.node, NULL, NULL, &loop.subscriber));
}

trial_Whole *loan(size_t room)
{
    trial_Whole *message;
    assert_ok(trial_whole_loan(loop.publisher, room, &message));
    return message;
}

const trial_Whole *deliver(trial_Whole *message)
{
    const trial_Whole *taken;
    assert_ok(trial_whole_publish(loop.publisher, message));
    assert_ok(trial_whole_take(loop.subscriber, PATIENCE, &taken));
    return taken;
}

void assert_unsendable(trial_Whole *message, ridl_status status, const char *words)
{
    assert_status(trial_whole_publish(loop.publisher, message), status, words);
    assert_status(trial_whole_discard(loop.publisher, message), RIDL_INVALID, "not on loan");
    assert_status(trial_whole_take(loop.subscriber, 0, &(const trial_Whole *){NULL}), RIDL_TIMEOUT,
                  NULL);
}
