#include "robonix/system/map/semantic_query.h"
#include "tests/runtime/discovery/untyped.h"
#include "tests/runtime/fixture.h"

RUNTIME_SUITE(untyped);

static const char *const ids[] = {"first", "second", "third"};

static void answer_one(system_map_semantic_query_server *server)
{
    ridl_call call;
    const std_msgs_String *filter;
    system_map_semantic_query_response *response;
    assert_ok(system_map_semantic_query_take(server, PATIENCE, &call, &filter));
    assert_same_text(ridl_string(filter, &filter->data), "cup");
    assert_ok(system_map_semantic_query_loan_response(server, call, 4 * KIB, &response));
    robonix_msg_Object *objects = ridl_alloc(response, &response->objects, COUNT(ids));
    for (size_t i = 0; i < COUNT(ids); i++)
        assert_ok(ridl_set_string(response, &objects[i].id, ids[i]));
    assert_ok(system_map_semantic_query_reply(server, call, response));
}

TransportTest(untyped, descriptors_alone_call_generated_code_and_serve_it)
{
    ridl_node *node = open_node("typed");
    system_map_semantic_query_server *server;
    assert_ok(system_map_semantic_query_provide(node, NULL, &server));
    struct child untyped = child_start(run_untyped, NULL);
    answer_one(server);

    system_map_semantic_query_client *client;
    std_msgs_String *filter;
    const system_map_semantic_query_response *response;
    assert_ok(system_map_semantic_query_connect(node, "untyped", NULL, &client));
    assert_ok(system_map_semantic_query_loan(client, 0, &filter));
    assert_ok(ridl_set_string(filter, &filter->data, "mug"));
    assert_ok(system_map_semantic_query_call(client, filter, PATIENCE, &response));
    assert_equal(response->objects.count, COUNT(ids));
    const robonix_msg_Object *objects = ridl_items(response, &response->objects);
    for (size_t i = 0; i < COUNT(ids); i++) {
        assert_same_text(ridl_string(response, &objects[i].id), ids[i]);
        assert_same_text(ridl_string(response, &objects[i].label), "mug");
    }
    assert_equal(child_wait(untyped), 0);
}
