#include "tests/tools/bag/bags.h"

#include <zstd.h>

#include <stdio.h>
#include <stdlib.h>

TOOL_SUITE(reader);

enum {
    SHUFFLED = 3000
};

static int64_t times[SHUFFLED];

static int by_time_then_number(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return times[a] != times[b] ? (int)(times[a] - times[b]) : (int)a - (int)b;
}

Test(reader, any_seek_and_choice_of_channels_gives_time_order_across_chunks_and_files)
{
    static uint32_t order[SHUFFLED];
    unsigned seed = 6;
    bag_writer *writer = create_numbered("bag", WRITING(.max_size = 32 * KIB));
    for (uint32_t i = 0; i < SHUFFLED; i++) {
        times[i] = (int)i / 4 + rand_r(&seed) % 200;
        order[i] = i;
        assert_bag_ok(write_numbered(writer, i, times[i], 8));
    }
    finish_writing(writer);
    qsort(order, SHUFFLED, sizeof *order, by_time_then_number);

    bag_reader *reader = open_reader("bag");
    assert_true(bag_summary_of(reader)->file_count > 3);
    assert_equal(bag_summary_of(reader)->start_time, times[order[0]]);
    assert_equal(bag_summary_of(reader)->end_time, times[order[SHUFFLED - 1]]);
    for (int round = 0; round < 60; round++) {
        int chosen = rand_r(&seed) % 8, from = rand_r(&seed) % 1100 - 50;
        for (size_t i = 0; i < NUMBERED_CHANNELS; i++)
            bag_select(reader, i, chosen >> i & 1);
        bag_seek(reader, from);
        size_t end = round % 2 ? SHUFFLED : (size_t)rand_r(&seed) % SHUFFLED;
        for (size_t i = 0; i < end; i++)
            if (times[order[i]] >= from && chosen >> order[i] % NUMBERED_CHANNELS & 1)
                assert_equal(number_of(next_message(reader)), order[i]);
        assert_true(end < SHUFFLED || !next_message(reader));
    }
    bag_close(reader);
}

Test(reader, a_bag_may_have_more_files_than_a_process_may_open)
{
    make_numbered("bag", WRITING(.max_duration = 1), 200, 1);
    set_soft_limit(RLIMIT_NOFILE, 40);
    check_numbered("bag", 200);
}

Test(reader, a_bag_opens_though_its_metadata_is_too_long_to_read)
{
    make_numbered("bag", WRITING(.max_duration = 5), 20, 1);
    assert_shell(0, "{ echo 'a:'; echo ' relative_file_paths:'; yes ' - x' | head -100001; } "
                    ">bag/metadata.yaml");
    check_numbered("bag", 20);
    assert_shell(0, "truncate -s 40M bag/metadata.yaml");
    check_numbered("bag", 20);
}

Test(reader, a_message_past_the_limit_of_overlap_may_have_neighbours)
{
    bag_writer *writer = create_numbered("bag", NULL);
    assert_bag_ok(write_numbered(writer, 0, 0, 8));
    assert_bag_ok(write_numbered(writer, 2, 2, 385 << 20));
    assert_bag_ok(write_numbered(writer, 1, 1, 8));
    finish_writing(writer);
    check_numbered("bag", 3);
}

static void compress_file(const char *path, const char *output)
{
    static char plain[64 * KIB], packed[64 * KIB];
    FILE *in = fopen(path, "re"), *out = fopen(output, "we");
    size_t size = ZSTD_compress(packed, sizeof packed, plain, fread(plain, 1, sizeof plain, in), 1);
    assert_equal(fwrite(packed, 1, size, out), size);
    fclose(in);
    fclose(out);
}

static void check_nothing_is_left(const char *file, uint64_t offset, uint64_t size)
{
    (void)file, (void)offset, (void)size;
    assert_same_text(assert_shell(0, "ls -A scratch; touch shown"), "");
}

Test(reader, a_compressed_file_is_read_once_and_expands_where_a_kill_leaves_nothing)
{
    make_numbered("bag", NULL, 9, 4);
    compress_file("bag/bag_0.mcap", "bag/bag_0.mcap.zstd");
    assert_shell(0, "rm bag/metadata.yaml && mkdir scratch");
    check_numbered("bag", 9);
    setenv("TMPDIR", "scratch", true);
    bag_reader *reader;
    assert_bag_ok(bag_open_showing("bag/bag_0.mcap.zstd", check_nothing_is_left, &reader));
    assert_shell(0, "test -e shown && rmdir scratch");
    assert_equal(number_of(next_message(reader)), 0);
    bag_close(reader);
}

/* It prints as it did when it was new, and its contracts can be played. */
static bag_reader *open_golden(const char *name)
{
    assert_shell(0,
                 "ln -s '" TEST_FOLDER "/golden' golden && "
                 "ridl bag cat --json golden/%s | cmp - golden/%s.jsonl && ln -s golden/%s bag",
                 name, name, name);
    bag_reader *reader = open_reader("bag");
    const bag_summary *bag = bag_summary_of(reader);
    for (size_t i = 0; i < bag->channel_count; i++) {
        const ridl_contract *contract;
        assert_bag_ok(bag_contract(reader, i, &contract));
        assert_same_text(contract->id, bag->channels[i].contract_id);
        assert_equal(contract->kind, bag->channels[i].kind);
    }
    return reader;
}

