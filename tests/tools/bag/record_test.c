#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/intrinsics.h"
#include "tests/runtime/frames.h"
#include "tests/tools/bag/bags.h"
#include "tools/bag/recorder.h"

#define POSES "/slam/robonix/hal/localization/pose"

TOOL_SUITE(record);

typedef hal_localization_pose_publisher Slam;

static Slam *provide_poses(ridl_node *node)
{
    Slam *slam;
    assert_ok(hal_localization_pose_provide(node, NULL, &slam));
    return slam;
}

static void send_poses(Slam *slam, int32_t first, int32_t count)
{
    for (int32_t i = first; i < first + count; i++) {
        geometry_msgs_PoseStamped *pose;
        assert_true(hal_localization_pose_loan(slam, 0, &pose) == RIDL_OK);
        pose->header.stamp.sec = i;
        assert_ok(hal_localization_pose_publish(slam, pose));
    }
}

/* The bag has no others, and is whole. */
static void check_poses(const char *path, int32_t first, int32_t count, uint64_t lost)
{
    bag_reader *reader = open_reader(path);
    assert_equal(channel_named(reader, POSES)->lost, lost);
    for (int32_t i = first, stamp; i < first + count; i++) {
        const bag_message *message = next_message(reader);
        assert_true(message);
        memcpy(&stamp, (const char *)message->data + 4, sizeof stamp);
        assert_equal(stamp, i);
    }
    assert_true(!next_message(reader));
    bag_close(reader);
}

static struct tool *start_recording(const char *arguments)
{
    struct tool *tool = tool_start("ridl record -o bag %s", arguments);
    tool_await(tool, "writing bag");
    return tool;
}

SharedRingTest(record, a_late_burst_of_10000_poses_is_whole_though_its_provider_leaves_at_once)
{
    struct tool *tool = start_recording("");
    ridl_node *node = open_node("slam");
    send_poses(provide_poses(node), 0, 10000);
    close_node(node);
    assert_contains(tool_interrupt(tool, 0), "has 10000 messages on 1 channel");
    check_poses("bag", 0, 10000, 0);
}

Test(record, loss_is_stored_and_reported_and_slows_no_publisher)
{
    Slam *slam = provide_poses(open_node("slam"));
    struct tool *tool = start_recording("");
    child_pause(tool->child);
    send_poses(slam, 0, 20000);
    child_resume(tool->child);
    assert_contains(tool_interrupt(tool, 0), POSES " lost 4000\n");
    check_poses("bag", 4000, 16000, 4000);
    assert_shell(0, "truncate -s -40 bag/bag_0.mcap && ridl bag recover bag");
    check_poses("bag_recovered", 4000, 16000, 4000);
}

Test(record, a_paused_recorder_holds_no_provider_for_long_and_counts_what_it_missed)
{
    struct tool *tool = start_recording("");
    child_pause(tool->child);
    Slam *slam = provide_poses(open_node("slam"));
    send_poses(slam, 0, 7);
    child_resume(tool->child);
    tool_await(tool, "recording slam:");
    send_poses(slam, 7, 2);
    tool_interrupt(tool, 0);
    check_poses("bag", 7, 2, 7);
}

Test(record, a_paused_recorder_is_waited_for_once_and_tells_of_a_provider_that_it_missed)
{
    struct tool *tool = start_recording("");
    ridl_node *node = open_node("slam");
    Slam *slam = provide_poses(node);
    send_poses(slam, 0, 1);
    child_pause(tool->child);
    ridl_close(slam);
    slam = provide_poses(node);
    send_poses(slam, 1, 7);
    /* If each of these waited for its second, the test would run out of time. */
    ridl_node *brief = open_node("brief");
    for (int i = 0; i < 100; i++)
        ridl_close(provide_poses(brief));
    provide_poses(open_node("last"));
    child_resume(tool->child);
    tool_await(tool,
               "cannot record brief:robonix/hal/localization/pose: its provider came and went");
    tool_await(tool, "recording last:");
    send_poses(slam, 8, 2);
    tool_interrupt(tool, 1);
    check_poses("bag", 0, 10, 0);
}

Test(record, a_low_limit_on_descriptors_is_raised_or_else_reported)
{
    for (char name[] = "a"; *name < 'u'; ++*name)
        provide_poses(open_node(name));
    assert_contains(assert_shell(0, "ulimit -Sn 40; ridl record -o all --duration 1ms"),
                    "on 20 channels");
    const char *said = assert_shell(1, "ulimit -n 40; ridl record -o some --duration 1ms");
    assert_contains(said, "Too many open files");
    assert_contains(said, "some channels could not be recorded");
}

Test(record, five_seconds_of_the_demo_wait_in_memory_for_a_stalled_disk)
{
    Slam *slam = provide_poses(open_node("slam"));
    Camera *camera = open_camera(NULL);
    bag_writer *writer;
    bag_recorder *recorder;
    assert_bag_ok(bag_create("bag", WRITING(.compression = BAG_LZ4), &writer));
    assert_bag_ok(bag_recorder_open(open_node("recorder"), writer, NULL, &recorder));
    disk_is_stalled = true;
    for (int32_t frame = 0; frame < 5 * 30; frame++) {
        Frame *image;
        assert_true(prm_camera_depth_loan(camera, VGA, &image) == RIDL_OK);
        assert_true(ridl_alloc(image, &image->data, VGA));
        assert_ok(prm_camera_depth_publish(camera, image));
        send_poses(slam, frame * 34, 34);
        assert_bag_ok(bag_recorder_step(recorder));
    }
    assert_bag_ok(bag_wait(writer, 0));
    disk_is_stalled = false;
    assert_bag_ok(bag_recorder_drain(recorder));
    bag_recorder_close(recorder);
    finish_writing(writer);
    assert_contains(assert_shell(0, "ridl bag info bag"), "messages  5250, and 0 lost");
}

