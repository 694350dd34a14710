#include "tests/ridlc/checks.h"

#include <unistd.h>

#define CONTRACT(space, name, type)                                                                \
    "namespace " space " stream " name " { output a " type "; version 1.0; }"

SCRATCH_SUITE(search);

static const char *first_field(schema_store *store, const char *type)
{
    return must_find_type(store, type)->fields[0].name;
}

static schema_store *given(const char *path)
{
    schema_store *store = catalog_store(false);
    cr_assert(schema_add_file(store, path) && schema_build_all(store), "%s", reports_of(store));
    return store;
}

static const char *built_names(schema_store *store)
{
    cr_assert(schema_build_all(store), "%s", reports_of(store));
    const char *names = "";
    for (const schema_unit *unit = schema_units(store); unit; unit = unit->next)
        names = format("%s%s ", names, unit->name);
    return names;
}

Test(search, given_files_win_over_the_path_and_the_path_over_the_catalog)
{
    write_file("one/std_msgs/msg/Header.msg", "int8 one");
    write_file("two/deep/down/std_msgs/msg/Header.msg", "int8 two");
    write_file("two/std_msgs/msg/Bool.msg", "int8 two");
    write_file("own/std_msgs/msg/Bool.msg", "int8 own");
    schema_store *store = catalog_store(false);
    cr_assert(schema_add_path_list(store, ":missing:two/:one"));
    cr_assert(schema_add_file(store, "own"));
    cr_expect_str_eq(first_field(store, "std_msgs/Bool"), "own");
    cr_expect_str_eq(first_field(store, "std_msgs/String"), "data");
    cr_expect_str_eq(must_find_type(store, "sensor_msgs/Image")->fields[0].type->fields[0].name,
                     "two");
    cr_expect_not(schema_add_path(store, "missing"));
}

Test(search, a_contract_is_found_by_its_id_wherever_its_file_is)
{
    write_file("mine/depth.ridl", CONTRACT("robonix/prm/camera", "depth", "std_msgs/msg/Bool"));
    write_file("mine/broken.ridl", "this is not asked for");
    schema_store *store = catalog_store(false);
    cr_assert(schema_add_path(store, "mine"));
    cr_expect_str_eq(
        must_find_contract(store, "robonix/prm/camera/depth")->types[RIDL_ROLE_OUTPUT]->name,
        "std_msgs/msg/Bool");
    must_find_contract(store, "robonix/prm/camera/rgb");
    cr_expect_str_empty(reports_of(store));
    cr_expect_null(schema_find_contract(store, "camera/rgb"));
    expect_text(reports_of(store), "did you mean 'robonix/prm/camera/rgb'?");
}

Test(search, a_broken_override_is_an_error_and_not_passed_over)
{
    write_file("mine/depth.ridl", "namespace robonix/prm/camera stream depth { oops }");
    schema_store *store = catalog_store(true);
    cr_assert(schema_add_path(store, "mine"));
    cr_expect_null(schema_find_contract(store, "robonix/prm/camera/depth"));
    expect_text(reports_of(store), "a stream has no 'oops'");
}

