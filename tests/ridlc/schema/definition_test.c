#include "tests/ridlc/checks.h"

#include "ridlc/schema/definition.h"

#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(definition);

static bool add(schema_store *store, const char *name, const char *text)
{
    return schema_add_definition(store, name, text, strlen(text));
}

Test(definition, each_used_type_follows_once_under_its_heading)
{
    write_file("p/msg/A.msg", "# top\nB one\nq/C two\nB[] three");
    write_file("p/msg/B.msg", "q/C c\r\n");
    write_file("q/msg/C.msg", "");
    schema_store *store = new_store(false);
    cr_assert(schema_add_path(store, "."));
    char *definition = schema_definition(must_find_type(store, "p/msg/A"));
    cr_expect_str_eq(definition, "# top\nB one\nq/C two\nB[] three\n" RULE
                                 "MSG: p/msg/B\nq/C c\n" RULE "MSG: q/msg/C\n");
    free(definition);
}

Test(definition, both_forms_of_heading_are_read)
{
    schema_store *full = new_store(false), *brief = new_store(false);
    cr_assert(
        add(full, "p/msg/A", "q/B b\n" RULE "MSG: q/msg/B\nC c\n" RULE "MSG: q/msg/C\nint8 x\n"));
    cr_assert(add(brief, "p/A", "q/B b\n" RULE "MSG: q/C\nint8 x\n" RULE "MSG: q/B\nC c"));
    expect_same_type(must_find_type(full, "p/A"), must_find_type(brief, "p/msg/A"));
}

Test(definition, a_service_is_read_as_its_parts)
{
    schema_store *store = new_store(false);
    cr_assert(add(store, "p/srv/S", "B ask\n---\nB[2] answer\n" RULE "MSG: p/B\nfloat32 x\n"));
    cr_expect_eq(must_find_type(store, "p/srv/S_Request")->size, 4);
    cr_expect_eq(must_find_type(store, "p/srv/S_Response")->size, 8);
    cr_expect_null(schema_find_type(store, "p/srv/S"));
    expect_text(reports_of(store), "name one part, such as 'p/srv/S_Request'");
}

Test(definition, faults_are_placed_in_the_whole_text)
{
    static const char *const cases[][3] = {
        {"p/A", "B b\n" RULE "XML: p/msg/B\n", "3:1: error: expected 'MSG: "},
        {"p/A", "B b\n" RULE, "error: expected 'MSG: "},
        {"p/A", "B b\n" RULE "MSG: p/B\nint8 x 999\n", "4:8: error: '999'"},
        {"p/A", "int8 a\nB b\n", "2:1: error: there is no type 'p/msg/B'"},
        {"p/A", "B b\n" RULE "MSG: p/B\nint8 x\n" RULE "MSG: p/B\nint8 y\n", "defined otherwise"},
        {"p/A", "p/srv/S_Request_Request b\n" RULE "MSG: p/srv/S_Request\n", "there is no type"},
        {"p/srv/S", "int8 a\n", "a .srv file has 2 parts"},
        {"p/action/S", "---\n---\n---\n", "3:1: error: a .action file has 3 parts"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        schema_store *store = new_store(false);
        cr_expect_not(add(store, cases[i][0], cases[i][1]) && schema_find_unit(store, cases[i][0]));
        expect_text(reports_of(store), cases[i][2]);
    }
}

Test(definition, the_catalog_and_the_samples_rebuild_from_their_texts)
{
    schema_store *store = new_store(false);
    cr_assert(schema_add_file(store, CATALOG) && schema_add_file(store, SAMPLES));
    cr_expect_gt(expect_all_rebuild(store), 100);
    cr_expect_str_empty(reports_of(store));
}

Test(definition, a_long_text_is_cut_between_characters)
{
    const char *text = format("int8 a # %s\n%s", repeated("深", 5000), repeated("# more\n", 2000));
    schema_store *store = new_store(false);
    cr_assert(add(store, "p/A", text));
    const ridl_type *type = must_find_type(store, "p/A");
    cr_expect(strcmp(joined(type->text), text) == 0);
    for (const char *const *piece = type->text; *piece; piece++)
        cr_expect(strlen(*piece) <= 4095 && (**piece & 0xc0) != 0x80);
}