static uint64_t messages_on_disk(void)
{
    bag_reader *reader = open_reader("bag");
    uint64_t count = bag_summary_of(reader)->message_count;
    bag_close(reader);
    return count;
}

Test(record, what_a_killed_recorder_leaves_can_be_recovered)
{
    Slam *slam = provide_poses(open_node("slam"));
    struct tool *tool = start_recording("--compression zstd");
    send_poses(slam, 0, 5);
    assert_eventually(messages_on_disk() == 5); /* though its chunk is far from full */
    child_kill(tool->child);
    assert_contains(assert_shell(1, "ridl bag info bag"), "cut short");
    assert_contains(assert_shell(0, "ridl bag recover bag"), "has 5 messages");
    check_poses("bag_recovered", 0, 5, 0);
    assert_contains(assert_shell(1, "ridl record -o bag"), "never overwritten");
    assert_equal(messages_on_disk(), 5);
}

Test(record, a_disk_that_takes_no_more_ends_it_with_the_cause_and_a_whole_bag)
{
    Camera *camera = open_camera(NULL);
    struct tool *tool = tool_start("prlimit --fsize=3000000 ridl record -o bag");
    tool_await(tool, "writing bag");
    send_frames(camera, 1, 3, VGA);
    assert_contains(tool_finish(tool, 1), "cannot write bag/bag_0.mcap: File too large");
    assert_contains(assert_shell(0, "ridl bag info bag"), "messages  2, and 1 lost");
}

Test(record, chosen_channels_are_recorded_with_their_history)
{
    prm_camera_intrinsics_publisher *lens;
    sensor_msgs_CameraInfo *info;
    assert_ok(prm_camera_intrinsics_provide(open_node("3d.cam"), PUBLISHING(.history = 2), &lens));
    for (uint32_t i = 1; i <= 3; i++) {
        assert_true(prm_camera_intrinsics_loan(lens, 0, &info) == RIDL_OK);
        info->width = i;
        assert_ok(prm_camera_intrinsics_publish(lens, info));
    }
    open_camera(NULL);
    provide_poses(open_node("other"));
    const char *said = assert_shell(0, "ridl record -o bag --duration 1ms --exclude other "
                                       "intrinsics pose slam:depth");
    assert_contains(said, "has 2 messages on 1 channel");
    assert_contains(said, "no node ever provided slam:depth");
    bag_reader *reader = open_reader("bag");
    assert_equal(channel_named(reader, "/_3d_cam/robonix/prm/camera/intrinsics")->history, 2);
    const bag_message *first = next_message(reader);
    assert_true(first->sequence == 2 && first->publish_time < first->time);
    bag_close(reader);
    assert_contains(assert_shell(2, "ridl record --max-size 1x"), "takes a size");
    assert_contains(assert_shell(2, "ridl record --compression zip"), "none, zstd or lz4");
}

Test(record, a_provider_that_returns_keeps_its_channel_unless_its_type_has_changed)
{
    struct tool *tool = start_recording("");
    const char *types[] = {"int32", "int32", "string", "int32"};
    for (size_t i = 0; i < COUNT(types); i++) {
        assert_shell(0,
                     "mkdir -p p && echo 'namespace t stream v { output v %s; version 1.0; }' "
                     ">p/v.ridl && RIDL_PATH=p ridl pub -n 1 n:t/v '{v: %zu}'",
                     types[i], i);
    }
    assert_contains(tool_interrupt(tool, 0), "has 4 messages on 2 channels");
    assert_same_text(assert_shell(0, "ridl bag cat --json bag | sed 's/\"time_ns.*message\"://'"),
                     "{\"topic\":\"/n/t/v\",{\"v\":0}}\n{\"topic\":\"/n/t/v\",{\"v\":1}}\n"
                     "{\"topic\":\"/n/t/v_2\",{\"v\":\"2\"}}\n{\"topic\":\"/n/t/v\",{\"v\":3}}\n");
}

Test(record, calls_that_overlap_and_end_badly_pair_up)
{
    write_contract("job", "namespace t command job @interruptible { result n int8; version 1.0; }");
    const ridl_contract *contract = load_contract(NULL, "t/job", NULL);
    ridl_server *server = open_end(open_node("worker"), contract, NULL);
    ridl_client *client = open_end(open_node("boss"), contract, "worker");
    struct tool *tool = start_recording("job");
    ridl_call sent[2], taken[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(ridl_send_request(client, NULL, PATIENCE, RIDL_FOREVER, &sent[i]));
        assert_ok(ridl_take_request(server, PATIENCE, &taken[i], &(const void *){NULL}));
    }
    assert_ok(ridl_reject(server, taken[1], "busy"));
    assert_ok(ridl_accept(server, taken[0]));
    assert_ok(ridl_cancel(client, sent[0]));
    assert_eventually(ridl_state(server, taken[0]).cancel_asked);
    assert_ok(ridl_finish(server, taken[0], RIDL_CANCELLED, NULL));
    tool_interrupt(tool, 0);
    assert_same_text(assert_shell(0, "ridl bag cat --json bag /worker/t/job/events | "
                                     "sed 's/.*message\"://; s/\"[a-z]*\"://g' | tr -d '{}\"'"),
                     "1,request,boss,,\n2,request,boss,,\n2,outcome,boss,RIDL_REJECTED,busy\n"
                     "1,accepted,boss,,\n1,cancel,boss,,\n1,outcome,boss,RIDL_CANCELLED,\n");
}
