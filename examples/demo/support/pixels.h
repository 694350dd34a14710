/* What a stream of depth frames showed. It starts as zeros. */
#ifndef EXAMPLES_DEMO_SUPPORT_PIXELS_H
#define EXAMPLES_DEMO_SUPPORT_PIXELS_H

#include "sensor_msgs/msg/Image.h"

enum {
    PIXELS_CHECKSUMS = 8
};

struct pixels {
    const char *encoding;
    uint32_t width, height;
    uint64_t frames;  /* read */
    uint64_t refused; /* frames that were not what their contract says */
    uint64_t total, valid;
    float nearest, farthest;              /* metres */
    uint32_t checksums[PIXELS_CHECKSUMS]; /* CRC-32 of the first frames, without repeats */
    int checksum_count;
};

/* Each checks that a frame has its contract's encoding, 32FC1 or 16UC1, and reads every pixel.
 * The reason for the first refusal is printed. */
void pixels_add_metres(struct pixels *pixels, const sensor_msgs_Image *frame);
void pixels_add_millimetres(struct pixels *pixels, const sensor_msgs_Image *frame);

void pixels_print(const struct pixels *pixels);

#endif
