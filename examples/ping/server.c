/* Answers a query with blocking calls: take a request, loan a response, reply. */
#include "robonix/system/debug/ping.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <stdio.h>

static void answer(system_debug_ping_server *server, ridl_call call, const std_msgs_String *request)
{
    std_msgs_String *response;
    check(system_debug_ping_loan_response(server, call, request->data.count, &response));
    ridl_set_string(response, &response->data, ridl_string(request, &request->data));
    printf("answering %s\n", ridl_state(server, call).client);
    /* This ends the call, and with it the request. */
    check(system_debug_ping_reply(server, call, response));
}

int main(int argc, char **argv)
{
    parse_arguments(argc, argv, NULL, "Answers each ping with its own text, until Ctrl-C.");

    ridl_node *node;
    check(ridl_node_open("com.example.echo", NULL, &node));
    system_debug_ping_server *server;
    check(system_debug_ping_provide(node, NULL, &server));
    catch_ctrl_c(NULL);
    printf("providing %s\n", ridl_channel(server));

    while (!interrupted) {
        ridl_call call;
        const std_msgs_String *request;
        ridl_status status = system_debug_ping_take(server, RIDL_MS(100), &call, &request);
        if (status == RIDL_TIMEOUT)
            continue;
        check(status);
        answer(server, call, request);
    }

    ridl_node_close(node);
    return EXIT_SUCCESS;
}
