/* Numbered, checksummed depth frames, and the two ends of their stream. A failure fails the test,
 * except in the calls that give a status. */
#ifndef RIDL_TESTS_RUNTIME_FRAMES_H
#define RIDL_TESTS_RUNTIME_FRAMES_H

#include "robonix/prm/camera/depth.h"
#include "tests/runtime/fixture.h"

#define SMALL ((size_t)100)
#define VGA ((size_t)640 * 480 * 4)

typedef prm_camera_depth_publisher Camera;
typedef prm_camera_depth_subscriber Viewer;
typedef sensor_msgs_Image Frame;

/* Each on a new node, "camera" or "viewer". A viewer names no provider. */
Camera *open_camera(const ridl_publisher_options *options);
Viewer *open_viewer(const ridl_subscriber_options *options);

/* On a new node, "other". */
ridl_status try_provide(const ridl_publisher_options *options);

Camera *provide_frames(ridl_node *node, const ridl_publisher_options *options);
Viewer *connect_frames(ridl_node *node, const char *provider,
                       const ridl_subscriber_options *options);

/* Gives a loan `size` bytes of data that are seeded by its number. */
void fill_frame(Frame *frame, uint32_t number, size_t size);
/* Checks the data against the checksum, and gives the number. */
uint32_t frame_number(const Frame *frame);

ridl_status try_send(Camera *camera, uint32_t number, size_t size);
void send_frames(Camera *camera, uint32_t first, uint32_t last, size_t size);

/* Takes with a timeout, and releases whatever came. */
ridl_status try_take(Viewer *viewer, int64_t timeout);
const Frame *hold_frame(Viewer *viewer);

/* Takes and releases exactly these frames, with `lost` missed before the first and none later. */
#define assert_frames(viewer, lost, first, last)                                                   \
    check_frames(viewer, lost, first, last, __FILE__, __LINE__)
void check_frames(Viewer *viewer, uint64_t lost, uint32_t first, uint32_t last, const char *file,
                  int line);

/* Takes a provider's frames 1 to `last`, checking that each is received or counted as lost. Gives
 * the number received. */
uint32_t account_for_frames(Viewer *viewer, uint32_t last);

/* A process that provides frames as `node` by the time that this returns. */
struct child start_camera(const char *node);
/* Returns once it has sent them. */
void order_frames(struct child camera, uint32_t first, uint32_t last, size_t size);
/* It exits without closing anything. */
void end_camera(struct child camera);

/* A process that has connected by the time that this returns. Told a number, it answers with the
 * result of account_for_frames, and exits. */
struct child start_viewer(ridl_subscriber_options options);

#endif
