#include "tests/runtime/call/calls.h"

ridl_server *server;
ridl_client *client;

void open_server(const ridl_contract *contract)
{
    assert_ok(ridl_provide_server(open_node("server"), contract, NULL, &server));
}

void open_client(const ridl_contract *contract, const ridl_client_options *options)
{
    assert_ok(ridl_connect_client(open_node("client"), contract, "server", options, &client));
}

void open_pair(const ridl_contract *contract, const ridl_client_options *options)
{
    open_server(contract);
    open_client(contract, options);
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_ok(ridl_wait_for_peers(server, 1, PATIENCE));
}

struct service {
    const ridl_contract *contract;
    void (*serve)(void);
};

static void run_server(void *argument)
{
    const struct service *service = argument;
    open_server(service->contract);
    parent_tell(0);
    service->serve();
}

struct child start_server(const ridl_contract *contract, void (*serve)(void))
{
    struct child child = child_start(run_server, &(struct service){contract, serve});
    child_hear(child);
    return child;
}

void echo_for_ever(void)
{
    for (;;) {
        ridl_call call;
        const void *request;
        assert_ok(ridl_take_request(server, RIDL_FOREVER, &call, &request));
        const Frame *frame = request;
        assert_ok(ridl_finish(server, call, RIDL_OK,
                              result_of(call, frame_number(frame), frame->data.count)));
    }
}

void sleep_past(int64_t deadline)
{
    assert_eventually(clock_now() > deadline + RIDL_US(1));
}

Frame *request_of(uint32_t number, size_t size)
{
    void *request;
    assert_ok(ridl_loan_request(client, size, &request));
    fill_frame(request, number, size);
    return request;
}

ridl_call send_timed(uint32_t number, int64_t timeout, int64_t time_limit)
{
    ridl_call call;
    assert_ok(ridl_send_request(client, request_of(number, SMALL), timeout, time_limit, &call));
    return call;
}

ridl_call send_call(uint32_t number)
{
    return send_timed(number, PATIENCE, RIDL_FOREVER);
}

ridl_status try_call(uint32_t number, int64_t timeout)
{
    return ridl_call_and_wait(client, request_of(number, SMALL), timeout, NULL);
}

void call_echo(uint32_t number, size_t size)
{
    const void *reply;
    assert_ok(ridl_call_and_wait(client, request_of(number, size), PATIENCE, &reply));
    assert_equal(frame_number(reply), number);
    assert_equal(((const Frame *)reply)->data.count, size);
    assert_ok(ridl_release_reply(client, reply));
}

ridl_update check_update(const char *file, int line, ridl_call call, ridl_stage stage,
                         ridl_status outcome, uint32_t number)
{
    ridl_update update;
    check_status(ridl_next_update(client, call, PATIENCE, &update), RIDL_OK, NULL, file, line);
    check_equal(call == RIDL_ANY_CALL || update.call == call, true, "that call's", file, line);
    check_equal(update.stage, stage, "the stage", file, line);
    check_status(update.outcome, outcome, NULL, file, line);
    check_equal(update.message ? frame_number(update.message) : 0, number, "the message", file,
                line);
    assert_ok(ridl_release_reply(client, update.message));
    return update;
}

ridl_call take_call(uint32_t number)
{
    ridl_call call;
    const void *request;
    assert_ok(ridl_take_request(server, PATIENCE, &call, &request));
    assert_equal(frame_number(request), number);
    return call;
}

ridl_call accept_goal(uint32_t number)
{
    ridl_call call = take_call(number);
    assert_ok(ridl_accept(server, call));
    return call;
}

void send_progress(ridl_call call, uint32_t first, uint32_t last)
{
    for (uint32_t number = first; number <= last; number++) {
        void *progress;
        assert_ok(ridl_loan_progress(server, call, SMALL, &progress));
        fill_frame(progress, number, SMALL);
        assert_ok(ridl_send_progress(server, call, progress));
    }
}

Frame *result_of(ridl_call call, uint32_t number, size_t size)
{
    void *result;
    assert_ok(ridl_loan_result(server, call, size, &result));
    fill_frame(result, number, size);
    return result;
}

void finish(ridl_call call, ridl_status outcome, uint32_t number)
{
    assert_ok(ridl_finish(server, call, outcome, number ? result_of(call, number, SMALL) : NULL));
}

struct goal start_goal(uint32_t number, int64_t time_limit)
{
    struct goal goal = {.sent = send_timed(number, PATIENCE, time_limit)};
    goal.taken = accept_goal(number);
    assert_accepted(goal.sent);
    return goal;
}
