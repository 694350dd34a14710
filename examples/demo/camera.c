/* A depth camera at 30 Hz. Pixels are drawn, or decoded, straight into the memory that the
 * consumer reads. */
#include "robonix/prm/camera/depth.h"
#include "robonix/prm/camera/depth_raw.h"

#include "examples/common/check.h"
#include "support/frames.h"
#include "support/options.h"
#include "support/pace.h"
#include "support/scene.h"

#include <math.h>

enum {
    RATE_HZ = 30,
    WIDTH = 640,
    HEIGHT = 480
};

/* Fills in all but the pixels, and gives the place for those: 64-byte aligned unless tiny. */
static void *lay_out(sensor_msgs_Image *image, const char *encoding, uint32_t width,
                     uint32_t height, uint32_t pixel_size)
{
    image->header.stamp = wall_time();
    ridl_set_string(image, &image->header.frame_id, "camera_optical");
    ridl_set_string(image, &image->encoding, encoding);
    image->width = width;
    image->height = height;
    image->step = width * pixel_size;
    uint8_t *pixels = ridl_alloc(image, &image->data, (size_t)image->step * height);
    check(pixels ? RIDL_OK : RIDL_NO_ROOM);
    return pixels;
}

static void stream_scene(ridl_node *node, const struct options *options)
{
    prm_camera_depth_publisher *publisher;
    check(prm_camera_depth_provide(node, NULL, &publisher));
    warnx("providing %s", ridl_channel(publisher));
    /* A sensor need not wait for anyone. This one does, so that its reader sees every frame. */
    check(ridl_wait_for_peers(publisher, 1, options->wait));

    struct pace pace = pace_start(RATE_HZ, options->seconds);
    while (pace_next(&pace)) {
        sensor_msgs_Image *image;
        check(prm_camera_depth_loan(publisher, sizeof(float) * WIDTH * HEIGHT, &image));
        float *metres = lay_out(image, "32FC1", WIDTH, HEIGHT, sizeof(float));
        scene_draw(metres, WIDTH, HEIGHT, pace.seconds);
        check(prm_camera_depth_publish(publisher, image));
    }
}

static void stream_folder(ridl_node *node, const struct options *options)
{
    struct frames frames = frames_list(options->folder);
    double seconds = options->seconds;
    if (!options->seconds_given)
        seconds = fmax(seconds, (double)frames.count / RATE_HZ);

    prm_camera_depth_raw_publisher *publisher;
    check(prm_camera_depth_raw_provide(node, NULL, &publisher));
    warnx("providing %s", ridl_channel(publisher));
    check(ridl_wait_for_peers(publisher, 1, options->wait));

    struct pace pace = pace_start(RATE_HZ, seconds);
    for (size_t i = 0; pace_next(&pace); i++) {
        const struct frame *frame = &frames.items[i % frames.count];
        size_t size = sizeof(uint16_t) * frame->width * frame->height;
        sensor_msgs_Image *image;
        check(prm_camera_depth_raw_loan(publisher, size, &image));
        uint8_t *pixels = lay_out(image, "16UC1", frame->width, frame->height, sizeof(uint16_t));
        frame_read(frame, options->units_per_metre, pixels);
        check(prm_camera_depth_raw_publish(publisher, image));
    }
    frames_free(&frames);
}

int main(int argc, char **argv)
{
    struct options options = camera_options(argc, argv);

    ridl_node *node;
    check(ridl_node_open("com.example.camera", NULL, &node));
    if (options.folder)
        stream_folder(node, &options);
    else
        stream_scene(node, &options);
    ridl_node_close(node);
    return EXIT_SUCCESS;
}
