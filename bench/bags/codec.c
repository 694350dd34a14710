/* A depth frame to and from CDR, against memcpy of its pixels between the same buffers. */
#include "bench/bags/figures.h"
#include "bench/bags/stage.h"
#include "bench/report/statistics.h"

#include <stdlib.h>

enum {
    REPEATS = 200,
    CAPACITY = FRAME_BYTES + 256
};

/* Microseconds. The two sides alternate at every frame. */
static struct pair measure(bool decodes, bool ours_first)
{
    prm_camera_depth_publisher *publisher;
    ridl_codec *codec;
    need_ok(prm_camera_depth_provide(stage_node(), NULL, &publisher));
    need_ok(ridl_codec_open(prm_camera_depth_contract.types[RIDL_ROLE_OUTPUT], &codec));
    sensor_msgs_Image *image = loan_frame(publisher);
    uint8_t *pixels = memset(ridl_items(image, &image->data), 1, FRAME_BYTES),
            *cdr = malloc(CAPACITY);
    ridl_heap_message heap = {0};
    size_t size;
    need(cdr && ridl_cdr_encode(codec, image, cdr, CAPACITY, &size) == RIDL_OK);
    need_ok(ridl_cdr_decode_heap(codec, cdr, size, &heap));
    sensor_msgs_Image *decoded = heap.message;
    uint8_t *to = decodes ? ridl_items(decoded, &decoded->data) : cdr;

    double times[2][REPEATS];
    for (size_t i = 0; i < 2 * REPEATS; i++) {
        bool ours = i % 2 != ours_first;
        double start = seconds_now();
        if (!ours)
            memcpy(to, decodes ? cdr : pixels, FRAME_BYTES);
        else if (decodes)
            need_ok(ridl_cdr_decode_heap(codec, cdr, size, &heap));
        else
            need_ok(ridl_cdr_encode(codec, image, cdr, CAPACITY, &size));
        times[ours][i / 2] = (seconds_now() - start) * 1e6;
    }
    ridl_free(heap.message);
    free(cdr);
    ridl_codec_close(codec);
    ridl_close(publisher);
    return (struct pair){median(times[true], REPEATS), median(times[false], REPEATS)};
}

struct pair measure_encoding(bool ours_first)
{
    return measure(false, ours_first);
}

struct pair measure_decoding(bool ours_first)
{
    return measure(true, ours_first);
}
