/* The generated calls. A goal is 1, its progress 2 and its result 3. */
#include "tests/runtime/frames.h"
#include "tests/support/shell.h"
#include "trial/echo.h"
#include "trial/in.h"
#include "trial/in_out.h"
#include "trial/in_out_res.h"
#include "trial/in_res.h"
#include "trial/out_res.h"
#include "trial/res.h"

RUNTIME_SUITE(typed);

#define WITH(...) __VA_ARGS__
#define WITHOUT(...)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ROLES_TEST(X, INPUT, OUTPUT, RESULT)                                                       \
    Test(typed, X##_runs_with_just_its_roles)                                                      \
    {                                                                                              \
        ridl_node *node = open_node("robot");                                                      \
        X##_server *server;                                                                        \
        X##_client *client;                                                                        \
        ridl_call sent, taken;                                                                     \
        ridl_update update;                                                                        \
        assert_ok(X##_provide(node, NULL, &server));                                               \
        assert_ok(X##_connect(node, "robot", NULL, &client));                                      \
        assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));                                       \
        INPUT(std_msgs_UInt8 *goal; const std_msgs_UInt8 *given;                                   \
              assert_true(X##_loan(client, 0, &goal) == RIDL_OK); goal->data = 1);                 \
        assert_ok(X##_send(client INPUT(, goal), PATIENCE, PATIENCE, &sent));                      \
        assert_ok(X##_take(server, PATIENCE, &taken INPUT(, &given)));                             \
        INPUT(assert_equal(given->data, 1));                                                       \
        assert_ok(X##_accept(server, taken));                                                      \
        OUTPUT(std_msgs_UInt32 *step;                                                              \
               assert_true(X##_loan_progress(server, taken, 0, &step) == RIDL_OK); step->data = 2; \
               assert_ok(X##_progress(server, taken, step)));                                      \
        RESULT(std_msgs_UInt64 *end;                                                               \
               assert_true(X##_loan_result(server, taken, 0, &end) == RIDL_OK); end->data = 3);    \
        assert_ok(X##_finish(server, taken, RIDL_OK RESULT(, end)));                               \
        assert_ok(X##_next(client, sent, PATIENCE, &update));                                      \
        assert_equal(update.stage, RIDL_ACCEPTED);                                                 \
        OUTPUT(assert_ok(X##_next(client, sent, PATIENCE, &update));                               \
               assert_equal(X##_progress_of(&update)->data, 2));                                   \
        RESULT(assert_true(!X##_result_of(&update)));                                              \
        assert_ok(X##_next(client, sent, PATIENCE, &update));                                      \
        assert_true(update.stage == RIDL_DONE && update.outcome == RIDL_OK);                       \
        RESULT(assert_equal(X##_result_of(&update)->data, 3));                                     \
        assert_equal(update.message != NULL, 0 RESULT(+1));                                        \
        assert_ok(X##_release(client, update.message));                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ROLES_TEST(trial_in, WITH, WITHOUT, WITHOUT)
ROLES_TEST(trial_res, WITHOUT, WITHOUT, WITH)
ROLES_TEST(trial_in_res, WITH, WITHOUT, WITH)
ROLES_TEST(trial_in_out, WITH, WITH, WITHOUT)
ROLES_TEST(trial_out_res, WITHOUT, WITH, WITH)
ROLES_TEST(trial_in_out_res, WITH, WITH, WITH)

static void double_the_number(ridl_call call, const Frame *request, void *server)
{
    Frame *response;
    assert_ok(trial_echo_loan_response(server, call, SMALL, &response));
    fill_frame(response, 2 * frame_number(request), SMALL);
    assert_ok(trial_echo_reply(server, call, response));
}

static void serve_from_a_loop(void *unused)
{
    (void)unused;
    ridl_node *node = open_node("server");
    trial_echo_server *server;
    assert_ok(trial_echo_provide(node, NULL, &server));
    assert_ok(trial_echo_on_request(server, double_the_number, server));
    assert_ok(ridl_spin(node));
}

TransportTest(typed, a_blocking_query_is_answered_by_a_callback_and_may_drop_the_response)
{
    child_start(serve_from_a_loop, NULL);
    trial_echo_client *client;
    assert_ok(trial_echo_connect(open_node("client"), "server", NULL, &client));
    for (uint32_t number = 1; number <= 100; number++) {
        Frame *request;
        const Frame *response;
        assert_ok(trial_echo_loan(client, SMALL, &request));
        fill_frame(request, number, SMALL);
        bool is_wanted = number % 2;
        assert_ok(trial_echo_call(client, request, PATIENCE, is_wanted ? &response : NULL));
        if (!is_wanted)
            continue;
        assert_equal(frame_number(response), 2 * number);
        assert_ok(trial_echo_release(client, response));
    }
}

static const char *compile_use_of(const char *command, const char *function, int status)
{
    return assert_shell(status,
                        "echo '#include \"trial/%s.h\"\nvoid f(void) { (void)trial_%s_%s; }' | "
                        "LC_ALL=C " COMPILER " -fsyntax-only -xc -",
                        command, command, function);
}

Test(typed, only_an_interruptible_command_has_functions_to_cancel)
{
    const char *functions[] = {"cancel", "on_cancel"};
    for (size_t i = 0; i < COUNT(functions); i++) {
        compile_use_of("errand", functions[i], 0);
        assert_contains(compile_use_of("chore", functions[i], 1), "undeclared");
    }
}
