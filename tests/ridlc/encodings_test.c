/* What ridlc --definition prints, against the examples in ROS 2's description of the encodings. */
#include "tests/ridlc/checks.h"

#include <string.h>

#define PREAMBLE(family, name)                                                                     \
    RULE "IDL: " name "\n// generated from rosidl_adapter/resource/" family ".idl.em\n"            \
         "// with input from " name "." family                                                     \
         "\n// generated code does not contain a copyright notice\n\n"
#define BASIC_TEXT "# one number\nfloat32 my_float\n"
#define BASIC_MSG RULE "MSG: my_msgs/msg/BasicMsg\n" BASIC_TEXT
#define INCLUDE_BASIC "#include \"my_msgs/msg/BasicMsg.idl\"\n"
#define BASIC_IDL                                                                                  \
    PREAMBLE("msg", "my_msgs/msg/BasicMsg")                                                        \
    "\nmodule my_msgs {\n  module msg {\n    struct BasicMsg {\n      float my_float;\n    };\n"   \
    "  };\n};\n"

SCRATCH_SUITE(encodings);

static void expect_printed(const char *encoding, const char *name, const char *expected)
{
    cr_expect_str_eq(run(0, RIDLC "-I . --definition %s %s", encoding, name), expected);
    schema_store *store = new_store(false);
    cr_assert(schema_add_definition(store, name, expected, strlen(expected)), "%s",
              reports_of(store));
    const schema_unit *unit = schema_find_unit(store, name);
    cr_assert(unit, "%s", reports_of(store));
    cr_expect_str_eq(format("%s\n", schema_unit_hash(store, unit)),
                     run(0, RIDLC "-I . --hash %s", name));
}

Test(encodings, a_message_and_a_service_are_printed_in_both_and_parse_back)
{
    const char *message = "# nests\nmy_msgs/BasicMsg my_basic_field\n";
    const char *service = "# asks\nmy_msgs/BasicMsg request\n---\nmy_msgs/BasicMsg response\n";
    write_file("my_msgs/msg/BasicMsg.msg", BASIC_TEXT);
    write_file("my_msgs/msg/ComplexMsg.msg", message);
    write_file("my_msgs/srv/ExampleSrv.srv", service);
    expect_printed("ros2msg", "my_msgs/msg/ComplexMsg", format("%s" BASIC_MSG, message));
    expect_printed("ros2msg", "my_msgs/srv/ExampleSrv", format("%s" BASIC_MSG, service));
    expect_printed("ros2idl", "my_msgs/msg/ComplexMsg",
                   PREAMBLE("msg", "my_msgs/msg/ComplexMsg") INCLUDE_BASIC
                   "\nmodule my_msgs {\n  module msg {\n    struct ComplexMsg {\n"
                   "      my_msgs::msg::BasicMsg my_basic_field;\n    };\n  };\n};\n" BASIC_IDL);
    expect_printed("ros2idl", "my_msgs/srv/ExampleSrv",
                   PREAMBLE("srv", "my_msgs/srv/ExampleSrv") INCLUDE_BASIC
                   "\nmodule my_msgs {\n  module srv {\n    struct ExampleSrv_Request {\n"
                   "      my_msgs::msg::BasicMsg request;\n    };\n"
                   "    struct ExampleSrv_Response {\n"
                   "      my_msgs::msg::BasicMsg response;\n    };\n  };\n};\n" BASIC_IDL);
    expect_text(run(2, RIDLC "--definition idl my_msgs/msg/BasicMsg"), "ros2msg and ros2idl");
}

Test(encodings, arrays_constants_and_defaults_are_written_as_ros_writes_them)
{
    write_file("p/msg/E.msg", "");
    write_file("p/msg/T.msg", "char A=7\nstring B=say \"hi\"\nfloat64[2] a [1, 0.1]\nE[3] b\n"
                              "string<=4[<=2] c [\"it's\"]\nbool d true\nbyte[] e\n");
    expect_printed(
        "ros2idl", "p/msg/T",
        PREAMBLE("msg",
                 "p/msg/T") "#include \"p/msg/E.idl\"\n\nmodule p {\n  module msg {\n"
                            "    typedef double double__2[2];\n"
                            "    typedef p::msg::E p__msg__E;\n"
                            "    typedef p__msg__E p__msg__E__3[3];\n"
                            "    module T_Constants {\n"
                            "      const uint8 A = 7;\n"
                            "      const string B = \"say \\\"hi\\\"\";\n"
                            "    };\n"
                            "    struct T {\n"
                            "      @default (value=\"(1.0, 0.1)\")\n      double__2 a;\n\n"
                            "      p__msg__E__3 b;\n\n"
                            "      @default (value=\"('it\\\\'s',)\")\n      sequence<string<4>, "
                            "2> c;\n\n"
                            "      @default (value=TRUE)\n      boolean d;\n\n"
                            "      sequence<octet> e;\n    };\n  };\n};\n" PREAMBLE(
                                "msg",
                                "p/msg/E") "\nmodule p {\n  module msg {\n    struct E {\n"
                                           "      uint8 structure_needs_at_least_one_member;\n    "
                                           "};\n  };\n};\n");
}

Test(encodings, idl_is_printed_as_it_was_written_and_compiles)
{
    const char *common = "module p { module msg { enum Mode { IDLE, BUSY }; }; };\n";
    const char *top = "#include \"p/msg/common.idl\"\n"
                      "module p { module msg { @verbatim(language=\"comment\", text=\"Why.\")\n"
                      "struct T { @key Mode mode; }; }; };\n";
    write_file("p/msg/common.idl", common);
    write_file("p/msg/T.idl", top);
    expect_printed("ros2idl", "p/msg/T",
                   format(RULE "IDL: p/msg/T\n%s" RULE "IDL: p/msg/common\n%s", top, common));
    expect_printed("ros2msg", "p/msg/T", "# Why.\n\nuint32 IDLE=0\nuint32 BUSY=1\nuint32 mode\n");
    cr_expect_str_empty(run(0, RIDLC "-o out p"));
    expect_text(read_file("out/p/msg/T.h"), "/* Why. */");
    expect_text(read_file("out/p/msg/T.h"), "p_T_BUSY");
}
