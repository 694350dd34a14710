/* The pixels of the frames that the bridge's tests send. */
#ifndef RIDL_TESTS_BRIDGE_PATTERN_H
#define RIDL_TESTS_BRIDGE_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FRAME_WIDTH = 640,
    FRAME_BYTES = FRAME_WIDTH * 480 * 4
};

static inline void fill_frame(void *pixels, int32_t number)
{
    for (int32_t i = 0; i < FRAME_BYTES / 4; i++)
        ((int32_t *)pixels)[i] = i + number;
}

static inline bool is_frame(const void *pixels, size_t size, int32_t number)
{
    int32_t wrong = size != FRAME_BYTES;
    for (int32_t i = 0; size == FRAME_BYTES && i < FRAME_BYTES / 4; i++)
        wrong |= ((const int32_t *)pixels)[i] ^ (i + number);
    return !wrong;
}

#endif
