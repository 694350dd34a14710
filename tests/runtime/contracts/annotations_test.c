#include "robonix/hal/arm/arm_control.h"
#include "robonix/hal/arm/get_params.h"
#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/intrinsics.h"
#include "tests/runtime/contracts/dynamic.h"
#include "tests/support/shell.h"

#include <stdio.h>

RUNTIME_SUITE(annotations);

/* The contract t/x, of the given kind, annotations and fields. */
static void write_x(const char *kind, const char *annotations, const char *fields)
{
    char text[1024];
    snprintf(text, sizeof text,
             "namespace t import geometry_msgs/msg/PoseStamped import std_msgs/msg/Header\n"
             "%s x %s { %s version 1.0; }",
             kind, annotations, fields);
    write_contract("x", text);
}

Test(annotations, a_required_interface_must_be_provided_by_the_same_node)
{
    ridl_node *arm = open_node("arm");
    hal_arm_arm_control_server *control;
    open_end(open_node("other"), &hal_arm_get_params_contract, NULL);
    open_end(arm, &hal_arm_get_params_contract, "other");
    assert_status(hal_arm_arm_control_provide(arm, NULL, &control), RIDL_INVALID,
                  "requires the interface robonix/hal/arm/get_params");
    open_end(arm, &hal_arm_arm_control_contract, "other"); /* a consumer needs nothing */
    open_end(arm, &hal_arm_get_params_contract, NULL);
    assert_ok(hal_arm_arm_control_provide(arm, NULL, &control));
}

Test(annotations, each_of_several_required_interfaces_counts)
{
    write_x("stream",
            "@requires_interface(\"robonix/hal/arm/get_params\") @requires_interface(\"t/y\")",
            "output a int8;");
    ridl_node *arm = open_node("arm");
    open_end(arm, &hal_arm_get_params_contract, NULL);
    ridl_publisher *publisher;
    assert_status(ridl_provide_publisher(arm, load_contract(NULL, "t/x", NULL), NULL, &publisher),
                  RIDL_INVALID, "t/y");
}

static uint64_t first_for_a_late_reader(const ridl_publisher_options *options)
{
    ridl_node *node = open_node("camera");
    prm_camera_intrinsics_publisher *publisher;
    assert_ok(prm_camera_intrinsics_provide(node, options, &publisher));
    for (int i = 0; i < 5; i++) {
        sensor_msgs_CameraInfo *info;
        assert_ok(prm_camera_intrinsics_loan(publisher, 0, &info));
        assert_ok(prm_camera_intrinsics_publish(publisher, info));
    }
    ridl_subscriber *late = open_end(node, &prm_camera_intrinsics_contract, "camera");
    const void *message;
    assert_ok(ridl_take(late, PATIENCE, &message));
    uint64_t sequence = ridl_info(late, message).sequence;
    close_node(node);
    return sequence;
}

Test(annotations, history_gives_a_late_reader_the_intrinsics_unless_the_option_overrides_it)
{
    assert_equal(first_for_a_late_reader(NULL), 5);
    assert_equal(first_for_a_late_reader(PUBLISHING(.history = 3)), 3);
}

Test(annotations, a_history_that_is_no_count_is_refused)
{
    static const char *const bad[] = {"@history", "@history(-1)", "@history(1.5)", "@history(all)",
                                      "@history(\"\")"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        write_x("stream", bad[i], "output a int8;");
        assert_contains(assert_shell(1, "'" RIDLC "' --check t/x"), "x.ridl:2:");
    }
    write_x("stream", "@history(16001)", "output a int8;");
    ridl_publisher *publisher;
    assert_status(
        ridl_provide_publisher(open_node("n"), load_contract(NULL, "t/x", NULL), NULL, &publisher),
        RIDL_INVALID, "up to 16000");
}

Test(annotations, another_minor_version_connects_only_if_the_hashes_agree)
{
    ridl_node *node = open_node("n");
    write_x("query", "", "request a Header; response b int8;");
    open_end(node, load_contract(NULL, "t/x", NULL), NULL);
    write_contract("x", "namespace t query x { request renamed std_msgs/msg/Header; "
                        "response b int8 @desc(\"New\"); version 1.4; }");
    assert_ok(
        ridl_wait_for_peers(open_end(node, load_contract(NULL, "t/x", NULL), "n"), 1, PATIENCE));
    write_contract("x", "namespace t query x { request a std_msgs/msg/Header; "
                        "response b int16; version 1.4; }");
    ridl_client *client;
    assert_status(ridl_connect_client(node, load_contract(NULL, "t/x", NULL), "n", NULL, &client),
                  RIDL_MISMATCH, "hashes");
}

static void *in_frame(geometry_msgs_PoseStamped *pose, const char *frame)
{
    assert_ok(ridl_set_string(pose, &pose->header.frame_id, frame));
    return pose;
}

static void assert_frame(const geometry_msgs_PoseStamped *pose, const char *frame)
{
    assert_true(pose);
    assert_equal(strcmp(ridl_string(pose, &pose->header.frame_id), frame), 0);
}