Test(reader, commands_of_the_first_format_still_pair_up)
{
    bag_reader *reader = open_golden("format1_commands");
    unsigned events[3] = {0}; /* by call, a bit for each */
    for (const bag_message *message; (message = next_message(reader));) {
        ridl_event event;
        ridl_call call;
        if (bag_summary_of(reader)->channels[message->channel].kind == RIDL_INPUT_STREAM)
            continue;
        assert_bag_ok(bag_call_event(reader, message, &event, &call));
        assert_true(call < COUNT(events));
        events[call] |= event == RIDL_EVENT_SAMPLE ? 0 : 1U << event;
    }
    unsigned each = 1 << RIDL_EVENT_REQUEST | 1 << RIDL_EVENT_ACCEPTED | 1 << RIDL_EVENT_OUTCOME;
    assert_equal(events[1], each | 1 << RIDL_EVENT_CANCEL);
    assert_equal(events[2], each | 1 << RIDL_EVENT_PROGRESS);
    bag_close(reader);
}

Test(reader, the_first_format_still_opens)
{
    bag_reader *reader = open_golden("format1");
    const bag_summary *bag = bag_summary_of(reader);
    assert_equal(bag->format_version, 1);
    assert_equal(bag->file_count, 2);
    const bag_channel *poses =
        channel_named(reader, "/com_example_slam/robonix/hal/localization/pose");
    assert_same_text(poses->node, "com.example.slam");
    assert_equal(poses->message_count, 6);
    assert_equal(poses->lost, 194);
    assert_equal(poses->history, 1);
    assert_equal(
        channel_named(reader, "/com_example_slam/robonix/system/debug/ping/response")->role,
        RIDL_ROLE_RESULT);
    bag_close(reader);
}

Test(reader, info_and_cat_print_what_is_asked)
{
    make_numbered("bag", NULL, 9, 4);
    assert_contains(assert_shell(0, "ridl bag info bag"), "messages  9, and 0 lost\n");
    assert_contains(
        assert_shell(0, "ridl bag info --json bag/metadata.yaml"),
        "{\"topic\":\"/c1\",\"type\":\"t/msg/Numbered\",\"node\":null,\"contract\":null,"
        "\"kind\":null,\"role\":null,\"history\":0,\"messages\":3,\"lost\":0}");
    assert_same_text(
        assert_shell(0, "ridl bag cat --json -n 1 --start 0.000000002 bag c1 | cut -c-70"),
        "{\"topic\":\"/c1\",\"time_ns\":4,\"message\":{\"number\":4,\"data\":\"BAQEBAQEBAQEB\n");
    assert_same_text(assert_shell(0, "ridl bag cat --duration 0.000000002 bag | grep -v data"),
                     "--- # \"/c0\" at 0 ns\nnumber: 0\n--- # \"/c1\" at 1 ns\nnumber: 1\n");
    assert_contains(assert_shell(1, "ridl bag cat bag /c3"), "no topic '/c3'");
    assert_contains(assert_shell(1, "ridl bag info nothing"), "nothing: No such file");
    assert_contains(assert_shell(1, "mkdir empty && ridl bag info empty"), "no .mcap or .db3");
    assert_contains(assert_shell(1, "mkfifo pipe && ridl bag info pipe"), "not a regular file");
    assert_contains(assert_shell(1, "echo '#ROSBAG V2.0' >old && ridl bag cat old"), "ROS 1 bag");
}

static void write_string_bag(const char *folder, const char *type, const char *definition)
{
    bag_writer *writer;
    bag_channel channel = {.topic = "/\033[2J", .type_name = type, .message_encoding = "cdr"};
    channel.definition = definition;
    channel.definition_encoding = definition ? "ros2msg" : NULL;
    bag_message message = {.data = "\0\1\0\0\3\0\0\0hi", .size = 11};
    assert_bag_ok(bag_create(folder, NULL, &writer));
    assert_bag_ok(bag_add_channel(writer, &channel, &message.channel));
    assert_bag_ok(bag_write(writer, &message));
    finish_writing(writer);
}

Test(reader, the_bags_definition_wins_and_without_one_the_catalog_and_the_path_serve)
{
    write_string_bag("own", "std_msgs/msg/String", "string other");
    write_string_bag("catalog", "std_msgs/msg/String", NULL);
    write_string_bag("path", "mine/msg/Note", NULL);
    assert_contains(assert_shell(0, "ridl bag cat --json own"), "{\"other\":\"hi\"}");
    assert_contains(assert_shell(0, "ridl bag cat --json catalog"), "{\"data\":\"hi\"}");
    assert_contains(assert_shell(1, "ridl bag cat --json path"), "nor does RIDL_PATH");
    assert_contains(assert_shell(0,
                                 "mkdir -p t/mine/msg && echo 'string note' >t/mine/msg/Note.msg &&"
                                 "RIDL_PATH=t ridl bag cat --json path"),
                    "{\"note\":\"hi\"}");
    assert_true(!strchr(assert_shell(0, "ridl bag info own && ridl bag cat own"), '\033'));
}
