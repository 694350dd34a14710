#include "tests/ridlc/checks.h"

#include <string.h>

#define HEAD "namespace a\nimport std_msgs/msg/String\n"
#define STREAM(body) HEAD "stream x {\n" body "\nversion 1.0;\n}\n"

SCRATCH_SUITE(contract);

static schema_store *store_with(const char *text, bool lenient)
{
    schema_store *store = catalog_store(lenient);
    write_file("x.ridl", text);
    schema_add_file(store, "x.ridl");
    schema_build_all(store);
    return store;
}

static const ridl_contract *contract_from(const char *text)
{
    schema_store *store = store_with(text, false);
    cr_expect_str_empty(reports_of(store));
    const ridl_contract *contract = must_find_contract(store, "a/x");
    expect_contract_rebuilds(contract);
    return contract;
}

static const char *shape_of(const char *text)
{
    const ridl_contract *contract = contract_from(text);
    const char *shape = format("%d", (int)contract->kind);
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        shape = format("%s %s", shape, contract->types[role] ? contract->types[role]->name : "-");
    return shape;
}

Test(contract, each_kind_has_its_roles)
{
    cr_expect_str_eq(shape_of(STREAM("output a String;")), "0 - std_msgs/msg/String -");
    cr_expect_str_eq(shape_of(STREAM("input a std_msgs/msg/Bool;")), "1 std_msgs/msg/Bool - -");
    cr_expect_str_eq(shape_of(HEAD "query x { request a String; response a std_msgs/msg/Bool; "
                                   "version 1.0; }"),
                     "2 std_msgs/msg/String - std_msgs/msg/Bool");
    cr_expect_str_eq(shape_of(HEAD "command x { version 1.0; result result String; }"),
                     "3 - - std_msgs/msg/String");
}

Test(contract, a_service_means_the_part_for_the_role)
{
    cr_expect_str_eq(
        shape_of("namespace a import std_srvs/srv/SetBool command x { input a SetBool; "
                 "result b SetBool; version 1.0; }"),
        "3 std_srvs/srv/SetBool_Request - std_srvs/srv/SetBool_Response");
}

Test(contract, arrays_primitives_and_several_fields_get_a_struct)
{
    static const char *const bodies[] = {
        STREAM("output a String[];"),  STREAM("output b String [ ];"),
        STREAM("output a String[2];"), STREAM("output a string;"),
        STREAM("output a string<=3;"), STREAM("output a String; output b String;"),
    };
    const char *hashes = "";
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const ridl_type *type = contract_from(bodies[i])->types[RIDL_ROLE_OUTPUT];
        cr_expect_str_eq(type->name, "a/msg/X_Output");
        expect_no_text(hashes, type->hash);
        hashes = format("%s%s", hashes, type->hash);
    }
}

Test(contract, annotations_are_kept_at_both_levels)
{
    const ridl_contract *contract =
        contract_from(HEAD "stream x @skill @rate(min=1, max=-2.5) @none() {\n"
                           "output a String @desc(\"say \\\"//hi\\\"\\n\"); version 3.14; }");
    const char *rows = "";
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const ridl_annotation *row = &contract->annotations[i];
        rows =
            format("%s%s %d %s %s %s|", rows, row->field ? row->field : "-", (int)row->role,
                   row->key, row->parameter ? row->parameter : "-", row->value ? row->value : "-");
    }
    cr_expect_str_eq(rows, "- 3 skill - -|- 3 rate min 1|- 3 rate max -2.5|- 3 none - -|"
                           "a 1 desc - say \"//hi\"\n|");
    cr_expect(contract->major_version == 3 && contract->minor_version == 14);
}

Test(contract, a_file_as_people_save_it_reads_like_a_clean_one)
{
    expect_same_contract(
        contract_from(STREAM("output a String;")),
        contract_from("\xef\xbb\xbf// 深度图\r\nnamespace a;\r\n"
                      "import std_msgs/msg/String;// 导入\r\n/* 流\r\n */stream x\r\n"
                      "{\toutput\ta\u3000String ;\r\n\tversion 1.0;\r\n}"));
}

