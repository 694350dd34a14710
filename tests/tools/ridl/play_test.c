#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/depth_raw.h"
#include "tests/tools/tool.h"
#include "tools/bag/writer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

TOOL_SUITE(play);

#define EPOCH INT64_C(1700000000000000000)
#define HOUR RIDL_MS(3600000)

static bag_writer *writer;

/* A channel of another's bag, whose messages are one int64. */
static uint32_t add_topic(const char *topic, const char *qos)
{
    if (!writer)
        assert_ok(bag_create("in", &(bag_writer_options){0}, &writer));
    bag_channel channel = {.topic = topic,
                           .type_name = "odd_msgs/msg/Number",
                           .type_hash = "",
                           .message_encoding = "cdr",
                           .definition_encoding = "ros2msg",
                           .definition = "int64 n\n",
                           .qos = qos,
                           .node = "",
                           .contract_id = "",
                           .contract_text = "",
                           .role_types = {"", "", ""},
                           .role_definitions = {"", "", ""},
                           .role = RIDL_ROLE_OUTPUT};
    uint32_t index;
    assert_ok(bag_add_channel(writer, &channel, &index));
    return index;
}

static void add_number(uint32_t channel, int64_t time, int64_t number)
{
    unsigned char payload[12] = {0, 1};
    memcpy(payload + 4, &number, sizeof number);
    assert_ok(bag_write(
        writer, &(bag_message){channel, 0, EPOCH + time, EPOCH + time, payload, sizeof payload}));
}

/* /numbers has 0, 1, 2 and so on, `step` apart. */
static void finish_with_numbers(int count, int64_t step)
{
    uint32_t channel = add_topic("/numbers", "");
    for (int i = 0; i < count; i++)
        add_number(channel, i * step, i);
    bag_free(writer);
}

static ridl_subscriber *read_numbers(const char *id)
{
    const ridl_type *types[RIDL_ROLE_COUNT] = {0};
    assert_ok(ridl_type_parse("odd_msgs/Number", "int64 n", 7, &types[RIDL_ROLE_OUTPUT]));
    static const ridl_contract *contracts[4], **contract = contracts;
    assert_ok(ridl_contract_make(id, RIDL_OUTPUT_STREAM, types, contract));
    ridl_type_free(types[RIDL_ROLE_OUTPUT]);
    return open_end(open_node("reader"), *contract++, "ridl.bag");
}

static int64_t take_number(ridl_subscriber *reader)
{
    const void *message;
    assert_ok(ridl_take(reader, PATIENCE, &message));
    int64_t number = *(const int64_t *)message;
    assert_ok(ridl_release(reader, message));
    return number;
}

static void assert_numbers(ridl_subscriber *reader, int64_t first, int64_t last)
{
    for (int64_t number = first; number <= last; number++)
        assert_equal(take_number(reader), number);
}

static void assert_no_more(ridl_subscriber *reader)
{
    const void *message;
    assert_status(ridl_take(reader, PATIENCE, &message), RIDL_PEER_LOST, NULL);
}

TransportTest(play, at_the_highest_rate_a_reader_that_lags_loses_nothing)
{
    finish_with_numbers(5000, HOUR);
    struct tool *player = tool_start("ridl play in --rate max --wait-for-readers 1");
    tool_await(player, "waiting for 1 reader");
    ridl_subscriber *reader = read_numbers("ros/numbers");
    assert_numbers(reader, 0, 4999);
    assert_no_more(reader);
    assert_true(strstr(tool_finish(player, 0), "played 5000 messages"));
}

Test(play, no_message_is_early_at_a_set_rate)
{
    finish_with_numbers(3, RIDL_MS(1000));
    ridl_subscriber *reader = read_numbers("ros/numbers");
    int64_t start = clock_now();
    tool_start("ridl play in --rate 20");
    for (int64_t number = 0; number < 3; number++) {
        assert_numbers(reader, number, number);
        assert_true(clock_now() - start >= number * RIDL_MS(50));
    }
}

Test(play, a_span_loops_with_the_history_before_it_each_time)
{
    uint32_t maps = add_topic("/Maps/2d-grid", "- depth: 2\n  durability: transient_local\n");
    for (int i = 0; i < 3; i++)
        add_number(maps, 0, 100 + i);
    finish_with_numbers(10, RIDL_MS(1));
    ridl_subscriber *numbers = read_numbers("ros/numbers");
    ridl_subscriber *history = read_numbers("ros/maps/n2d_grid");
    struct tool *player = tool_start("ridl play in --loop --start 4ms --duration 3ms -r 0.1");
    for (int round = 0; round < 3; round++) {
        assert_numbers(history, 101, 102);
        assert_numbers(numbers, 4, 6);
    }
    tool_interrupt(player, 0);
}

