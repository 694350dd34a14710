/* ridl's queries and commands, through the code generated for bench/contracts. */
#include "bench/subjects/ridl_common.h"

#include "bench/locate.h"
#include "bench/move.h"

static void call_query(struct writer *client, uint64_t number)
{
    geometry_msgs_PoseStamped *request;
    const geometry_msgs_PoseStamped *response;
    require(bench_locate_loan(client->port, 0, &request));
    write_pose(request, number);
    require(bench_locate_call(client->port, request, CALL_TIMEOUT, &response));
    answer_check(check_pose(response), number, ANSWER_RESULT);
    require(bench_locate_release(client->port, response));
}

static uint64_t serve_query(struct reader *server)
{
    ridl_call call;
    const geometry_msgs_PoseStamped *request;
    geometry_msgs_PoseStamped *response;
    require(bench_locate_take(server->port, RIDL_FOREVER, &call, &request));
    uint64_t number = check_pose(request);
    require(bench_locate_loan_response(server->port, call, 0, &response));
    write_pose(response, answer_number(number, ANSWER_RESULT));
    require(bench_locate_reply(server->port, call, response));
    return number;
}

static void await_stage(bench_move_client *client, ridl_call call, ridl_stage stage,
                        ridl_update *update)
{
    require(bench_move_next(client, call, CALL_TIMEOUT, update));
    require_success(update);
    if (update->stage != stage)
        subject_fail("a goal's update is missing or out of order");
}

static void call_command(struct writer *client, uint64_t number)
{
    ridl_call call;
    ridl_update update;
    geometry_msgs_PoseStamped *goal;
    require(bench_move_loan(client->port, 0, &goal));
    write_pose(goal, number);
    require(bench_move_send(client->port, goal, CALL_TIMEOUT, CALL_TIMEOUT, &call));
    await_stage(client->port, call, RIDL_ACCEPTED, &update);

    await_stage(client->port, call, RIDL_PROGRESS, &update);
    answer_check(check_pose(bench_move_progress_of(&update)), number, ANSWER_PROGRESS);
    require(bench_move_release(client->port, update.message));

    await_stage(client->port, call, RIDL_DONE, &update);
    answer_check(check_pose(bench_move_result_of(&update)), number, ANSWER_RESULT);
    require(bench_move_release(client->port, update.message));
}

static uint64_t serve_command(struct reader *server)
{
    ridl_call call;
    const geometry_msgs_PoseStamped *goal;
    geometry_msgs_PoseStamped *progress, *result;
    require(bench_move_take(server->port, RIDL_FOREVER, &call, &goal));
    uint64_t number = check_pose(goal);
    require(bench_move_accept(server->port, call));

    require(bench_move_loan_progress(server->port, call, 0, &progress));
    write_pose(progress, answer_number(number, ANSWER_PROGRESS));
    require(bench_move_progress(server->port, call, progress));

    require(bench_move_loan_result(server->port, call, 0, &result));
    write_pose(result, answer_number(number, ANSWER_RESULT));
    require(bench_move_finish(server->port, call, RIDL_OK, result));
    return number;
}

void open_ridl_server(struct reader *server)
{
    const struct stream *stream = server->stream;
    ridl_node *node = open_node(stream, "");
    const ridl_server_options options = {.transport = own_transport, .wait = wait_of(stream)};
    if (stream->contract) {
        open_dynamic_server(server, node, &options);
    } else if (stream->kind == MESSAGE_QUERY) {
        bench_locate_server *port;
        require_available(bench_locate_provide(node, &options, &port));
        server->port = port;
        server->receive = serve_query;
    } else {
        bench_move_server *port;
        require_available(bench_move_provide(node, &options, &port));
        server->port = port;
        server->receive = serve_command;
    }
}

void open_ridl_client(struct writer *client)
{
    const struct stream *stream = client->stream;
    ridl_node *node = open_node(stream, ".client");
    const ridl_client_options options = {.transport = own_transport, .wait = wait_of(stream)};
    if (stream->contract) {
        open_dynamic_client(client, node, &options);
    } else if (stream->kind == MESSAGE_QUERY) {
        bench_locate_client *port;
        require_available(bench_locate_connect(node, stream->name, &options, &port));
        *client = (struct writer){.send = call_query, .port = port, .stream = stream};
    } else {
        bench_move_client *port;
        require_available(bench_move_connect(node, stream->name, &options, &port));
        *client = (struct writer){.send = call_command, .port = port, .stream = stream};
    }
    require_linked(client->port);
}
