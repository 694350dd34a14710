#include "tests/ridlc/checks.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

SCRATCH_SUITE(message);

static const ridl_type *type_from_bytes(const char *text, size_t length)
{
    schema_store *store = catalog_store(false);
    schema_add_definition(store, "p/msg/T", text, length);
    return must_find_type(store, "p/msg/T");
}

static const ridl_type *type_from(const char *text)
{
    return type_from_bytes(text, strlen(text));
}

static const void *default_of(const char *text)
{
    return type_from(text)->fields[0].defaults;
}

Test(message, fields_are_laid_out_as_in_c)
{
    const ridl_type *type = type_from("bool a\nfloat64 b\nuint16[3] c\nstring<=5 d\nint32[<=7] e\n"
                                      "builtin_interfaces/Time f\nstd_msgs/msg/Empty g\n");
    const uint32_t offsets[] = {0, 8, 16, 24, 40, 56, 64}, sizes[] = {1, 8, 2, 16, 4, 8, 1};
    cr_assert_eq(type->field_count, COUNT_OF(offsets));
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        cr_expect(type->fields[i].offset == offsets[i] && type->fields[i].item_size == sizes[i]);
    cr_expect(type->size == 72 && type->alignment == 8);
    cr_expect(type->fields[2].shape == RIDL_SHAPE_ARRAY && type->fields[2].length == 3);
    cr_expect_eq(type->fields[3].string_bound, 5);
    cr_expect(type->fields[4].shape == RIDL_SHAPE_SEQUENCE && type->fields[4].length == 7);
}

Test(message, flags_count_messages_in_place_but_not_in_sequences)
{
    cr_expect_eq(type_from("int32 a")->flags, 0);
    cr_expect_eq(type_from("geometry_msgs/Pose[2] a")->flags, RIDL_TYPE_HAS_DEFAULTS);
    cr_expect_eq(type_from("geometry_msgs/Pose[] a")->flags, RIDL_TYPE_HAS_HANDLES);
    cr_expect_eq(type_from("std_msgs/Header a")->flags, RIDL_TYPE_HAS_HANDLES);
    cr_expect_eq(type_from("int8[] a [1]")->flags,
                 RIDL_TYPE_HAS_HANDLES | RIDL_TYPE_HAS_DEFAULTS | RIDL_TYPE_HAS_HANDLE_DEFAULTS);
}

Test(message, defaults_have_their_values)
{
    cr_expect_eq(*(const bool *)default_of("bool a True"), true);
    cr_expect_eq(*(const int8_t *)default_of("int8 a -128"), -128);
    cr_expect_eq(*(const uint16_t *)default_of("uint16 a 0xFFFF"), 65535);
    cr_expect_eq(*(const int32_t *)default_of("int32 a 010"), 10);
    cr_expect_eq(*(const uint8_t *)default_of("byte a 0b101 # five"), 5);
    cr_expect_eq(*(const int64_t *)default_of("int64 a -9223372036854775808"), INT64_MIN);
    cr_expect_eq(((const float *)default_of("float32[] a [ 1 , 2.5e-1, ]"))[1], 0.25F);
    cr_expect_str_eq(*(char *const *)default_of("string a 'x\\'#y' # z"), "x'#y");
    cr_expect_str_eq(*(char *const *)default_of("string a two words  # z"), "two words");
    cr_expect_str_eq(((char *const *)default_of("string[2] a [\"a,]\", b]"))[1], "b");
    cr_expect_arr_eq(*(char16_t *const *)default_of("wstring a \"é😀\""), u"é😀", sizeof u"é😀");
    cr_expect_null(default_of("int32[] a []"));
}

Test(message, numbers_do_not_follow_the_locale)
{
    write_file("ascii", "<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n"
                        "<U0000>..<U007F> /x00\nEND CHARMAP\n");
    write_file("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\n"
                         "END LC_NUMERIC\n");
    run(0, "localedef -c -f ./ascii -i ./source ./comma; test -f comma/LC_NUMERIC");
    setenv("LOCPATH", ".", 1);
    cr_assert(setlocale(LC_NUMERIC, "comma"));
    cr_assert_eq(strtod("1,5", NULL), 1.5);
    cr_expect_eq(*(const double *)default_of("float64 a 1.5"), 1.5);
}

Test(message, a_file_as_people_save_it_reads_like_a_clean_one)
{
    const ridl_type *clean = type_from("# 深度\nint32 a 1\n");
    expect_same_type(clean, type_from("\xef\xbb\xbf# 深度\r\nint32 a 1\r\n"));
    expect_same_type(clean, type_from("# 深度\rint32 a 1"));
    static const char16_t wide[] = u"\ufeff# 深度\r\nint32 a 1\r\n";
    expect_same_type(clean, type_from_bytes((const char *)wide, sizeof wide - sizeof *wide));
    cr_expect_str_eq(type_from("\tint32\u00a0a\u30001 \t\n\n")->hash, clean->hash);
    cr_expect_str_eq(joined(type_from("int32 a # caf\xe9\n")->text), "int32 a # caf\ufffd\n");
}

Test(message, comments_find_their_members)
{
    const schema_message *message =
        schema_message_of(type_from("# About.\n\n# Above\nint32 a # beside\n        # and below\n# "
                                    "Next\nint32 B=1\nint32 c\n"));
    cr_expect_str_eq(message->comment.data, "About.\n");
    cr_expect_str_eq(message->members[0].comment.data, "Above\nbeside\nand below\n");
    cr_expect_str_eq(message->constants[0].comment.data, "Next\n");
    cr_expect_eq(message->members[1].comment.length, 0);
}

