/* Types and contracts to text and back, through the public calls. */
#include "geometry_msgs/msg/PoseStamped.h"
#include "tests/runtime/cdr/workbench.h"

#define SUM "int64 a\nint64 b\n---\nint64 sum\n"

CDR_SUITE(definitions);

static void assert_parses_to(const char *name, const char *text, const char *hash)
{
    const ridl_type *type;
    assert_ok(ridl_type_parse(name, text, strlen(text), &type));
    cr_assert_str_eq(type->hash, hash, "%s", text);
    char *again = ridl_type_bag_definition(type);
    ridl_type_free(type);
    assert_ok(ridl_type_parse(name, again, strlen(again), &type));
    cr_assert_str_eq(type->hash, hash, "%s", again);
    ridl_type_free(type);
    free(again);
}

Test(definitions, a_bag_has_the_short_headings)
{
    const ridl_type *pose = &geometry_msgs_PoseStamped_type;
    char *text = ridl_type_bag_definition(pose);
    assert_contains(text, RULE "MSG: std_msgs/Header\n");
    assert_true(!strstr(text, "/msg/"));
    assert_parses_to("geometry_msgs/PoseStamped", text, pose->hash);
    free(text);
}

Test(definitions, the_event_of_a_service_has_the_hash_that_ros_records)
{
    static const char *const texts[] = {SUM, RULE "SRV: example_interfaces/srv/AddTwoInts\n" SUM};
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_parses_to("example_interfaces/srv/AddTwoInts_Event", texts[i],
                         "RIHS01_32c1d140259c71e5c355115942bcb31df98b4330e4d906b1b75ccb1c9b3ce6c8");
}

Test(definitions, the_messages_of_an_action_follow_from_it)
{
    static const char *const cases[][2] = {
        {"tf2_msgs/action/LookupTransform_Feedback", NULL},
        {"tf2_msgs/action/LookupTransform_FeedbackMessage", "goal_id.uuid"},
        {"tf2_msgs/action/LookupTransform_SendGoal_Request", "goal.target_frame"},
        {"tf2_msgs/action/LookupTransform_GetResult_Response", "result.transform.child_frame_id"},
        {"tf2_msgs/action/LookupTransform_SendGoal_Event", "info.sequence_number"},
        {"tf2_msgs/action/LookupTransform_GetResult_Event", "response"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const ridl_type *type;
        assert_ok(ridl_type_load(cases[i][0], &type));
        cr_assert_str_eq(type->name, cases[i][0]);
        assert_true(cases[i][1] ? ridl_find_field(type, cases[i][1], NULL) != NULL
                                : type->field_count == 0);
        ridl_type_free(type);
    }
}

Test(definitions, a_definition_is_never_completed_from_files)
{
    const ridl_type *type;
    assert_status(ridl_type_parse("p/T", "std_msgs/Header h", 17, &type), RIDL_INVALID,
                  "p/T:1:1: there is no package 'std_msgs'");
    assert_true(!type);
    assert_status(ridl_type_load("std_msgs/Heder", &type), RIDL_INVALID, "'std_msgs/msg/Header'?");
}

Test(definitions, a_contract_comes_back_from_its_texts)
{
    const ridl_contract *query = load_contract(NULL, "robonix/system/map/semantic_query", NULL);
    ridl_definition definitions[RIDL_ROLE_COUNT] = {0};
    char *texts[RIDL_ROLE_COUNT] = {0}, *text = ridl_contract_text(query);
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        if (query->types[role] && (texts[role] = ridl_type_bag_definition(query->types[role])))
            definitions[role] =
                (ridl_definition){query->types[role]->name, texts[role], strlen(texts[role])};
    const ridl_contract *again;
    assert_status(ridl_contract_parse(query->id, text, NULL, 0, &again), RIDL_INVALID,
                  "there is no");
    assert_ok(ridl_contract_parse(query->id, text, definitions, RIDL_ROLE_COUNT, &again));
    assert_equal(again->annotation_count, query->annotation_count);
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        if (texts[role])
            cr_assert_str_eq(again->types[role]->hash, query->types[role]->hash);
        free(texts[role]);
    }
    ridl_contract_free(again);
    free(text);
}

Test(definitions, a_made_contract_has_the_kind_and_roles_asked_for)
{
    const ridl_type *pose = &geometry_msgs_PoseStamped_type;
    const ridl_type *input[] = {pose, NULL, NULL}, *both[] = {pose, NULL, pose};
    const ridl_contract *made;
    for (ridl_kind kind = RIDL_INPUT_STREAM; kind <= RIDL_COMMAND; kind++) {
        assert_ok(ridl_contract_make("ros/a/b", kind, kind == RIDL_QUERY ? both : input, &made));
        assert_equal(made->kind, kind);
        cr_assert_str_eq(made->types[RIDL_ROLE_INPUT]->hash, pose->hash);
        ridl_contract_free(made);
    }
    assert_status(ridl_contract_make("ros/a", RIDL_OUTPUT_STREAM, input, &made), RIDL_INVALID,
                  "a role that the kind of ros/a lacks");
    assert_status(ridl_contract_make("ros/a", RIDL_QUERY, input, &made), RIDL_INVALID, "both");
    assert_status(ridl_contract_make("a", RIDL_COMMAND, input, &made), RIDL_INVALID, "namespace");
    assert_status(ridl_contract_make("ros/A", RIDL_COMMAND, input, &made), RIDL_INVALID, "'a'?");
}
