/* call, send, and echo of their channels */
#include "tests/tools/tool.h"

#include <signal.h>

TOOL_SUITE(calls);

static ridl_server *server;
static ridl_call call;

/* Each role is one int64. The tools get no files. */
static void serve(const char *interface)
{
    write_contract("work", interface);
    server = open_end(open_node("worker"), load_contract(NULL, "trial/work", NULL), NULL);
    unsetenv("RIDL_PATH");
}

#define QUERY "namespace trial\nquery work { request n int64; response n int64; version 1.0; }"
#define COMMAND(notes)                                                                             \
    "namespace trial\ncommand work " notes                                                         \
    " { input n int64; output n int64; result n int64; version 1.0; }"

static int64_t take(void)
{
    const void *request;
    assert_ok(ridl_take_request(server, PATIENCE, &call, &request));
    return request ? *(const int64_t *)request : -1;
}

static void finish(ridl_status outcome, int64_t number)
{
    void *result;
    assert_ok(ridl_loan_result(server, call, 0, &result));
    *(int64_t *)result = number;
    assert_ok(ridl_finish(server, call, outcome, result));
}

static void accept_and_progress(int64_t number)
{
    void *progress;
    assert_ok(ridl_accept(server, call));
    assert_ok(ridl_loan_progress(server, call, 0, &progress));
    *(int64_t *)progress = number;
    assert_ok(ridl_send_progress(server, call, progress));
}

TransportTest(calls, call_prints_each_response)
{
    serve(QUERY);
    struct tool *tool = tool_start("ridl call work --timeout 60 'n: 9007199254740993'");
    finish(RIDL_OK, take() + 2);
    assert_same_text(tool_finish(tool, 0), "n: 9007199254740995\n");
    tool = tool_start("ridl call worker:work --timeout 60 --json '{\"n\": 1}\n{n: 2}'");
    finish(RIDL_OK, -take());
    finish(RIDL_OK, -take());
    assert_same_text(tool_finish(tool, 0), "{\"n\":-1}\n{\"n\":-2}\n");
    tool = tool_start("ridl call work --timeout 60 </dev/null");
    finish(RIDL_OK, take() + 7);
    assert_same_text(tool_finish(tool, 0), "n: 7\n");
}

Test(calls, call_waits_for_a_provider_and_fails_with_its_reason)
{
    assert_contains(assert_shell(1, "ridl call ping {} --timeout 0"), "nobody provides robonix/");
    struct tool *tool = tool_start("ridl call work {} --timeout 60");
    serve(QUERY);
    take();
    assert_ok(ridl_fail(server, call, "no\033[0m way"));
    assert_same_text(tool_finish(tool, 1), "ridl call: failed: no<U+001B>[0m way\n");
    assert_contains(assert_shell(1, "ridl call work {} --timeout 20ms"), "ridl call: ");
    tool = tool_start("ridl call work {} --timeout 60");
    take();
    assert_same_text(tool_interrupt(tool, 1), "");
}

Test(calls, send_shows_progress_as_it_comes_and_then_the_outcome)
{
    serve(COMMAND(""));
    struct tool *tool = tool_start("ridl send work --timeout 60 'n: 4'");
    accept_and_progress(take() / 2);
    tool_await(tool, "n: 2\n");
    finish(RIDL_OK, 4);
    assert_same_text(tool_finish(tool, 0),
                     "# accepted\n# progress\nn: 2\n---\n# succeeded\nn: 4\n---\n");
    tool = tool_start("ridl send work --timeout 60 --json {}");
    take();
    assert_ok(ridl_reject(server, call, "busy"));
    assert_same_text(tool_finish(tool, 1), "{\"event\":\"outcome\",\"outcome\":\"rejected\","
                                           "\"reason\":\"busy\"}\nridl send: rejected: busy\n");
    assert_contains(assert_shell(1, "ridl send work </dev/null"), "it is empty");
}

Test(calls, ctrl_c_cancels_a_goal_and_waits_for_its_outcome)
{
    serve(COMMAND("@interruptible"));
    struct tool *tool = tool_start("ridl send work --timeout 60 --json {}");
    accept_and_progress(take());
    tool_await(tool, "{\"event\":\"progress\",\"message\":{\"n\":0}}\n");
    kill(tool->child.pid, SIGINT);
    assert_eventually(ridl_state(server, call).cancel_asked);
    assert_true(!ridl_state(server, call).abandoned);
    finish(RIDL_CANCELLED, 5);
    assert_contains(tool_finish(tool, 1), "\"outcome\":\"cancelled\",\"message\":{\"n\":5}}\n");
}

Test(calls, ctrl_c_says_when_a_goal_cannot_be_cancelled)
{
    serve("namespace trial\ncommand work { result n int64; version 1.0; }");
    assert_contains(assert_shell(1, "ridl send work 'n: 1'"), "trial/work takes no message");
    struct tool *tool = tool_start("ridl send work --timeout 60");
    assert_equal(take(), -1);
    assert_ok(ridl_accept(server, call));
    tool_await(tool, "# accepted\n");
    assert_contains(tool_interrupt(tool, 1), "cannot be cancelled, so the goal may run on");
}

Test(calls, no_goal_is_sent_while_there_are_two_providers_to_choose_from)
{
    serve(COMMAND(""));
    open_end(open_node("other"), ridl_contract_of(server), NULL);
    assert_contains(assert_shell(1, "ridl send work {}"), "name one:\n  other:work\n  worker:work");
    assert_status(ridl_take_request(server, 0, &call, &(const void *){NULL}), RIDL_TIMEOUT, NULL);
}

Test(calls, echo_shows_the_calls_of_others)
{
    serve(QUERY);
    struct tool *echo = tool_start("ridl echo work --json --count 2 >calls.json");
    /* Nothing tells a server of its observers, so it is called until one has seen enough. */
    assert_eventually((tool_start("ridl call work --timeout 60 'n: 3' >/dev/null"),
                       finish(RIDL_OK, take() * 2), *assert_shell(0, "sed 1d calls.json")));
    tool_finish(echo, 0);
    const char *seen = assert_shell(0, "cat calls.json");
    assert_contains(seen, "{\"event\":\"request\",\"call\":\"");
    assert_contains(seen, "\"client\":\"ridl.call.");
    assert_contains(seen, "\"message\":{\"n\":3}}\n");
    assert_contains(seen, "\"outcome\":\"succeeded\",\"message\":{\"n\":6}}\n");
}
