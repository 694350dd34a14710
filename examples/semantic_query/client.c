/* Reads a response of nested sequences in place. */
#include "robonix/system/map/semantic_query.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"

#include <stdio.h>

static void print_object(const system_map_semantic_query_response *response,
                         const robonix_msg_Object *object)
{
    printf("%s is a %s\n", ridl_string(response, &object->id),
           ridl_string(response, &object->label));
    const robonix_msg_FrameMapping *places = ridl_items(response, &object->frame_mapping);
    for (size_t i = 0; i < object->frame_mapping.count; i++)
        printf("  at %.1f, %.1f, %.1f in %s\n", places[i].center.x, places[i].center.y,
               places[i].center.z, ridl_string(response, &places[i].frame_id));
}

int main(int argc, char **argv)
{
    const char *help = "Lists the objects that match FILTER, such as '{\"label\":\"cup\"}'.";
    const char *text = parse_arguments(argc, argv, "FILTER", help)[0];

    ridl_node *node;
    check(ridl_node_open("com.example.planner", NULL, &node));
    system_map_semantic_query_client *client;
    check(system_map_semantic_query_connect(node, "com.example.map", NULL, &client));

    std_msgs_String *filter;
    check(system_map_semantic_query_loan(client, strlen(text), &filter));
    ridl_set_string(filter, &filter->data, text);

    /* If the server fails the call, this gives RIDL_FAILED, and ridl_last_error has its reason. */
    const system_map_semantic_query_response *response;
    check(system_map_semantic_query_call(client, filter, RIDL_MS(5000), &response));
    printf("%u found\n", response->objects.count);
    const robonix_msg_Object *objects = ridl_items(response, &response->objects);
    for (size_t i = 0; i < response->objects.count; i++)
        print_object(response, &objects[i]);
    system_map_semantic_query_release(client, response);

    ridl_node_close(node);
    return EXIT_SUCCESS;
}
