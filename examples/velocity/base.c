/* Provides an input stream: any number of senders write, and this reads. A command that has grown
 * old in the queue is never acted on. */
#include "example/base/cmd_vel.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_AGE RIDL_MS(200)

static double speed;
static int64_t commanded_at;

static void on_command(const geometry_msgs_Twist *velocity, const ridl_sample_info *info,
                       void *user)
{
    (void)user;
    if (info->lost)
        printf("dropped %" PRIu64 " stale commands\n", info->lost);
    if (velocity->linear.x != speed)
        printf("%.2f m/s, from %s\n", velocity->linear.x, info->sender);
    speed = velocity->linear.x;
    commanded_at = info->publish_time;
}

/* max_age keeps old commands out, but only a timer notices that there are no new ones. */
static void on_watchdog(void *user)
{
    (void)user;
    if (speed != 0 && ridl_monotonic_ns() - commanded_at > MAX_AGE) {
        speed = 0;
        puts("stopped: no fresh command");
    }
}

int main(int argc, char **argv)
{
    parse_arguments(argc, argv, NULL, "Follows fresh velocity commands, until Ctrl-C.");

    ridl_node *node;
    check(ridl_node_open("com.example.wheels", NULL, &node));
    const ridl_subscriber_options options = {.max_age = MAX_AGE};
    example_base_cmd_vel_subscriber *subscriber;
    check(example_base_cmd_vel_provide(node, &options, &subscriber));
    check(example_base_cmd_vel_on_sample(subscriber, on_command, NULL));
    check(ridl_timer_open(node, MAX_AGE / 4, on_watchdog, NULL, NULL));
    catch_ctrl_c(node);
    printf("providing %s\n", ridl_channel(subscriber));

    check(ridl_spin(node));
    catch_ctrl_c(NULL);
    ridl_node_close(node);
    return EXIT_SUCCESS;
}