Test(play, a_seek_finds_the_history_of_each_publisher_however_old_it_is)
{
#define PROFILE(durability) "- history: 3\n  depth: 0\n  durability: " durability "\n  lifespan: 0"
    uint32_t frames = add_topic("/tf_static", PROFILE("1") "\n" PROFILE("2") "\n" PROFILE("1"));
    uint32_t poses = add_topic("/pose", PROFILE("transient_local"));
    for (int i = 0; i < 3; i++) {
        add_number(frames, i * HOUR, 100 + i);
        add_number(poses, 2 * HOUR + i, 200 + i);
    }
    finish_with_numbers(4, HOUR);
    ridl_subscriber *old = read_numbers("ros/tf_static"), *recent = read_numbers("ros/pose");
    assert_contains(assert_shell(0, "ridl play in --start 7200.1 -r max"), "played 4 messages");
    assert_numbers(old, 101, 102);
    assert_numbers(recent, 202, 202);
}

Test(play, a_low_limit_on_descriptors_is_raised)
{
    for (char topic[] = "/a"; topic[1] < 'u'; topic[1]++)
        add_number(add_topic(topic, ""), 0, 0);
    finish_with_numbers(1, 0);
    assert_contains(assert_shell(0, "ulimit -Sn 40; ridl play in"), "played 21 messages");
}

Test(play, the_clock_is_the_bags_stands_still_in_a_pause_and_ends_with_the_player)
{
    finish_with_numbers(2, HOUR);
    ridl_node *node = open_node("watch");
    ridl_subscriber *reader = read_numbers("ros/numbers");
    struct tool *player = tool_start("ridl play in --clock --paused");
    tool_await(player, "paused");
    assert_equal(ridl_now(node), EPOCH);
    kill(player->child.pid, SIGUSR1);
    assert_numbers(reader, 0, 0);
    assert_eventually(ridl_now(node) > EPOCH);
    assert_true(ridl_now(node) < EPOCH + HOUR);
    tool_interrupt(player, 0);
    assert_eventually(ridl_now(node) > EPOCH + 2 * HOUR);
}

static void press(int terminal, const char *keys)
{
    assert_equal(write(terminal, keys, strlen(keys)), strlen(keys));
}

Test(play, keys_pause_and_seek)
{
    finish_with_numbers(3, RIDL_MS(5000));
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_equal(unlockpt(terminal), 0);
    ridl_subscriber *reader = read_numbers("ros/numbers");
    struct tool *player = tool_start("ridl play in --paused --rate 0.001 < %s", ptsname(terminal));
    tool_await(player, "space goes on");
    press(terminal, "\033[C ");
    assert_numbers(reader, 1, 1);
    press(terminal, " \033[D\033[D ");
    assert_numbers(reader, 0, 0);
    tool_interrupt(player, 0);
}

Test(play, topics_that_would_share_an_id_stay_apart)
{
    add_number(add_topic("/Numbers", ""), 0, 7);
    finish_with_numbers(1, 0);
    ridl_subscriber *first = read_numbers("ros/numbers"), *second = read_numbers("ros/numbers_2");
    assert_shell(0, "ridl play in");
    assert_numbers(first, 7, 7);
    assert_numbers(second, 0, 0);
}

