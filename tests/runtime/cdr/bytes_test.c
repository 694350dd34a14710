/* Payloads spelled out byte by byte. */
#include "geometry_msgs/msg/PoseStamped.h"
#include "sensor_msgs/msg/JointState.h"
#include "tests/runtime/cdr/workbench.h"
#include "tests/support/cost.h"

#define LITTLE "00010000 "
#define BIG "00000000 "

CDR_SUITE(bytes);

/* Lasts until the next call. */
static struct bytes hex(const char *digits)
{
    static unsigned char *data;
    size_t size = 0;
    free(data);
    data = malloc(strlen(digits) / 2 + 1);
    for (; *(digits += strspn(digits, " ")); digits += 2)
        data[size++] = (unsigned char)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16);
    return (struct bytes){data, size};
}

static void assert_encodes_as(const void *message, const char *digits)
{
    struct bytes actual = encoded(message), expected = hex(digits);
    cr_assert(actual.size == expected.size && memcmp(actual.data, expected.data, actual.size) == 0,
              "it is not %s", digits);
}

Test(bytes, defaults_encode_as_ros_writes_them_and_decode_from_both_orders)
{
    static const char *const cases[][3] = {
        {"", LITTLE "00", BIG "00"},
        {"E a\nE[2] b\nint8 c 7\n" RULE "MSG: p/E\n", LITTLE "00 0000 07", BIG "00 0000 07"},
        {"bool a true\nint64 b 2", LITTLE "01 00000000000000 0200000000000000",
         BIG "01 ffffffffffffff 0000000000000002"},
        {"float64[] a\nint16 b 1", LITTLE "00000000 0100", BIG "00000000 0001"},
        {"float64[] a [1]", LITTLE "01000000 00000000 000000000000f03f",
         BIG "00000001 00000000 3ff0000000000000"},
        {"string a\nstring b hi", LITTLE "01000000 00 000000 03000000 686900",
         BIG "00000000 00000003 686900 00"},
        {"wstring a é😀\nwstring b", LITTLE "03000000 e9000000 3dd80000 00de0000 00000000",
         BIG "00000003 000000e9 0000d83d 0000de00 00000000"},
        {"int8 a 1\nM[2] b\n" RULE "MSG: p/M\nint8 x 2\nint32 y 3",
         LITTLE "01 02 0000 03000000 02 000000 03000000",
         BIG "01 02 0000 00000003 02 000000 00000003"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        use_definition(cases[i][0]);
        assert_encodes_as(loan(0), cases[i][1]);
        for (size_t order = 1; order <= 2; order++) {
            assert_ok(decode(hex(cases[i][order])));
            assert_encodes_as(bench.heap.message, cases[i][1]);
        }
    }
}

Test(bytes, a_malformed_payload_is_refused_with_its_cause_and_allocates_nothing)
{
    static const char *const cases[][3] = {
        {"int8 a", "0001", "2 bytes are too few"},
        {"int8 a", "00030000 01", "encapsulation 0x0003"},
        {"int8 a", LITTLE "01 00000000", "ends at byte 5 of 9"},
        {"", LITTLE, "runs past the end"},
        {"int8 a\nint32 b", LITTLE "01 000000 0000", "'b' runs past the end, at byte 5 of 10"},
        {"bool a", LITTLE "02", "'a' is neither true nor false"},
        {"bool[] a", LITTLE "02000000 01ff", "'a' is neither true nor false"},
        {"string a", LITTLE "02000000 6869", "'a' does not end in a zero"},
        {"string a", LITTLE "ffffffff 6800", "'a' runs past the end"},
        {"string<=1 a", LITTLE "03000000 686900", "'a' is longer than its bound"},
        {"wstring<=1 a", LITTLE "02000000 68000000 69000000", "'a' is longer than its bound"},
        {"wstring a", LITTLE "00000040 68000000", "'a' runs past the end"},
        {"wstring a", LITTLE "01000000 00f60100", "'a' is not UTF-16"},
        {"int8[<=1] a", LITTLE "02000000 0102", "'a' is longer than its bound"},
        {"float64[] a", LITTLE "00000020 00000000", "'a' has a count that runs past"},
        {"string[] a", LITTLE "ffffff03 00000000", "'a' has a count that runs past"},
        {"E[] a\n" RULE "MSG: p/E", LITTLE "ffffff3f", "'a' has a count that runs past"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        use_definition(cases[i][0]);
        struct bytes payload = hex(cases[i][1]);
        assert_status(decode(payload), RIDL_INVALID, cases[i][2]);
        assert_true(!bench.heap.message);
        void *message = loan(0);
        assert_status(ridl_cdr_decode(bench.codec, payload.data, payload.size, message),
                      RIDL_INVALID, cases[i][2]);
        assert_status(ridl_publish(bench.publisher, message), RIDL_INVALID, "could not be decoded");
    }
}

Test(bytes, a_huge_struct_is_not_allocated_for_a_short_payload)
{
    const ridl_type *type;
    assert_ok(ridl_type_parse("p/T", "string[60000000] a", 18, &type));
    assert_ok(ridl_codec_open(type, &bench.codec));
    assert_status(decode(hex(LITTLE "00000000")), RIDL_INVALID, "runs past the end");
    assert_equal(bench.heap.capacity, 0);
    ridl_type_free(type);
}

Test(bytes, any_byte_in_a_sequence_of_bools_is_written_as_one_or_zero)
{
    use_definition("bool[] a");
    void *message = loan(0);
    memcpy(ridl_alloc_items(message, message, 3), "\x07\x00\x01", 3);
    assert_encodes_as(message, LITTLE "03000000 010001");
}

Test(bytes, a_short_buffer_is_not_overrun_and_learns_the_size)
{
    use_definition("string a hello\nfloat64[] b [1, 2]\nbool[2] c\nwstring d x");
    void *message = loan(0);
    size_t whole = encoded(message).size, size;
    for (size_t capacity = 0; capacity < whole; capacity++) {
        unsigned char buffer[64];
        memset(buffer, 0xee, sizeof buffer);
        assert_status(ridl_cdr_encode(bench.codec, message, buffer, capacity, &size), RIDL_NO_ROOM,
                      "takes 48 bytes");
        assert_equal(size, whole);
        assert_true(all_bytes_are(buffer + capacity, sizeof buffer - capacity, 0xee));
    }
}

Test(bytes, a_loan_must_be_of_the_type_and_have_the_room)
{
    use_definition("uint8[] a");
    static unsigned char payload[8 + 0x10000] = {0, 1, 0, 0, 0, 0, 1, 0};
    void *message = loan(0);
    assert_status(ridl_cdr_decode(bench.codec, payload, sizeof payload, message), RIDL_NO_ROOM,
                  "'a' of p/msg/T takes 65536 bytes");
    assert_status(ridl_publish(bench.publisher, message), RIDL_NO_ROOM, "incomplete");

    ridl_codec *other;
    assert_ok(ridl_codec_open(&geometry_msgs_PoseStamped_type, &other));
    assert_status(ridl_cdr_decode(other, payload, sizeof payload, loan(0)), RIDL_MISMATCH,
                  "the codec is for geometry_msgs/msg/PoseStamped");
    ridl_codec_close(other);
    assert_ok(decode((struct bytes){payload, sizeof payload}));
    assert_equal((uintptr_t)ridl_untyped_items(bench.heap.message, bench.heap.message) % 64, 0);
    assert_status(ridl_cdr_decode(bench.codec, payload, sizeof payload, bench.heap.message),
                  RIDL_INVALID, "on loan");
}

#define JOINTS                                                                                     \
    LITTLE "07000000 00000000 02000000 6d00 0000 01000000 02000000 6100 0000 "                     \
           "01000000 000000000000f03f 00000000 00000000"

Test(bytes, a_decoded_loan_can_be_built_further_and_a_stale_handle_is_caught)
{
    const ridl_type *type;
    assert_ok(ridl_type_load("sensor_msgs/JointState", &type));
    use_type(type);
    struct bytes payload = hex(JOINTS);
    sensor_msgs_JointState *joints = loan(0);
    assert_ok(ridl_cdr_decode(bench.codec, payload.data, payload.size, joints));
    assert_equal(joints->header.stamp.sec, 7);
    assert_ok(ridl_set_string(joints, ridl_items(joints, &joints->name), "elbow"));
    assert_ok(decode(encoded(joints)));
    sensor_msgs_JointState *read = bench.heap.message;
    cr_assert_str_eq(ridl_string(read, ridl_items(read, &read->name)), "elbow");

    ridl_str stale = read->header.frame_id;
    assert_ok(decode(payload));
    assert_true(bench.heap.message == read && !ridl_string(read, &stale));
    memcpy(&read->header.frame_id, &stale, sizeof stale);
    assert_status(ridl_cdr_size(bench.codec, read, &(size_t){0}), RIDL_INVALID, "another message");
}

static struct bytes joints;

static void convert_joints(void)
{
    unsigned char buffer[128];
    assert_ok(decode(joints));
    assert_ok(
        ridl_cdr_encode(bench.codec, bench.heap.message, buffer, sizeof buffer, &(size_t){0}));
}

Test(bytes, a_heap_message_is_reused_without_allocating)
{
    assert_ok(ridl_codec_open(&sensor_msgs_JointState_type, &bench.codec));
    joints = hex(JOINTS);
    struct cost cost = cost_of(convert_joints, convert_joints);
    assert_equal(cost.allocations, 0);
    assert_equal(cost.system_call, NO_SYSTEM_CALL);
}

Test(bytes, a_type_that_doubles_at_each_level_is_planned_at_once)
{
    char text[8192] = "L1 a\nL1 b\n";
    for (int level = 1; level < 25; level++)
        sprintf(strchr(text, 0), RULE "MSG: p/L%d\nL%d a\nL%d b\n", level, level + 1, level + 1);
    sprintf(strchr(text, 0), RULE "MSG: p/L25\nint8 a\nint16 b\n");
    use_definition(text);
    assert_status(decode(hex(LITTLE "01 00 0200")), RIDL_INVALID, "'a' runs past the end");
}
