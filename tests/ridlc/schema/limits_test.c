#include "tests/ridlc/checks.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(limits);

/* T0 is flat, and each further type holds the one before it twice. */
static schema_store *chain_of(int length)
{
    schema_store *store = new_store(false);
    cr_assert(schema_add_definition(store, "p/T0", "", 0));
    for (int i = 1; i < length; i++) {
        const char *text = format("T%d[] a\nT%d[] b\n", i - 1, i - 1);
        cr_assert(schema_add_definition(store, format("p/T%d", i), text, strlen(text)));
    }
    return store;
}

Test(limits, nesting_stops_at_64_in_whichever_order_types_are_asked_for)
{
    schema_store *store = chain_of(1000);
    cr_expect_null(schema_find_type(store, "p/T999"));
    cr_expect_null(schema_find_type(store, "p/T64"));
    cr_expect_str_eq(reports_of(store), "1:1: error: 'p/msg/T999' nests types more than 64 deep\n"
                                        "1:1: error: 'p/msg/T64' nests types more than 64 deep\n");
    must_find_type(store, "p/T63");

    store = chain_of(65);
    must_find_type(store, "p/T63");
    cr_expect_null(schema_find_type(store, "p/T64"));
    expect_text(reports_of(store), "'p/msg/T64' nests types more than 64 deep");
}

Test(limits, a_recursive_type_is_refused_with_its_cycle)
{
    static const char text[] = "B b\n" RULE "MSG: p/B\nC c\n" RULE "MSG: p/C\nint8 x\nB[] b\n";
    schema_store *store = new_store(false);
    cr_assert(schema_add_definition(store, "p/A", text, strlen(text)));
    cr_expect_null(schema_find_type(store, "p/A"));
    cr_expect_str_eq(reports_of(store),
                     "8:1: error: 'p/msg/B' is recursive: p/msg/B -> p/msg/C -> p/msg/B\n");
}

Test(limits, a_file_may_have_16_mib_and_no_more)
{
    write_file("p/msg/Most.msg", repeated("#", SCHEMA_MAX_TEXT));
    write_file("p/msg/Over.msg", "");
    cr_assert_eq(truncate("p/msg/Over.msg", SCHEMA_MAX_TEXT + 1), 0);
    schema_store *store = new_store(false);
    cr_expect(schema_add_file(store, "p/msg/Most.msg"));
    cr_expect_not(schema_add_file(store, "p/msg/Over.msg"));
    cr_expect_str_eq(reports_of(store), "0:0: error: 16777217 bytes is over the limit of 16 MiB\n");
}

Test(limits, a_struct_past_a_gibibyte_is_refused)
{
    static const char text[] = "int8 a\nB[65536] b\n" RULE "MSG: p/B\nuint8[65536] bytes\n";
    schema_store *store = new_store(false);
    cr_assert(schema_add_definition(store, "p/A", text, strlen(text)));
    cr_expect_null(schema_find_type(store, "p/A"));
    expect_text(reports_of(store), "2:1: error: with this field 'p/msg/A' is over 1 GiB");
}

Test(limits, a_flood_of_errors_ends_the_parse)
{
    const char *text = repeated("?\n", 100000);
    schema_store *store = new_store(false);
    cr_expect_not(schema_add_definition(store, "p/A", text, strlen(text)));
    cr_expect_not(schema_add_contract(store, "text", text, strlen(text)));
    cr_expect_lt(schema_count(store, SCHEMA_ERROR), 3 * SCHEMA_MAX_REPORTS);
}

Test(limits, a_pipe_is_refused_and_not_waited_for)
{
    cr_assert_eq(mkfifo("x.ridl", 0600), 0);
    schema_store *store = new_store(false);
    cr_expect_not(schema_add_file(store, "x.ridl"));
    expect_text(reports_of(store), "not a regular file");
}
