/* Reads depth frames and poses in place, a thread for each, until their providers have gone. */
#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/depth.h"
#include "robonix/prm/camera/depth_raw.h"

#include "examples/common/check.h"
#include "support/options.h"
#include "support/pixels.h"
#include "support/tally.h"

#include <pthread.h>
#include <stdio.h>

static struct options options;
static struct tally frames = {.name = "depth"}, poses = {.name = "pose"};
static struct pixels pixels;
static geometry_msgs_Point position;

static void read_depth(ridl_node *node)
{
    prm_camera_depth_subscriber *subscriber;
    check(prm_camera_depth_connect(node, NULL, NULL, &subscriber));
    warnx("reading pose and depth");

    const sensor_msgs_Image *frame;
    ridl_status status;
    while ((status = prm_camera_depth_take(subscriber, options.wait, &frame)) == RIDL_OK) {
        tally_add(&frames, subscriber, frame);
        pixels_add_metres(&pixels, frame);
        prm_camera_depth_release(subscriber, frame);
    }
    tally_end(&frames, status);
}

static void read_depth_raw(ridl_node *node)
{
    prm_camera_depth_raw_subscriber *subscriber;
    check(prm_camera_depth_raw_connect(node, NULL, NULL, &subscriber));
    warnx("reading pose and depth_raw");

    const sensor_msgs_Image *frame;
    ridl_status status;
    while ((status = prm_camera_depth_raw_take(subscriber, options.wait, &frame)) == RIDL_OK) {
        tally_add(&frames, subscriber, frame);
        pixels_add_millimetres(&pixels, frame);
        prm_camera_depth_raw_release(subscriber, frame);
    }
    tally_end(&frames, status);
}

static void *read_poses(void *argument)
{
    hal_localization_pose_subscriber *subscriber = argument;
    const geometry_msgs_PoseStamped *sample;
    ridl_status status;
    while ((status = hal_localization_pose_take(subscriber, options.wait, &sample)) == RIDL_OK) {
        tally_add(&poses, subscriber, sample);
        position = sample->pose.position;
        hal_localization_pose_release(subscriber, sample);
    }
    tally_end(&poses, status);
    return NULL;
}

int main(int argc, char **argv)
{
    options = consumer_options(argc, argv);

    ridl_node *node;
    check(ridl_node_open("com.example.consumer", NULL, &node));
    /* The first NULL names no provider: it means the only one, whenever that appears. */
    hal_localization_pose_subscriber *subscriber;
    check(hal_localization_pose_connect(node, NULL, NULL, &subscriber));

    pthread_t thread;
    if (pthread_create(&thread, NULL, read_poses, subscriber) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
    if (options.raw)
        read_depth_raw(node);
    else
        read_depth(node);
    pthread_join(thread, NULL);
    ridl_node_close(node);

    if (tally_print(&frames))
        pixels_print(&pixels);
    if (tally_print(&poses))
        printf("  position   ended at x %.2f m, y %.2f m\n", position.x, position.y);
    bool good = tally_is_whole(&frames) && tally_is_whole(&poses) && pixels.refused == 0;
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
