/* Writes to an input stream from a timer. Here the consumer is the one that publishes. */
#include "example/base/cmd_vel.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <stdio.h>

static double speed;

static void on_tick(void *publisher)
{
    geometry_msgs_Twist *velocity;
    check(example_base_cmd_vel_loan(publisher, 0, &velocity));
    velocity->linear.x = speed;

    /* With no base, or one whose queue is full, nothing is sent, now or later. So just go on. */
    static ridl_status previous = RIDL_OK;
    ridl_status status = example_base_cmd_vel_publish(publisher, velocity);
    if (status != RIDL_OK && status != previous)
        warnx("%s", ridl_last_error());
    previous = status;
}

int main(int argc, char **argv)
{
    const char *help = "Asks the base for SPEED, in m/s, 20 times a second until Ctrl-C.";
    speed = parse_number(parse_arguments(argc, argv, "SPEED", help)[0]);

    ridl_node *node;
    check(ridl_node_open("com.example.joystick", NULL, &node));
    example_base_cmd_vel_publisher *publisher;
    check(example_base_cmd_vel_connect(node, "com.example.wheels", NULL, &publisher));
    check(ridl_timer_open(node, RIDL_MS(50), on_tick, publisher, NULL));
    catch_ctrl_c(node);
    printf("sending %.2f m/s\n", speed);

    check(ridl_spin(node));
    catch_ctrl_c(NULL);
    ridl_node_close(node);
    return EXIT_SUCCESS;
}
