#include "pixels.h"

#include <ridl/ridl.h>

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <zlib.h>

/* The frame's bytes, or NULL if it is not a whole, little-endian image in `encoding`. */
static const uint8_t *accept_frame(struct pixels *pixels, const sensor_msgs_Image *frame,
                                   const char *encoding, size_t pixel_size)
{
    const char *found = ridl_string(frame, &frame->encoding);
    const uint8_t *data = ridl_items(frame, &frame->data);
    const char *fault = NULL;
    if (!found || strcmp(found, encoding) != 0)
        fault = "it has another encoding";
    else if (frame->is_bigendian)
        fault = "it is big-endian";
    else if (!data || frame->step < frame->width * pixel_size ||
             frame->data.count < (size_t)frame->step * frame->height)
        fault = "its data does not fill its width and height";
    if (fault) {
        if (pixels->refused++ == 0)
            warnx("depth: a frame is not the %s that its contract promises: %s", encoding, fault);
        return NULL;
    }
    pixels->frames++;
    pixels->encoding = encoding;
    pixels->width = frame->width;
    pixels->height = frame->height;
    pixels->total += (uint64_t)frame->width * frame->height;
    return data;
}

static void add_reading(struct pixels *pixels, float metres)
{
    if (!isfinite(metres) || metres <= 0)
        return;
    if (pixels->valid++ == 0 || metres < pixels->nearest)
        pixels->nearest = metres;
    if (metres > pixels->farthest)
        pixels->farthest = metres;
}

static void add_checksum(struct pixels *pixels, uint32_t checksum)
{
    for (int i = 0; i < pixels->checksum_count; i++)
        if (pixels->checksums[i] == checksum)
            return;
    pixels->checksums[pixels->checksum_count++] = checksum;
}

void pixels_add_metres(struct pixels *pixels, const sensor_msgs_Image *frame)
{
    float metres;
    const uint8_t *row = accept_frame(pixels, frame, "32FC1", sizeof metres);
    for (size_t y = 0; row && y < frame->height; y++, row += frame->step)
        for (size_t x = 0; x < frame->width; x++) {
            memcpy(&metres, row + x * sizeof metres, sizeof metres);
            add_reading(pixels, metres);
        }
}

void pixels_add_millimetres(struct pixels *pixels, const sensor_msgs_Image *frame)
{
    uint16_t millimetres;
    const uint8_t *row = accept_frame(pixels, frame, "16UC1", sizeof millimetres);
    if (row && pixels->frames <= PIXELS_CHECKSUMS)
        add_checksum(pixels, (uint32_t)crc32(0, row, frame->data.count));
    for (size_t y = 0; row && y < frame->height; y++, row += frame->step)
        for (size_t x = 0; x < frame->width; x++) {
            memcpy(&millimetres, row + x * sizeof millimetres, sizeof millimetres);
            add_reading(pixels, (float)millimetres / 1000);
        }
}

void pixels_print(const struct pixels *pixels)
{
    if (pixels->refused > 0)
        printf("  refused    %" PRIu64 " frames\n", pixels->refused);
    if (pixels->total > 0)
        printf("  pixels     %" PRIu32 "x%" PRIu32 " %s, %.1f%% with a reading, %.2f to %.2f m\n",
               pixels->width, pixels->height, pixels->encoding,
               100.0 * (double)pixels->valid / (double)pixels->total, pixels->nearest,
               pixels->farthest);
    if (pixels->checksum_count > 0) {
        printf("  CRC-32    ");
        for (int i = 0; i < pixels->checksum_count; i++)
            printf(" %08" PRIx32, pixels->checksums[i]);
        printf("\n");
    }
}
