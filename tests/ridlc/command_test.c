#include "tests/ridlc/checks.h"

#include <stdlib.h>
#include <string.h>

#define STREAM(space, name) "namespace " space " stream " name " { output a bool; version 1.0; }"
#define SNAPSHOT "find out -type f -printf '%%p %%i %%T@ %%s\\n' | sort"

SCRATCH_SUITE(command);

Test(command, usage_has_its_own_status)
{
    expect_text(run(0, RIDLC "--help"), "--lenient");
    cr_expect_str_eq(run(0, RIDLC "--version"), "ridlc " RIDL_VERSION "\n");
    static const char *const wrong[] = {"",
                                        "--nope",
                                        "--hash",
                                        "--hash a/B a/C",
                                        "--check --hash a/B",
                                        "--definition xml a/B",
                                        "-o '' a/B"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect_text(run(2, RIDLC "%s", wrong[i]), "--help");
}

Test(command, a_diagnostic_has_place_line_caret_and_suggestion)
{
    write_file("x.ridl", "namespace a\nstream x {\n\t/*深度*/ output a std_msgs/msg/Strnig\n}");
    cr_expect_str_eq(run(1, RIDLC "x.ridl"),
                     "x.ridl:3:37: error: missing ';' [--lenient allows it]\n"
                     "    3 |  /*深度*/ output a std_msgs/msg/Strnig\n"
                     "      |                                       ^\n"
                     "x.ridl:2:8: error: 'x' has no version [--lenient allows it]\n"
                     "    2 | stream x {\n"
                     "      |        ^\n"
                     "      = add 'version 1.0;'\n"
                     "x.ridl:3:18: error: there is no type 'std_msgs/msg/Strnig'\n"
                     "    3 |  /*深度*/ output a std_msgs/msg/Strnig\n"
                     "      |                    ^\n"
                     "      = did you mean 'std_msgs/msg/String'?\n");
}

Test(command, control_characters_never_reach_the_terminal)
{
    write_file("in\x1b/p/msg/T.msg",
               format("int8 a \x1b[2J\a\xc2\x9b\u202e%s", repeated("x", 9000)));
    const char *output = run(1, RIDLC ".");
    expect_text(output, "in<U+001B>/p/msg/T.msg:1:8");
    expect_text(output, "| int8 a <U+001B>[2J<U+0007><U+009B><U+202E>x");
    cr_expect_null(strpbrk(output, "\x1b\a\x9b"));
    cr_expect_lt(strlen(output), 1000);
}

Test(command, it_prints_definitions_and_hashes)
{
    write_file("p/srv/S.srv", "# ask\nB b\n---\nint8 c\n");
    write_file("p/msg/B.msg", "float32 x\n");
    const char *whole = "# ask\nB b\n---\nint8 c\n" RULE "MSG: p/msg/B\nfloat32 x\n";
    cr_expect_str_eq(run(0, RIDLC "-I . --definition ros2msg p/srv/S"), whole);
    cr_expect_str_eq(run(0, RIDLC "--definition ros2msg p/srv/S.srv"), whole);
    cr_expect_str_eq(run(0, "RIDL_PATH=none:. " RIDLC "--definition ros2msg p/srv/S_Response"),
                     "int8 c\n");
    cr_expect_str_eq(run(0, RIDLC "--hash sensor_msgs/msg/Image"),
                     "RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47\n");
    expect_text(run(1, RIDLC "--hash robonix/prm/camera/depth"), "is not a type");
    expect_text(run(1, RIDLC "--hash p"), "is not a type");
    expect_text(run(1, RIDLC "--hash Image"), "sensor_msgs/msg/Image");
    expect_text(run(1, RIDLC "--hash std_msgs/Bool >/dev/full"), "No space left on device");
}

Test(command, an_unchanged_output_is_not_rewritten)
{
    write_file("my files/x.ridl", STREAM("a", "x"));
    write_file("my files/y.ridl", STREAM("a", "y"));
    run(0, RIDLC "-o out 'my files'");
    const char *before = run(0, SNAPSHOT " | grep x.h");
    write_file("my files/y.ridl", "namespace a stream y { output a bool; version 1.1; }");
    run(0, RIDLC "-o out \"$PWD/my files\"");
    cr_expect_str_eq(run(0, SNAPSHOT " | grep x.h"), before);
    expect_text(read_file("out/a/y.h"), "version 1.1");
}

Test(command, a_failed_run_leaves_earlier_output_as_it_was)
{
    write_file("in/x.ridl", STREAM("a", "x"));
    run(0, RIDLC "-o out in");
    write_file("out/b", "a file where a folder is needed");
    const char *before = run(0, SNAPSHOT);

    write_file("in/x.ridl", "namespace a stream x { output a int8; version 1.0; }");
    write_file("in/y.ridl", "?");
    run(1, RIDLC "-o out in");
    cr_expect_str_eq(run(0, SNAPSHOT), before);

    write_file("in/y.ridl", STREAM("b", "y"));
    expect_text(run(1, RIDLC "-o out in"), "cannot write out/b/y.h: Not a directory");
    cr_expect_str_eq(run(0, SNAPSHOT), before);

    run(0, RIDLC "-o out --check in");
    cr_expect_str_eq(run(0, SNAPSHOT), before);
}

Test(command, names_that_clash_in_c_are_an_error)
{
    static const char *const cases[][3] = {
        {STREAM("a/b", "x"), STREAM("a_b", "x"), "'a_b/x' and 'a/b/x' both give the C name"},
        {STREAM("robonix/a", "x"), STREAM("a", "x"), "'a/x' and 'robonix/a/x' both give"},
        {STREAM("a", "x"), STREAM("a/x", "output"), "the C name 'a_x_output_text'"},
        {STREAM("a", "x"), STREAM("ridl", "node"), "'ridl_node' is kept for the library"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("1/x.ridl", cases[i][0]);
        write_file("2/x.ridl", cases[i][1]);
        expect_text(run(1, RIDLC "--lenient --check 1 2"), cases[i][2]);
    }
}

Test(command, an_operand_that_names_nothing_is_an_error)
{
    expect_text(run(1, RIDLC "my/contracts"), "there is no contract 'my/contracts'");
    expect_text(run(1, RIDLC "contracts"), "contracts: error: cannot read it: No such file");
}