Test(play, mistakes_are_told_with_their_cause)
{
    finish_with_numbers(2, RIDL_MS(1));
    static const char *const cases[][2] = {
        {"absent", "absent"},
        {"in /nubmers", "did you mean '/numbers'"},
        {"in --exclude robot", "no node 'robot'"},
        {"in --exclude ridl.bag", "nothing to play"},
        {"in --start 1", "lasts 0.001 s"},
        {"in --map /numbers=camera/depth", "which carries a sensor_msgs/msg/Image"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        tool_await(tool_start("ridl play %s; echo status $?", cases[i][0]), cases[i][1]);
    assert_shell(1, "ridl play in /nubmers");
    assert_shell(2, "ridl play in --map /numbers");
    assert_shell(2, "ridl play in --rate 0");
}

Test(play, a_reader_of_another_version_of_the_type_is_refused)
{
    finish_with_numbers(1, 0);
    assert_shell(0, "mkdir -p odd_msgs/msg && echo 'int32 n' > odd_msgs/msg/Number.msg");
    write_contract("count", "namespace trial\nstream count { output n odd_msgs/msg/Number; "
                            "version 1.0; }");
    struct tool *player = tool_start("ridl play in --paused --map /numbers=counter:count");
    tool_await(player, "paused");
    ridl_subscriber *reader;
    assert_status(ridl_connect_subscriber(open_node("reader"),
                                          load_contract(NULL, "trial/count", NULL), "counter", NULL,
                                          &reader),
                  RIDL_MISMATCH, "RIHS01");
    tool_interrupt(player, 0);
}

Test(play, recording_what_is_played_gives_the_same_payloads_in_the_same_order)
{
    finish_with_numbers(3000, 1);
    const char *bags[] = {"in", "second", "third"};
    for (int i = 1; i < 3; i++) {
        struct tool *recorder = tool_start("ridl record -o %s", bags[i]);
        tool_await(recorder, "writing");
        assert_shell(0, "ridl play %s", bags[i - 1]);
        tool_interrupt(recorder, 0);
    }
    for (int i = 0; i < 3; i++)
        assert_shell(0, "ridl bag cat --json %s | sed 's/.*\"message\"//' > %d.txt", bags[i], i);
    assert_shell(0, "test $(wc -l < 0.txt) = 3000 && cmp 0.txt 1.txt && cmp 0.txt 2.txt");
}

static void *provide(const char *name, const char *text)
{
    write_contract(name, text);
    char id[32];
    snprintf(id, sizeof id, "trial/%s", name);
    return open_end(open_node("base"), load_contract(NULL, id, NULL), NULL);
}

static ridl_call accept_goal(ridl_server *server, int64_t number)
{
    ridl_call call;
    const void *goal;
    assert_ok(ridl_take_request(server, PATIENCE, &call, &goal));
    assert_equal(*(const int64_t *)goal, number);
    assert_ok(ridl_accept(server, call));
    return call;
}

static void end_once_cancelled(ridl_server *server, ridl_call call)
{
    assert_eventually(ridl_state(server, call).cancel_asked);
    assert_ok(ridl_finish(server, call, RIDL_CANCELLED, NULL));
}

Test(play, what_moves_a_robot_is_sent_only_if_named_and_a_goal_is_cancelled_as_it_was)
{
    ridl_subscriber *wheels =
        provide("drive", "namespace trial\nstream drive { input n int64; version 1.0; }");
    ridl_server *arm = provide("reach", "namespace trial\ncommand reach @interruptible "
                                        "{ input n int64; result n int64; version 1.0; }");
    struct tool *recorder = tool_start("ridl record --calls -o in");
    tool_await(recorder, "recording");
    tool_await(recorder, "recording");
    assert_shell(0, "ridl pub drive '{n: 5}'");
    assert_numbers(wheels, 5, 5);
    struct tool *sender = tool_start("ridl send reach '{n: 6}'");
    ridl_call call = accept_goal(arm, 6);
    kill(sender->child.pid, SIGINT);
    end_once_cancelled(arm, call);
    tool_finish(sender, 1);
    tool_interrupt(recorder, 0);
    unsetenv("RIDL_PATH");

    assert_shell(1, "ridl play in");
    struct tool *player = tool_start("ridl play in drive --include reach");
    assert_numbers(wheels, 5, 5);
    end_once_cancelled(arm, accept_goal(arm, 6));
    assert_true(strstr(tool_finish(player, 0), "played 2 messages"));

    ridl_close(wheels);
    assert_true(strstr(tool_finish(tool_start("ridl play in drive"), 1), "no provider"));
}

Test(corpus, a_real_recording_reaches_generated_code_over_iceoryx, .fini = fixture_close)
{
    const char *corpus = getenv("RIDL_CORPUS");
    if (!corpus || !*corpus)
        cr_skip_test("RIDL_CORPUS is not set");
    tool_fixture_open();
    use_transport("iceoryx");
    ridl_node *node = open_node("reader");
    prm_camera_depth_raw_subscriber *frames;
    hal_localization_pose_subscriber *poses;
    assert_ok(prm_camera_depth_raw_connect(node, NULL, NULL, &frames));
    assert_ok(hal_localization_pose_connect(node, NULL, NULL, &poses));
    assert_shell(0, "ridl play \"$RIDL_CORPUS/bags/rgbd_walk\" --rate max "
                    "--map /camera/depth=depth_raw --map /pose=hal/localization/pose");
    static const uint32_t sums[] = {0xd0eb528d, 0x4281c269, 0xa198f0d7, 0xd5fe2b34, 0xeae95b01};
    for (size_t i = 0; i < COUNT(sums); i++) {
        const sensor_msgs_Image *frame;
        assert_ok(prm_camera_depth_raw_take(frames, PATIENCE, &frame));
        assert_true(frame);
        assert_equal(crc32(0, ridl_items(frame, &frame->data), frame->data.count), sums[i]);
        const geometry_msgs_PoseStamped *pose;
        assert_ok(hal_localization_pose_take(poses, PATIENCE, &pose));
    }
    assert_same_text(ridl_transport(frames), "iceoryx");
}

#ifdef DEMO_FOLDER
/* In a checkout that has this build's programs, where nothing is built or installed. */
Test(play, the_demo_runs_its_consumer_on_a_recording)
{
    struct tool *recorder = tool_start("ridl record -o in");
    tool_await(recorder, "writing");
    assert_shell(0,
                 "mkdir tools build stubs && cp '" DEV_SCRIPT "' tools && "
                 "ln -s '" DEMO_FOLDER "' build/bin && ln -s /bin/true stubs/cmake && "
                 "printf '#!/bin/sh\\necho ii' >stubs/dpkg-query && chmod +x stubs/dpkg-query && "
                 "build/bin/demo-camera --seconds 0.1 && build/bin/demo-pose --seconds 0.1");
    tool_interrupt(recorder, 0);
    const char *said = assert_shell(0, "PATH=$PWD/stubs:$PATH tools/dev demo in");
    assert_contains(said, "640x480 32FC1");
    assert_contains(said, "position   ended at");
    assert_shell(0, "ridl record -o empty --duration 1ms");
    assert_contains(assert_shell(1, "PATH=$PWD/stubs:$PATH tools/dev demo empty"),
                    "no depth images");
}
#endif
