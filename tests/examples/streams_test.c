/* The examples of an input stream, and of two streams in one loop. */
#include "example/base/cmd_vel.h"
#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/depth.h"

#include "tests/examples/program.h"
#include "tests/support/checks.h"
#include "tests/support/domain.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(streams, .init = programs_open, .fini = test_domain_close, .timeout = 60);

static struct program base, sender, pairing;
static ridl_node *node;
static hal_localization_pose_publisher *poses;
static prm_camera_depth_publisher *frames;

Test(streams, the_base_follows_an_earlier_sender_and_stops_without_it)
{
    program_start(&sender, "example-velocity-sender", "0.5");
    program_await(&sender, "no provider");
    program_start(&base, "example-velocity-base");
    program_await(&base, "0.50 m/s, from com.example.joystick\n");
    program_interrupt(&sender, 0, "sending 0.50 m/s");
    program_await(&base, "stopped: no fresh command\n");
    program_interrupt(&base, 0, "providing");
}

static void publish_speed(example_base_cmd_vel_publisher *publisher, double speed)
{
    geometry_msgs_Twist *velocity;
    assert_ok(example_base_cmd_vel_loan(publisher, 0, &velocity));
    cr_assert(velocity);
    velocity->linear.x = speed;
    assert_ok(example_base_cmd_vel_publish(publisher, velocity));
}

Test(streams, a_base_that_was_paused_never_acts_on_stale_commands)
{
    program_start(&base, "example-velocity-base");
    example_base_cmd_vel_publisher *publisher;
    assert_ok(ridl_node_open("com.example.test", NULL, &node));
    assert_ok(example_base_cmd_vel_connect(node, "com.example.wheels", NULL, &publisher));
    assert_ok(ridl_wait_for_peers(publisher, 1, RIDL_FOREVER));
    program_await_ready(&base);

    kill(base.child.pid, SIGSTOP);
    cr_assert_eq(waitpid(base.child.pid, NULL, WUNTRACED), base.child.pid);
    for (int i = 0; i < 3; i++)
        publish_speed(publisher, 9);
    usleep(250 * 1000); /* past the base's max_age */
    kill(base.child.pid, SIGCONT);

    /* On a busy machine a later command can go stale too. */
    do
        publish_speed(publisher, 0.5);
    while (poll(&(struct pollfd){base.pipe, POLLIN, 0}, 1, 100) == 0);
    program_interrupt(&base, 0, " stale commands\n0.50 m/s, from com.example.test\n");
    cr_expect_null(strstr(base.output, "9.00"), "%s", base.output);
    ridl_node_close(node);
}

static void start_pairing(void)
{
    program_start(&pairing, "example-pairing-consumer");
    program_await_ready(&pairing);
}

static void provide_sensors(void)
{
    start_pairing();
    assert_ok(ridl_node_open("com.example.test", NULL, &node));
    assert_ok(hal_localization_pose_provide(node, NULL, &poses));
    assert_ok(prm_camera_depth_provide(node, NULL, &frames));
    assert_ok(ridl_wait_for_peers(poses, 1, RIDL_FOREVER));
    assert_ok(ridl_wait_for_peers(frames, 1, RIDL_FOREVER));
}

static builtin_interfaces_Time stamp(int ms)
{
    return (builtin_interfaces_Time){ms / 1000, (uint32_t)(ms % 1000 * 1000000)};
}

/* Its x tells its time. */
static void publish_pose(int ms)
{
    geometry_msgs_PoseStamped *pose;
    assert_ok(hal_localization_pose_loan(poses, 0, &pose));
    cr_assert(pose);
    pose->header.stamp = stamp(ms);
    pose->pose.position.x = ms / 1000.0;
    assert_ok(hal_localization_pose_publish(poses, pose));
}

static void publish_frame(int ms)
{
    sensor_msgs_Image *frame;
    assert_ok(prm_camera_depth_loan(frames, 0, &frame));
    cr_assert(frame);
    frame->header.stamp = stamp(ms);
    assert_ok(prm_camera_depth_publish(frames, frame));
}

Test(streams, a_frame_gets_the_nearest_pose_whether_earlier_or_later)
{
    provide_sensors();
    publish_pose(990);
    publish_frame(993);
    publish_frame(998);
    publish_pose(1000);
    publish_pose(1010);
    publish_frame(1004);
    program_await(&pairing, "frame 3");
    program_interrupt(&pairing, 0,
                      "frame 1: x 0.990 m, y 0.000 m, -3.0 ms away\n"
                      "frame 2: x 1.000 m, y 0.000 m, +2.0 ms away\n"
                      "frame 3: x 1.000 m, y 0.000 m, -4.0 ms away\n");
    ridl_node_close(node);
}

Test(streams, frames_go_on_without_poses)
{
    provide_sensors();
    for (int i = 1; i <= 10; i++)
        publish_frame(i);
    program_await(&pairing, "frame 1: no pose\nframe 2: no pose\nframe 3: no pose\n");
    publish_pose(20);
    program_await(&pairing, "frame 10:");
    program_interrupt(&pairing, 0, "frame 4: x 0.020 m, y 0.000 m, +16.0 ms away\n");
    ridl_node_close(node);
}

Test(streams, pairing_runs_against_the_demos_sensors)
{
    struct program camera, pose;
    start_pairing();
    program_start(&pose, "demo-pose", "--seconds=1000");
    program_start(&camera, "demo-camera", BRIEFLY);
    program_finish(&camera, 0, "providing");
    program_await(&pairing, "frame 6: x ");
    program_interrupt(&pose, 128 + SIGINT, "providing");
    program_interrupt(&pairing, 0, "frame 1: x ");
}
