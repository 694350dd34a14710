/* Sends a goal, and blocks for each of its updates: acceptance, progress and the result. */
#include "robonix/hal/base/motion_cmd.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"

#include <stdio.h>

static void print_update(const ridl_update *update)
{
    const nav_msgs_Odometry *odometry = hal_base_motion_cmd_progress_of(update);
    const robonix_msg_CommandResult *result = hal_base_motion_cmd_result_of(update);
    if (update->stage == RIDL_ACCEPTED)
        puts("accepted");
    else if (odometry)
        printf("x %.2f m\n", odometry->pose.pose.position.x);
    else if (result)
        printf("result: %s\n", ridl_string(result, &result->message));
    else
        warnx("%s: %s", ridl_status_name(update->outcome), update->reason);
}

int main(int argc, char **argv)
{
    char **arguments = parse_arguments(argc, argv, "SPEED", "Drives the base at SPEED, in m/s.");
    double speed = parse_number(arguments[0]);

    ridl_node *node;
    check(ridl_node_open("com.example.driver", NULL, &node));
    hal_base_motion_cmd_client *client;
    check(hal_base_motion_cmd_connect(node, "com.example.base", NULL, &client));
    /* Sending never waits, not even for a provider. */
    check(ridl_wait_for_peers(client, 1, RIDL_MS(5000)));

    geometry_msgs_Twist *velocity;
    check(hal_base_motion_cmd_loan(client, 0, &velocity));
    velocity->linear.x = speed;
    /* 5 s to be accepted and 30 s in all, so an outcome is sure to come. */
    ridl_call call;
    check(hal_base_motion_cmd_send(client, velocity, RIDL_MS(5000), RIDL_MS(30000), &call));

    ridl_update update;
    do {
        check(hal_base_motion_cmd_next(client, call, RIDL_FOREVER, &update));
        print_update(&update);
        hal_base_motion_cmd_release(client, update.message);
    } while (update.stage != RIDL_DONE);

    ridl_node_close(node);
    return update.outcome == RIDL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