Test(contract, four_rules_are_errors_unless_lenient)
{
    static const char *const cases[][3] = {
        {HEAD "stream x { output a String; }", "3:8: %s: 'x' has no version", "a/x"},
        {STREAM("output a String // note"), "4:16: %s: missing ';'", "a/x"},
        {HEAD "stream y { output a String; version 1.0; }", "3:8: %s: 'y' is not named like",
         "a/y"},
        {STREAM("output a String;") "stream z { input a String[]; version 1.0; }",
         "7:8: %s: a file has only one interface", "a/z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *mark = strchr(cases[i][1], '%');
        const char *place = format("%.*s", (int)(mark - cases[i][1]), cases[i][1]);
        schema_store *strict = store_with(cases[i][0], false);
        expect_text(reports_of(strict), format("%serror%s", place, mark + 2));
        cr_expect(schema_diagnostics(strict)->tolerable && !schema_diagnostics(strict)->next);
        cr_expect_null(schema_find_contract(strict, cases[i][2]));

        schema_store *lenient = store_with(cases[i][0], true);
        expect_text(reports_of(lenient), format("%swarning%s", place, mark + 2));
        const ridl_contract *contract = must_find_contract(lenient, cases[i][2]);
        cr_expect(contract->major_version == 1 && contract->minor_version == 0);
        expect_contract_rebuilds(contract);
    }
}

Test(contract, each_fault_is_named_once_at_its_place)
{
    static const char *const cases[][2] = {
        {"", "1:1: error: expected a 'stream', a 'query' or a 'command' before the end"},
        {"stream x { output a bool; version 1.0; }",
         "1:1: error: a file begins with its namespace"},
        {"namespace a/Base stream x { output a bool; version 1.0; }",
         "1:13: error: 'Base' cannot be a part of a namespace"},
        {"namespace a/../b stream x { output a bool; version 1.0; }", "1:13: error: '..' cannot"},
        {"namespace a/ stream x { output a bool; version 1.0; }", "1:13: error: '' cannot"},
        {STREAM("output a String;") "namespace b", "7:1: error: a file has one namespace"},
        {STREAM("output a String;") "import std_msgs/msg/Bool", "7:1: error: imports go before"},
        {HEAD "event x\n@a\n{\npayload a String\n}", "3:1: error: 'event' is not in the language"},
        {HEAD "qeury x {}", "(did you mean 'query'?)"},
        {"# note\n" STREAM("output a String;"), "1:1: error: expected 'import', 'stream', 'query' "
                                                "or 'command', not '#' (a comment begins with"},
        {HEAD "stream MoveArm { output a String; version 1.0; }", "(did you mean 'move_arm'?)"},
        {HEAD "stream x\noutput a String; version 1.0; }",
         "4:1: error: expected '{', not 'output'"},
        {HEAD "stream x { output a String; version 1.0;",
         "3:41: error: expected '}' before the end"},
        {STREAM(""), "3:8: error: a stream has either 'output' or 'input'"},
        {STREAM("output a String; input b String;"), "3:8: error: a stream has either"},
        {HEAD "query x { request a String; version 1.0; }", "3:7: error: a query has both"},
        {HEAD "command x { output a String; version 1.0; }",
         "3:9: error: a command has 'input' or"},
        {STREAM("result a String;"), "4:1: error: a stream has no 'result'"},
        {STREAM("ouput a String;"), "(did you mean 'output'?)"},
        {STREAM("output Data String;"), "4:8: error: 'Data' cannot be a field's name"},
        {STREAM("output a String; output a String;"), "4:25: error: 'a' is declared twice"},
        {STREAM("output String;"), "4:8: error: a field is its name and then its type"},
        {STREAM("output std_msgs/msg/String a;"), "4:8: error: a field is its name and then"},
        {STREAM("output a Image;"), "4:10: error: 'Image' is not imported (add 'import sensor_"},
        {STREAM("output a Strnig;"), "(did you mean 'String'?)"},
        {STREAM("output a double;"), "(did you mean 'float64'?)"},
        {STREAM("output a std_msgs/Bool;"), "(did you mean 'std_msgs/msg/Bool'?)"},
        {STREAM("output a std_msgs/msg/Nope;"), "4:10: error: there is no type"},
        {STREAM("output a std_srvs/srv/Empty;"), "4:10: error: a service has no part for 'output'"},
        {STREAM("output a String[][];"), "4:10: error: 'String[][]' is not a type"},
        {STREAM("output a String；"),
         "4:16: error: expected ';', not '；' (this is the full-width"},
        {STREAM("output a String; version 2.0;"), "5:1: error: the version is given twice"},
        {HEAD "stream x { output a String; version 1; }", "3:37: error: a version is two numbers"},
        {STREAM("output a String @desc;"), "4:18: error: @desc needs a value"},
        {STREAM("output a String @desc(“x”);"), "(a string is in plain double quotes"},
        {STREAM("output a String @a(1 2);"), "4:22: error: expected ',' or ')', not '2'"},
        {STREAM("output a String;") "/* open", "7:1: error: this comment has no closing"},
        {"namespace a import std_msgs/msg/Nope stream x { output a Nope; version 1.0; }",
         "1:20: error: there is no type 'std_msgs/msg/Nope'"},
        {"namespace a import std_msgs/msg/Empty import std_srvs/srv/Empty\n"
         "stream x { input a Empty; version 1.0; }",
         "2:20: error: 'Empty' could be 'std_msgs/msg/Empty' or 'std_srvs/srv/Empty'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        schema_store *store = store_with(cases[i][0], true);
        expect_text(reports_of(store), cases[i][1]);
        cr_expect_eq(schema_count(store, SCHEMA_ERROR), 1, "%s\n%s", cases[i][0],
                     reports_of(store));
        cr_expect_null(schema_find_contract(store, "a/x"), "%s", cases[i][0]);
    }
}

Test(contract, one_run_reports_several_faults)
{
    const char *reports = reports_of(store_with(STREAM("ouput a String;\noutput B String;\n"
                                                       "output c Nope;"),
                                                false));
    expect_text(reports, "4:1: error");
    expect_text(reports, "5:8: error");
    expect_text(reports, "6:10: error");
}

Test(contract, a_slip_in_a_known_annotation_is_a_warning)
{
    schema_store *store =
        store_with(HEAD "command x @interruptable @description(\"a\") { input a String; "
                        "version 1.0; }",
                   false);
    cr_expect_str_eq(reports_of(store), "3:12: warning: @interruptable is kept, but has no effect "
                                        "(did you mean 'interruptible'?)\n");
    cr_expect_eq(must_find_contract(store, "a/x")->annotation_count, 2);
}
