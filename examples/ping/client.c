/* Makes one query, and blocks for its response. */
#include "robonix/system/debug/ping.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    const char *text = parse_arguments(argc, argv, "TEXT", "Pings the server with TEXT.")[0];

    ridl_node *node;
    check(ridl_node_open("com.example.pinger", NULL, &node));
    system_debug_ping_client *client;
    check(system_debug_ping_connect(node, "com.example.echo", NULL, &client));

    std_msgs_String *request;
    check(system_debug_ping_loan(client, strlen(text), &request));
    ridl_set_string(request, &request->data, text);

    /* The timeout also covers waiting for the server to start. */
    const std_msgs_String *response;
    check(system_debug_ping_call(client, request, RIDL_MS(5000), &response));
    printf("echo: %s\n", ridl_string(response, &response->data));
    system_debug_ping_release(client, response);

    ridl_node_close(node);
    return EXIT_SUCCESS;
}
