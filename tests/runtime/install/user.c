/* A user's program, which is built outside the checkout. */
#include "robonix/prm/camera/depth.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FRAME_BYTES = 640 * 480 * 4
};

static void must(ridl_status status)
{
    if (status != RIDL_OK) {
        puts(ridl_last_error());
        exit(1);
    }
}

int main(void)
{
    ridl_node *node;
    prm_camera_depth_publisher *publisher;
    prm_camera_depth_subscriber *subscriber;
    must(ridl_node_open("com.example.camera", NULL, &node));
    must(prm_camera_depth_provide(node, NULL, &publisher));
    must(prm_camera_depth_connect(node, "com.example.camera", NULL, &subscriber));

    sensor_msgs_Image *image;
    must(prm_camera_depth_loan(publisher, FRAME_BYTES, &image));
    image->width = 640;
    must(ridl_set_string(image, &image->encoding, "32FC1"));
    uint8_t *pixels = ridl_alloc(image, &image->data, FRAME_BYTES);
    pixels[FRAME_BYTES - 1] = 42;
    must(prm_camera_depth_publish(publisher, image));

    const sensor_msgs_Image *frame;
    must(prm_camera_depth_take(subscriber, RIDL_MS(20000), &frame));
    printf("%s, %u wide, ending in %u; lost %u on %s\n", ridl_string(frame, &frame->encoding),
           frame->width, ridl_items(frame, &frame->data)[frame->data.count - 1],
           (unsigned)ridl_info(subscriber, frame).lost, ridl_transport(subscriber));
    must(prm_camera_depth_release(subscriber, frame));

    /* It stays until its input ends, so that its broker can be looked at. */
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    ridl_node_close(node);
    return 0;
}