Test(search, types_beside_the_given_files_are_found)
{
    write_file("src/x.ridl", CONTRACT("a", "x", "p/msg/A"));
    write_file("src/p/msg/A.msg", "B b\nq/C c");
    write_file("src/p/msg/B.msg", "");
    write_file("src/p/ridl/y.ridl", CONTRACT("a", "y", "p/msg/A"));
    write_file("src/p/package.xml", "<package><name>p</name></package>");
    write_file("src/q/msg/C.msg", "");
    static const char *const paths[] = {"src",        "src/x.ridl",      "src/p",
                                        "src/p/msg/", "src/p/msg/A.msg", "src/p/ridl/y.ridl"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        expect_text(built_names(given(paths[i])), "q/msg/C p/msg/A");
    cr_assert_eq(chdir("src/p/msg"), 0);
    cr_expect_str_eq(built_names(given("A.msg")), "p/msg/B q/msg/C p/msg/A ");
    expect_text(built_names(given("..")), "p/msg/A");
}

Test(search, the_manifest_names_the_package)
{
    write_file("ws/my-repo/package.xml", "<?xml version=\"1.0\"?>\n<!-- <name>old</name> -->\n"
                                         "<package>\n  <name> my_msgs </name>\n</package>\n");
    write_file("ws/my-repo/msg/A.msg", "my_msgs/B b");
    write_file("ws/my-repo/msg/more/B.msg", "");
    cr_expect_str_eq(built_names(given("ws/my-repo/msg/A.msg")), "my_msgs/msg/B my_msgs/msg/A ");
    schema_store *store = new_store(false);
    cr_assert(schema_add_path(store, "ws"));
    must_find_type(store, "my_msgs/A");
}

Test(search, copies_and_loops_in_a_tree_are_passed_over)
{
    write_file("ws/p/srv/S.srv", "---");
    write_file("ws/p/srv/S_Request.msg", "");
    write_file("ws/p/srv/._S.srv", "?");
    write_file("ws/.git/x.ridl", "?");
    write_file("ws/build/CMakeCache.txt", "");
    write_file("ws/build/x.ridl", "?");
    write_file("ws/install/COLCON_IGNORE", "");
    write_file("ws/install/p/srv/S.srv", "?");
    cr_assert_eq(symlink("..", "ws/p/loop"), 0);
    cr_expect_str_eq(built_names(given("ws")), "p/srv/S ");
}

Test(search, two_different_files_of_one_name_are_an_error)
{
    write_file("ws/a/p/msg/A.msg", "int8 one");
    write_file("ws/b/p/msg/A.msg", "int8 two");
    write_file("ws/a/x.ridl", CONTRACT("a", "x", "bool"));
    write_file("ws/b/x.ridl", CONTRACT("a", "x", "int8"));
    schema_store *searched = new_store(false), *added = new_store(false);
    cr_assert(schema_add_path(searched, "ws"));
    cr_expect_null(schema_find_type(searched, "p/A"));
    expect_text(reports_of(searched), "could be ws/a/p/msg/A.msg or ws/b/p/msg/A.msg");
    cr_expect_not(schema_add_file(added, "ws"));
    expect_text(reports_of(added), "'p/msg/A' is already defined otherwise, in ws/a/p/msg/A.msg");
    expect_text(reports_of(added), "'a/x' is already declared in ws/a/x.ridl");

    schema_store *twice = given("ws/a");
    cr_expect(schema_add_file(twice, "./ws/a/x.ridl") && schema_add_file(twice, "ws/a/p"));
}

Test(search, exclusions_take_paths_ids_and_patterns)
{
    write_file("in/good.ridl", CONTRACT("a", "good", "bool"));
    write_file("in/old/bad.ridl", "namespace a/b stream bad { ? }");
    static const char *const patterns[] = {
        "in/old", "./in/old/bad.ridl", "old/", "old/bad", "bad.ridl", "b*", "a/b/bad", "a/b"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        schema_store *store = new_store(false);
        cr_assert(schema_exclude(store, patterns[i]) && schema_exclude(store, "goo"));
        schema_add_file(store, "in");
        cr_expect_str_eq(built_names(store), "a/good ");
        cr_expect_str_eq(reports_of(store), "0:0: warning: excluding 'goo' leaves nothing out\n");
    }
}

Test(search, a_path_that_gives_nothing_is_an_error)
{
    static const char *const cases[][2] = {
        {"missing.ridl", "cannot read it: No such file or directory"},
        {"docs", "there is no .ridl, .msg, .srv, .action or .idl file in this folder"},
        {"docs/notes.txt", "this is not a .ridl"},
        {"Loose.msg", "cannot tell which package this is in (move it to <package>/msg/)"},
        {"p/msg/my_type.msg", "(did you mean 'MyType'?)"},
    };
    write_file("docs/notes.txt", "");
    write_file("Loose.msg", "");
    write_file("p/msg/my_type.msg", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        schema_store *store = new_store(false);
        cr_expect_not(schema_add_file(store, cases[i][0]));
        expect_text(reports_of(store), cases[i][1]);
    }
}
