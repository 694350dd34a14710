/* One thread takes goals, from clients that come and go, and others answer them. A goal's number
 * says how it ends. */
#include "tests/runtime/threads/scenario.h"

#include <unistd.h>

enum ending {
    SUCCEED,
    REJECT,
    FAIL,
    CANCEL,
    ENDINGS
};

enum {
    LIVES = 6,
    GOALS_EACH = 20 * ENDINGS + 1, /* the last is left to be cancelled by its client's end */
    GOALS = 3 * LIVES * GOALS_EACH
};

static ridl_server *server;
static uint32_t taken;
static atomic_uint ended;

static ridl_call send_goal(ridl_client *client, uint32_t number)
{
    void *goal;
    ridl_call call;
    check_ok(ridl_loan_request(client, 0, &goal));
    ((Frame *)goal)->height = number;
    check_ok(ridl_send_request(client, goal, PATIENCE, RIDL_FOREVER, &call));
    return call;
}

static void follow_goal(ridl_client *client, ridl_call call, uint32_t number)
{
    static const ridl_status outcomes[] = {RIDL_OK, RIDL_REJECTED, RIDL_FAILED, RIDL_CANCELLED};
    ridl_update update;
    do {
        check_ok(ridl_next_update(client, call, PATIENCE, &update));
        check(!update.message || ((const Frame *)update.message)->height == number);
        if (update.stage == RIDL_PROGRESS && number % ENDINGS == CANCEL)
            check_ok(ridl_cancel(client, call));
        check_ok(ridl_release_reply(client, update.message));
    } while (update.stage != RIDL_DONE);
    check(update.outcome == outcomes[number % ENDINGS]);
}

static void send_goals(void)
{
    for (int life = 0; life < LIVES; life++) {
        ridl_client *client;
        check_ok(ridl_connect_client(robot, COMMAND, "robot", NULL, &client));
        check_ok(ridl_wait_for_peers(client, 1, PATIENCE));
        for (int round = 0; round < GOALS_EACH / ENDINGS; round++) {
            uint32_t first = next_number() * ENDINGS;
            ridl_call calls[ENDINGS];
            for (uint32_t i = 0; i < ENDINGS; i++)
                calls[i] = send_goal(client, first + i);
            for (uint32_t i = 0; i < ENDINGS; i++)
                follow_goal(client, calls[i], first + i);
        }
        send_goal(client, CANCEL);
        ridl_close(client);
    }
}

static void run_goal(ridl_call call, uint32_t number)
{
    void *message;
    check_ok(ridl_accept(server, call));
    check_ok(ridl_loan_progress(server, call, 0, &message));
    ((Frame *)message)->height = number;
    check_ok(ridl_send_progress(server, call, message));
    check_ok(ridl_loan_result(server, call, 0, &message));
    ((Frame *)message)->height = number;
    bool cancels = number % ENDINGS == CANCEL;
    while (cancels && !ridl_state(server, call).cancel_asked)
        usleep(50);
    check_ok(number % ENDINGS == FAIL
                 ? ridl_fail(server, call, "as told")
                 : ridl_finish(server, call, cancels ? RIDL_CANCELLED : RIDL_OK, message));
}

static void answer_goals(void)
{
    for (struct item item; queue_take(&item); bump(ended)) {
        check(strcmp(ridl_state(server, item.call).client, "robot") == 0);
        if (item.frame->height % ENDINGS == REJECT)
            check_ok(ridl_reject(server, item.call, "as told"));
        else
            run_goal(item.call, item.frame->height);
        check(!ridl_state(server, item.call).is_open);
    }
}

static void hand_over(ridl_call call, const void *goal, void *unused)
{
    (void)unused;
    queue_put((struct item){call, goal});
    if (++taken == GOALS)
        ridl_stop(robot);
}

static void take_goals(void)
{
    while (taken < GOALS) {
        ridl_call call;
        const void *goal;
        check_ok(ridl_take_request(server, PATIENCE, &call, &goal));
        hand_over(call, goal, NULL);
    }
}

/* A worker may have ended the goal meanwhile. */
static void look_at_goal(ridl_call call, void *unused)
{
    (void)unused;
    ridl_call_state state = ridl_state(server, call);
    check(state.cancel_asked == state.is_open);
}

static void spin_for_goals(void)
{
    check_ok(ridl_on_request(server, hand_over, NULL));
    check_ok(ridl_on_cancel(server, look_at_goal, NULL));
    check_ok(ridl_spin(robot));
}

static void run_with(task *taker)
{
    check_ok(ridl_provide_server(robot, COMMAND, NULL, &server));
    run_together(taker, send_goals, send_goals, send_goals, answer_goals, answer_goals,
                 answer_goals, answer_goals);
    check(peek(ended) == GOALS);
}

void goals_are_answered_by_workers(void)
{
    run_with(take_goals);
}

void goals_from_a_loop_are_answered_by_workers(void)
{
    run_with(spin_for_goals);
}
