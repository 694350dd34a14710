#include "tests/runtime/discovery/untyped.h"

#include "tests/runtime/contracts/dynamic.h"

void run_untyped(void *unused)
{
    (void)unused;
    ridl_node *node = open_node("untyped");
    const ridl_contract *query = load_contract(node, "robonix/system/map/semantic_query", "typed");
    const ridl_type *filter = query->types[RIDL_ROLE_INPUT];
    const ridl_type *list = query->types[RIDL_ROLE_RESULT];

    ridl_client *client = open_end(node, query, "typed");
    void *question, *answer;
    const void *told, *asked;
    assert_ok(ridl_loan_request(client, 0, &question));
    assert_ok(ridl_set_string(question, field_of(question, filter, "data"), "cup"));
    assert_ok(ridl_call_and_wait(client, question, PATIENCE, &told));

    ridl_server *server = open_end(node, query, NULL);
    ridl_call call;
    assert_ok(ridl_take_request(server, PATIENCE, &call, &asked));
    assert_ok(ridl_loan_result(server, call, 4 * KIB, &answer));
    assert_ok(ridl_copy_part(answer, answer, told, told, list->size));
    const ridl_field *objects = ridl_find_field(list, "objects", NULL);
    const ridl_str *handle = field_of(answer, list, "objects");
    char *object = ridl_untyped_items(answer, handle);
    for (uint32_t i = 0; i < handle->count; i++, object += objects->item_size)
        assert_ok(ridl_set_string(answer, field_of(object, objects->type, "label"),
                                  ridl_string(asked, field_of(asked, filter, "data"))));
    assert_ok(ridl_finish(server, call, RIDL_OK, answer));
    close_node(node);
}
