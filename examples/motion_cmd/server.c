/* Runs a command with blocking calls: accept or reject, progress, and one result. */
#include "robonix/hal/base/motion_cmd.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define TOP_SPEED 1.0
#define STEP_SECONDS 0.1
#define STEPS 5

static hal_base_motion_cmd_server *server;
static double x;

static void report(ridl_call call, const geometry_msgs_Twist *velocity)
{
    nav_msgs_Odometry *odometry;
    check(hal_base_motion_cmd_loan_progress(server, call, 0, &odometry));
    ridl_set_string(odometry, &odometry->header.frame_id, "odom");
    odometry->pose.pose.position.x = x;
    odometry->twist.twist = *velocity;
    check(hal_base_motion_cmd_progress(server, call, odometry));
}

static void drive(ridl_call call, const geometry_msgs_Twist *velocity)
{
    /* This command has no cancel, but the provider can see that nobody is waiting. */
    int step = 0;
    for (; step < STEPS && !interrupted && !ridl_state(server, call).abandoned; step++) {
        usleep((useconds_t)(STEP_SECONDS * 1e6));
        x += velocity->linear.x * STEP_SECONDS;
        report(call, velocity);
    }

    robonix_msg_CommandResult *result;
    check(hal_base_motion_cmd_loan_result(server, call, 0, &result));
    result->success = step == STEPS;
    ridl_set_string(result, &result->message, result->success ? "at rest" : "stopped early");
    printf("%s at x %.2f m\n", ridl_string(result, &result->message), x);
    check(
        hal_base_motion_cmd_finish(server, call, result->success ? RIDL_OK : RIDL_FAILED, result));
}

int main(int argc, char **argv)
{
    parse_arguments(argc, argv, NULL,
                    "Drives straight for half a second for each goal, until Ctrl-C.");

    ridl_node *node;
    check(ridl_node_open("com.example.base", NULL, &node));
    check(hal_base_motion_cmd_provide(node, NULL, &server));
    catch_ctrl_c(NULL);
    printf("providing %s\n", ridl_channel(server));

    while (!interrupted) {
        ridl_call call;
        const geometry_msgs_Twist *velocity;
        ridl_status status = hal_base_motion_cmd_take(server, RIDL_MS(100), &call, &velocity);
        if (status == RIDL_TIMEOUT)
            continue;
        check(status);
        if (!islessequal(fabs(velocity->linear.x), TOP_SPEED))
            check(hal_base_motion_cmd_reject(server, call, "that is beyond the top speed"));
        else if (hal_base_motion_cmd_accept(server, call) == RIDL_OK)
            drive(call, velocity);
    }

    ridl_node_close(node);
    return EXIT_SUCCESS;
}
