/* A localizer: a robot drives in a circle and publishes its pose at 1 kHz. */
#include "robonix/hal/localization/pose.h"

#include "examples/common/check.h"
#include "support/options.h"
#include "support/pace.h"

#include <math.h>

enum {
    RATE_HZ = 1000
};

int main(int argc, char **argv)
{
    struct options options = pose_options(argc, argv);

    ridl_node *node;
    check(ridl_node_open("com.example.localizer", NULL, &node));
    hal_localization_pose_publisher *publisher;
    check(hal_localization_pose_provide(node, NULL, &publisher));
    warnx("providing %s", ridl_channel(publisher));
    /* A sensor need not wait for anyone. This one does, so that its reader sees every sample. */
    check(ridl_wait_for_peers(publisher, 1, options.wait));

    struct pace pace = pace_start(RATE_HZ, options.seconds);
    while (pace_next(&pace)) {
        geometry_msgs_PoseStamped *sample;
        check(hal_localization_pose_loan(publisher, 0, &sample));
        sample->header.stamp = wall_time();
        ridl_set_string(sample, &sample->header.frame_id, "map");

        double heading = 0.5 * pace.seconds;
        sample->pose.position.x = sin(heading);
        sample->pose.position.y = 1 - cos(heading);
        sample->pose.orientation.z = sin(heading / 2);
        sample->pose.orientation.w = cos(heading / 2);
        check(hal_localization_pose_publish(publisher, sample));
    }

    ridl_node_close(node);
    return EXIT_SUCCESS;
}