Test(annotations, frame_fills_an_empty_id_and_refuses_another)
{
    ridl_node *node = open_node("n");
    ridl_publisher *publisher = open_end(node, &hal_localization_pose_contract, NULL);
    ridl_subscriber *subscriber = open_end(node, &hal_localization_pose_contract, "n");
    static const char *const frames[] = {"odom", "", "ma", "map", "maps", "mop"};
    for (size_t i = 0; i < 3 * COUNT(frames); i++) { /* so a refusal must end its loan */
        const char *frame = frames[i % COUNT(frames)];
        void *pose;
        const void *taken;
        assert_ok(ridl_loan(publisher, 0, &pose));
        ridl_status status = ridl_publish(publisher, in_frame(pose, frame));
        if (*frame && strcmp(frame, "map") != 0) {
            assert_status(status, RIDL_INVALID, "@frame is 'map'");
            assert_status(ridl_take(subscriber, 0, &taken), RIDL_TIMEOUT, NULL);
            continue;
        }
        assert_ok(ridl_take(subscriber, PATIENCE, &taken));
        assert_frame(taken, "map");
        assert_ok(ridl_release(subscriber, taken));
    }
}

Test(annotations, frame_holds_for_goals_progress_and_results)
{
    write_x("command", "@frame(\"map\")",
            "input a PoseStamped; output b PoseStamped @frame(\"odom\"); result c PoseStamped;");
    ridl_node *node = open_node("n");
    const ridl_contract *contract = load_contract(NULL, "t/x", NULL);
    ridl_server *server = open_end(node, contract, NULL);
    ridl_client *client = open_end(node, contract, "n");
    void *pose;
    assert_ok(ridl_loan_request(client, 0, &pose));
    assert_status(ridl_call_and_wait(client, in_frame(pose, "odom"), PATIENCE, NULL), RIDL_INVALID,
                  "'odom'");
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));

    for (int is_wrong = 0; is_wrong < 2; is_wrong++) {
        ridl_call call;
        const void *goal;
        assert_ok(ridl_loan_request(client, 0, &pose));
        assert_ok(ridl_send_request(client, pose, PATIENCE, RIDL_FOREVER, NULL));
        assert_ok(ridl_take_request(server, PATIENCE, &call, &goal));
        assert_frame(goal, "map");
        assert_ok(ridl_accept(server, call));
        assert_ok(ridl_loan_progress(server, call, 0, &pose));
        assert_status(ridl_send_progress(server, call, in_frame(pose, "map")), RIDL_INVALID,
                      "odom");
        assert_ok(ridl_loan_progress(server, call, 0, &pose));
        assert_ok(ridl_send_progress(server, call, pose));
        assert_ok(ridl_loan_result(server, call, 0, &pose));
        assert_equal(ridl_finish(server, call, RIDL_OK, in_frame(pose, is_wrong ? "odom" : "")),
                     is_wrong ? RIDL_INVALID : RIDL_OK);

        ridl_update updates[3];
        for (size_t i = 0; i < COUNT(updates); i++)
            assert_ok(ridl_next_update(client, RIDL_ANY_CALL, PATIENCE, &updates[i]));
        assert_frame(updates[1].message, "odom");
        if (is_wrong)
            assert_contains(updates[2].reason, "@frame is 'map'");
        else
            assert_frame(updates[2].message, "map");
    }
}

/* `expected` has pairs of a path and the text that must be there, and then NULL. */
static void check_filled(const char *annotations, const char *fields, const char *const *expected)
{
    write_x("stream", annotations, fields);
    ridl_node *node = open_node("n");
    const ridl_contract *contract = load_contract(NULL, "t/x", NULL);
    ridl_publisher *publisher = open_end(node, contract, NULL);
    ridl_subscriber *subscriber = open_end(node, contract, "n");
    void *loan;
    const void *message;
    assert_ok(ridl_loan(publisher, 0, &loan));
    assert_ok(ridl_publish(publisher, loan));
    assert_ok(ridl_take(subscriber, PATIENCE, &message));
    for (; *expected; expected += 2) {
        const ridl_str *handle = field_of(message, contract->types[RIDL_ROLE_OUTPUT], expected[0]);
        cr_expect_str_eq(ridl_string(message, handle), expected[1], "%s of %s", *expected, fields);
    }
    close_node(node);
}

#define assert_filled(annotations, fields, ...)                                                    \
    check_filled(annotations, fields, (const char *const[]){__VA_ARGS__, NULL})

Test(annotations, a_fields_frame_wins_over_the_interfaces)
{
    assert_filled("@frame(map)", "output a PoseStamped;", "header.frame_id", "map");
    assert_filled("@frame(map)", "output a Header @frame(odom);", "frame_id", "odom");
    assert_filled("@frame(map)", "output a PoseStamped @frame(odom); output b PoseStamped;",
                  "a.header.frame_id", "odom", "b.header.frame_id", "map");
    assert_filled("", "output a PoseStamped; output b PoseStamped @frame(odom);",
                  "a.header.frame_id", "", "b.header.frame_id", "odom");
    assert_filled("@frame(map)", "output a Header[2]; output frame_id string;", "frame_id", "");
}

Test(annotations, a_frame_reaches_the_headers_of_its_own_field_and_no_others)
{
    assert_filled("", "output header Header; output b PoseStamped @frame(odom);", "header.frame_id",
                  "", "b.header.frame_id", "odom");
    assert_filled("@frame(map)", "output header Header; output b PoseStamped;", "header.frame_id",
                  "map", "b.header.frame_id", "map");
    assert_filled("", "output depth robonix_msg/msg/RGBD @frame(eye);", "rgb.header.frame_id",
                  "eye", "depth.header.frame_id", "eye");
    assert_filled("@frame(eye)", "output a robonix_msg/msg/RGBD; output b int8;",
                  "a.rgb.header.frame_id", "eye");
}
