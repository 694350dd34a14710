/* The examples of queries and commands. */
#include "robonix/prm/base/navigate.h"

#include "tests/examples/program.h"
#include "tests/support/checks.h"
#include "tests/support/domain.h"

#include <signal.h>
#include <unistd.h>

TestSuite(calls, .init = programs_open, .fini = test_domain_close, .timeout = 60);

static struct program server, client;

static void start_server(const char *name)
{
    program_start(&server, name);
    program_await_ready(&server);
}

static void stop_server(const char *words)
{
    program_interrupt(&server, 0, words);
    test_domain_await_no_broker();
    cr_assert(rmdir(test_domain_folder()) == 0, "files were left behind");
}

static void expect_output(struct program *program, int status, const char *output)
{
    program_finish(program, status, "");
    cr_expect_str_eq(program->output, output);
}

Test(calls, ping_echoes_short_and_long_text)
{
    start_server("example-ping-server");
    program_start(&client, "example-ping-client", "hello");
    expect_output(&client, 0, "echo: hello\n");

    char text[5000] = {0};
    memset(text, 'x', sizeof text - 1);
    program_start(&client, "example-ping-client", text);
    program_finish(&client, 0, text);
    stop_server("answering com.example.pinger\nanswering com.example.pinger\n");
}

Test(calls, ping_waits_for_a_server_that_starts_later)
{
    program_start(&client, "example-ping-client", "early");
    while (test_domain_broker() == 0)
        usleep(1000);
    start_server("example-ping-server");
    expect_output(&client, 0, "echo: early\n");
    stop_server("answering");
}

Test(calls, semantic_query_gives_the_matching_objects_or_an_error)
{
    const char *name = "example-semantic-query-client";
    start_server("example-semantic-query-server");
    program_start(&client, name, "{\"label\":\"cup\"}");
    expect_output(&client, 0,
                  "2 found\n"
                  "cup-1 is a cup\n  at 1.0, 2.0, 0.8 in map\n"
                  "cup-2 is a cup\n  at 4.5, 0.5, 0.9 in map\n");
    program_start(&client, name, " { \"label\": \"unicorn\" }");
    expect_output(&client, 0, "0 found\n");

    static const char *const unknown[] = {"", "cup", "{\"label\":\"cup\"",
                                          "{\"label\":\"cup\",\"id\":\"cup-1\"}"};
    for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++) {
        program_start(&client, name, unknown[i]);
        program_finish(&client, 1, "this map knows one filter");
    }
    stop_server("providing");
}

static void start_a_long_drive(void)
{
    start_server("example-navigate-server");
    program_start(&client, "example-navigate-client", "1000", "0");
    program_await(&client, "accepted");
}

Test(calls, navigate_arrives)
{
    start_server("example-navigate-server");
    program_start(&client, "example-navigate-client", "--", "0.1", "-0.2");
    expect_output(&client, 0, "accepted; Ctrl-C cancels\narrived\n");
    stop_server("driving to 0.10, -0.20\narrived at 0.10, -0.20\n");
}

Test(calls, navigate_is_busy_until_ctrl_c_cancels_its_goal)
{
    start_a_long_drive();
    struct program other;
    program_start(&other, "example-navigate-client", "0", "0");
    program_finish(&other, 1, "RIDL_REJECTED: the base is busy");
    program_interrupt(&client, 1, "\ncancelled\n");
    program_start(&other, "example-navigate-client", "0", "0");
    program_finish(&other, 0, "arrived");
    stop_server("cancelled at");
}

Test(calls, navigate_stops_when_its_client_dies)
{
    start_a_long_drive();
    kill(client.child.pid, SIGKILL);
    program_finish(&client, 128 + SIGKILL, "accepted");
    program_await(&server, "cancelled at");
    stop_server("driving to 1000.00, 0.00");
}

Test(calls, navigate_tells_its_client_when_it_shuts_down)
{
    start_a_long_drive();
    program_interrupt(&server, 0, "driving");
    program_finish(&client, 1, "RIDL_FAILED: the navigator is shutting down");
}

Test(calls, navigate_rejects_a_goal_in_another_frame)
{
    start_server("example-navigate-server");
    ridl_node *node;
    prm_base_navigate_client *own;
    geometry_msgs_PoseStamped *goal;
    assert_ok(ridl_node_open("com.example.test", NULL, &node));
    assert_ok(prm_base_navigate_connect(node, "com.example.navigator", NULL, &own));
    assert_ok(prm_base_navigate_loan(own, 0, &goal));
    cr_assert(goal);
    ridl_set_string(goal, &goal->header.frame_id, "odom");
    cr_expect_eq(prm_base_navigate_call(own, goal, RIDL_FOREVER), RIDL_REJECTED);
    cr_expect(strstr(ridl_last_error(), "in the frame 'map'"), "%s", ridl_last_error());
    ridl_node_close(node);
    stop_server("providing");
}

Test(calls, motion_cmd_reports_each_step_and_refuses_too_much_speed)
{
    start_server("example-motion-cmd-server");
    program_start(&client, "example-motion-cmd-client", "3");
    program_finish(&client, 1, "RIDL_REJECTED: that is beyond the top speed");
    program_start(&client, "example-motion-cmd-client", "0.5");
    expect_output(&client, 0,
                  "accepted\nx 0.05 m\nx 0.10 m\nx 0.15 m\nx 0.20 m\nx 0.25 m\nresult: at rest\n");
    stop_server("at rest at x 0.25 m");
}

Test(calls, motion_cmd_outlives_a_client_that_dies)
{
    start_server("example-motion-cmd-server");
    program_start(&client, "example-motion-cmd-client", "0");
    program_await(&client, "accepted");
    kill(client.child.pid, SIGKILL);
    child_wait(client.child);
    close(client.pipe);
    program_start(&client, "example-motion-cmd-client", "0.2");
    program_finish(&client, 0, "x 0.10 m\nresult: at rest");
    stop_server("at rest at x 0.10 m");
}