Test(message, each_fault_is_named_at_its_place)
{
    static const char *const cases[][2] = {
        {"flaot32 a", "1:1: error: there is no type 'flaot32' (did you mean 'float32'?)"},
        {"time a", "(did you mean 'builtin_interfaces/msg/Time'?)"},
        {"Header a", "1:1: error: there is no type 'p/msg/Header' (did you mean 'std_msgs/msg/"},
        {"sensor_msgs/Imgae a", "(did you mean 'sensor_msgs/msg/Image'?)"},
        {"sensor_msg/Image a", "no package 'sensor_msg', for 'sensor_msg/msg/Image' (did you"},
        {"std_srvs/srv/SetBool a", "1:1: error: a field cannot be a whole srv"},
        {"// note", "1:1: error: there is no type '//' (a comment begins with '#')"},
        {"int32", "1:6: error: expected a name"},
        {"int32 2a", "1:7: error: '2a' cannot be a field's name"},
        {"int32 a\n\nint8 a", "3:6: error: 'a' is declared twice"},
        {"int32[0] a", "1:1: error: 'int32[0]' is not a type"},
        {"int32[2][2] a", "is not a type"},
        {"int32<=4 a", "is not a type"},
        {"int32[4294967297] a", "is not a type"},
        {"uint8 a 256", "1:9: error: '256' is not a uint8, which is a whole number from 0 to 255"},
        {"uint64 a -1", "1:10: error"},
        {"uint64 a 18446744073709551616", "1:10: error"},
        {"int8 a -129", "from -128 to 127"},
        {"int32 a 1.5", "1:9: error"},
        {"int32 a --1", "1:9: error"},
        {"bool a yes", "1:8: error: 'yes' is not a bool"},
        {"float32 a 1e39", "1:11: error: '1e39' is too large"},
        {"float64 a 1,5", "(the decimal mark is '.')"},
        {"string<=2 a \"abc\"", "1:13: error: this string's length is 3, and its bound is 2"},
        {"string a \"abc", "1:10: error: this string has no closing"},
        {"string a \"é\" x", "1:14: error: expected the end of the line"},
        {"string a \"caf\xe9\"", "1:10: error: this text is not UTF-8"},
        {"int8[2] a [1]", "1:11: error: this default has 1 items, and the array holds exactly 2"},
        {"int8[<=1] a [1, 2]", "holds at most 1"},
        {"int8[] a 1", "1:10: error: an array's default is a list"},
        {"int8[] a [1,,2]", "1:13: error: expected a value"},
        {"std_msgs/Header a 1", "1:19: error: a field of a message type cannot have a default"},
        {"int32 a = 1", "1:7: error: 'a' cannot be a constant's name"},
        {"int32[] A=[1]", "1:9: error: a constant is a single"},
        {"int32 A=", "1:9: error"},
        {"int32 a\n---\n", "2:1: error: a message has no '---'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        schema_store *store = catalog_store(true);
        schema_add_definition(store, "p/msg/T", cases[i][0], strlen(cases[i][0]));
        cr_expect_null(schema_find_type(store, "p/msg/T"), "%s", cases[i][0]);
        expect_text(reports_of(store), cases[i][1]);
        cr_expect_eq(schema_count(store, SCHEMA_ERROR), 1, "%s", reports_of(store));
    }
}

Test(message, capitals_in_a_field_are_only_a_warning)
{
    schema_store *store = new_store(false);
    cr_assert(schema_add_definition(store, "p/T", "int32 frameId", 13));
    cr_expect_str_eq(must_find_type(store, "p/T")->fields[0].name, "frameId");
    expect_text(reports_of(store), "1:7: warning: ROS 2 refuses capitals");
    expect_text(reports_of(store), "'frame_id'");
}

Test(message, binary_data_is_refused)
{
    schema_store *store = new_store(false);
    cr_expect_not(schema_add_definition(store, "p/T", "int32 a\0int32 b", 15));
    expect_text(reports_of(store), "this is not UTF-8 text");
}

/* The values are those that ROS 2's own generator gives. */
Test(message, an_action_and_a_char_hash_as_in_ros)
{
    static const char action[] = "int32 order\n---\nint32[] sequence\n---\nint32[] sequence\n";
    static const char info[] = "uint8 event_type\nbuiltin_interfaces/Time stamp\n"
                               "char[16] client_gid\nint64 sequence_number\n";
    const char *name = "example_interfaces/action/Fibonacci";
    schema_store *store = catalog_store(false);
    cr_assert(schema_add_definition(store, name, action, strlen(action)));
    cr_assert(schema_add_definition(store, "service_msgs/ServiceEventInfo", info, strlen(info)));
    cr_expect_str_eq(must_find_type(store, format("%s_Goal", name))->hash,
                     "RIHS01_226cb437e4355dcd3e914f930382a3b0cc1da81545bd319ed554e95a03255f51");
    cr_expect_str_eq(schema_unit_hash(store, schema_find_unit(store, name)),
                     "RIHS01_9508051da1ea4658de144b09bd0690ff3de52104683d847aed764d2915906f51");
    cr_expect_str_eq(must_find_type(store, "service_msgs/ServiceEventInfo")->hash,
                     "RIHS01_41bcbbe07a75c9b52bc96bfd5c24d7f0fc0a08c0cb7921b3373c5732345a6f45");
}
