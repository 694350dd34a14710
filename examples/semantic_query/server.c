/* Answers a query from the loop. The response is an Object[], and each Object has strings and a
 * sequence of its own, all built in the one loan. */
#include "robonix/system/map/semantic_query.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <stdio.h>

static const struct thing {
    const char *id, *label;
    robonix_msg_Point3D center;
} things[] = {
    {"cup-1", "cup", {1.0, 2.0, 0.8}},
    {"table-1", "table", {1.2, 2.0, 0.4}},
    {"cup-2", "cup", {4.5, 0.5, 0.9}},
};

enum {
    THING_COUNT = sizeof things / sizeof *things,
    ROOM_FOR_STRINGS = 64, /* of one Object */
    ROOM = RIDL_ROOM(robonix_msg_Object, THING_COUNT) +
           THING_COUNT * (RIDL_ROOM(robonix_msg_FrameMapping, 1) + ROOM_FOR_STRINGS)
};

/* Strings and sequences are always set through the whole message, however deep they lie. */
static void describe(system_map_semantic_query_response *response, robonix_msg_Object *object,
                     const struct thing *thing)
{
    ridl_set_string(response, &object->id, thing->id);
    ridl_set_string(response, &object->label, thing->label);
    robonix_msg_FrameMapping *place = ridl_alloc(response, &object->frame_mapping, 1);
    check(place ? RIDL_OK : RIDL_NO_ROOM);
    ridl_set_string(response, &place->frame_id, "map");
    place->center = thing->center;
}

static void on_request(ridl_call call, const std_msgs_String *filter, void *user)
{
    system_map_semantic_query_server *server = user;
    char label[32];
    int end = 0;
    const char *text = ridl_string(filter, &filter->data);
    if (sscanf(text, " { \"label\" : \"%31[^\"]\" } %n", label, &end) != 1 || text[end] != '\0') {
        check(system_map_semantic_query_fail(server, call,
                                             "this map knows one filter: {\"label\":\"NAME\"}"));
        return;
    }

    system_map_semantic_query_response *response;
    check(system_map_semantic_query_loan_response(server, call, ROOM, &response));
    /* The count is known only at the end, so allocate the most and then truncate. */
    robonix_msg_Object *objects = ridl_alloc(response, &response->objects, THING_COUNT);
    check(objects ? RIDL_OK : RIDL_NO_ROOM);
    size_t count = 0;
    for (size_t i = 0; i < THING_COUNT; i++)
        if (strcmp(things[i].label, label) == 0)
            describe(response, &objects[count++], &things[i]);
    ridl_truncate(response, &response->objects, count);
    check(system_map_semantic_query_reply(server, call, response));
}

int main(int argc, char **argv)
{
    parse_arguments(argc, argv, NULL, "Serves a map of two cups and a table, until Ctrl-C.");

    ridl_node *node;
    check(ridl_node_open("com.example.map", NULL, &node));
    system_map_semantic_query_server *server;
    check(system_map_semantic_query_provide(node, NULL, &server));
    check(system_map_semantic_query_on_request(server, on_request, server));
    catch_ctrl_c(node);
    printf("providing %s\n", ridl_channel(server));

    check(ridl_spin(node));
    catch_ctrl_c(NULL);
    ridl_node_close(node);
    return EXIT_SUCCESS;
}
