/* Pairs each depth frame with the pose nearest to it in time: two streams in one loop. That pose
 * may be yet to come, so the frame is kept, in place, until a later pose has been seen. */
#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/depth.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    POSES_REMEMBERED = 1024,
    MOST_FRAMES_KEPT = 8
};

/* Two rings. Poses are small, so they are copied; frames are not. */
static struct timed_pose {
    int64_t time;
    geometry_msgs_Pose pose;
} poses[POSES_REMEMBERED];
static const sensor_msgs_Image *frames[MOST_FRAMES_KEPT];
static size_t poses_seen, frames_seen, frames_paired;
static int64_t newest_pose_time = INT64_MIN;
static prm_camera_depth_subscriber *camera;

static int64_t nanoseconds(builtin_interfaces_Time stamp)
{
    return RIDL_MS(1000) * stamp.sec + stamp.nanosec;
}

static const struct timed_pose *nearest_pose(int64_t time)
{
    const struct timed_pose *nearest = NULL;
    for (size_t i = 0; i < poses_seen && i < POSES_REMEMBERED; i++)
        if (!nearest || llabs(poses[i].time - time) < llabs(nearest->time - time))
            nearest = &poses[i];
    return nearest;
}

static void pair_oldest_frame(void)
{
    const sensor_msgs_Image *frame = frames[frames_paired++ % MOST_FRAMES_KEPT];
    int64_t time = nanoseconds(frame->header.stamp);
    const struct timed_pose *nearest = nearest_pose(time);
    printf("frame %" PRIu64 ": ", ridl_info(camera, frame).sequence);
    if (nearest)
        printf("x %.3f m, y %.3f m, %+.1f ms away\n", nearest->pose.position.x,
               nearest->pose.position.y, (double)(nearest->time - time) / 1e6);
    else
        puts("no pose");
    prm_camera_depth_release(camera, frame);
}

static void pair_frames_that_poses_have_passed(void)
{
    while (frames_paired < frames_seen &&
           nanoseconds(frames[frames_paired % MOST_FRAMES_KEPT]->header.stamp) <= newest_pose_time)
        pair_oldest_frame();
}

static void on_pose(const geometry_msgs_PoseStamped *sample, const ridl_sample_info *info,
                    void *user)
{
    (void)info, (void)user;
    newest_pose_time = nanoseconds(sample->header.stamp);
    poses[poses_seen++ % POSES_REMEMBERED] = (struct timed_pose){newest_pose_time, sample->pose};
    pair_frames_that_poses_have_passed();
}

static void on_frame(const sensor_msgs_Image *frame, const ridl_sample_info *info, void *user)
{
    (void)info, (void)user;
    check(ridl_keep(camera));
    frames[frames_seen++ % MOST_FRAMES_KEPT] = frame;
    pair_frames_that_poses_have_passed();
    /* If poses have stopped, make do with the nearest so far, and so leave room for a frame. */
    if (frames_seen - frames_paired == MOST_FRAMES_KEPT)
        pair_oldest_frame();
}

int main(int argc, char **argv)
{
    parse_arguments(argc, argv, NULL, "Prints each depth frame's nearest pose, until Ctrl-C.");

    ridl_node *node;
    check(ridl_node_open("com.example.mapper", NULL, &node));
    hal_localization_pose_subscriber *localizer;
    check(hal_localization_pose_connect(node, NULL, NULL, &localizer));
    check(hal_localization_pose_on_sample(localizer, on_pose, NULL));
    const ridl_subscriber_options options = {.max_holds = MOST_FRAMES_KEPT};
    check(prm_camera_depth_connect(node, NULL, &options, &camera));
    check(prm_camera_depth_on_sample(camera, on_frame, NULL));
    catch_ctrl_c(node);
    puts("reading pose and depth");

    check(ridl_spin(node));
    catch_ctrl_c(NULL);
    ridl_node_close(node);
    return EXIT_SUCCESS;
}
