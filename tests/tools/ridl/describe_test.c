#include "tests/tools/tool.h"

#include <jansson.h>

TOOL_SUITE(describe);

Test(describe, a_live_contract_is_described_with_no_files)
{
    write_contract("eye", "namespace trial\nstream eye @desc(\"Sees.\") @rate(max=9) {\n"
                          "output frame sensor_msgs/msg/Image; version 2.1; }");
    open_end(open_node("head"), load_contract(NULL, "trial/eye", NULL), NULL);
    const char *text = assert_shell(0, "rm eye.ridl; ridl describe eye");
    assert_contains(text, "@rate(max=9)");
    assert_contains(text, "\n# output: sensor_msgs/msg/Image\n# RIHS01_");
    assert_contains(text, "MSG: builtin_interfaces/msg/Time\n");
    text = assert_shell(0, "ridl describe eye --json");
    assert_contains(text, "\"kind\":\"output stream\",\"version\":\"2.1\"");
    assert_contains(text, "{\"key\":\"rate\",\"parameter\":\"max\",\"value\":\"9\"}");
}

static void assert_json(const json_t *actual, const char *expected)
{
    char *text = json_dumps(actual, JSON_COMPACT | JSON_ENCODE_ANY);
    assert_same_text(text, expected);
    free(text);
}

Test(describe, json_is_a_tool_definition_with_the_desc_texts)
{
    write_contract("pick", "namespace trial/arm\nquery pick @desc(\"Picks \\\"it\\\".\") {\n"
                           "request names string<=8[<=2] @desc(\"What\"); request force uint8;\n"
                           "request mask uint8[]; response q geometry_msgs/msg/Quaternion "
                           "@desc(\"How\"); version 1.0; }");
    json_t *json = json_loads(assert_shell(0, "ridl describe pick --json"), 0, NULL), *schema;
    assert_json(json_object_get(json, "name"), "\"trial_arm_pick\"");
    assert_json(json_object_get(json, "description"), "\"Picks \\\"it\\\".\"");
    assert_json(json_object_get(json_object_get(json, "input_schema"), "properties"),
                "{\"names\":{\"type\":\"array\",\"items\":{\"type\":\"string\",\"maxLength\":8},"
                "\"maxItems\":2,\"description\":\"What\"},"
                "\"force\":{\"type\":\"integer\",\"minimum\":0,\"maximum\":255},"
                "\"mask\":{\"type\":\"string\",\"contentEncoding\":\"base64\"}}");
    assert_equal(json_unpack(json, "{s{s{so}}}", "roles", "response", "schema", &schema), 0);
    assert_json(json_object_get(schema, "description"), "\"How\"");
    assert_json(json_object_get(json_object_get(schema, "properties"), "w"),
                "{\"type\":\"number\",\"default\":1.0}");
    json_decref(json);
}
