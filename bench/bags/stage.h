/* A private domain and folder, which is the current one. Any failure ends the program. */
#ifndef RIDL_BENCH_BAGS_STAGE_H
#define RIDL_BENCH_BAGS_STAGE_H

#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/depth.h"

#include <stdio.h>
#include <sys/types.h>

#define FRAME_BYTES ((size_t)640 * 480 * 4)

#define need(condition) ((condition) ? (void)0 : stage_fail(#condition))
#define need_ok(call) need((call) == RIDL_OK)
__attribute__((noreturn)) void stage_fail(const char *what);

void stage_open(const char *parent);
void remove_tree(const char *path);
double seconds_now(void);

/* The node that publishes. */
ridl_node *stage_node(void);

void publish_pose(hal_localization_pose_publisher *publisher, uint32_t number);
sensor_msgs_Image *loan_frame(prm_camera_depth_publisher *publisher);

/* Records `count` poses in this process. */
void record_poses(const char *path, uint32_t count);

struct program {
    pid_t pid;
    FILE *output; /* both of its streams */
};

/* `arguments` has spaces between them. */
struct program program_start(const char *path, const char *arguments);

/* The most memory that it has had so far, in MB; 0 once it has ended. */
double program_peak(struct program program);

/* Waits for it to succeed. */
void program_finish(struct program program);

#endif
