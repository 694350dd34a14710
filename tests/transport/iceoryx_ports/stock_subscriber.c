/* An iceoryx program that opens no node. Usage: test-stock-subscriber DOMAIN_FOLDER CHANNEL
 * At each 't' of its input it takes the next frame, and at any letter it describes the one held. */
#include "robonix/prm/camera/depth.h"

#include <iceoryx_binding_c/log.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/subscriber.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct payload {
    uint64_t sequence;
    int64_t publish_time;
    char reserved[16];
    sensor_msgs_Image image;
};

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    iox_set_loglevel(Iceoryx_LogLevel_Error);
    iox_runtime_init("stock");
    iox_sub_storage_t storage;
    iox_sub_t subscriber = iox_sub_init(&storage, argv[1], argv[2], "output", NULL);
    dprintf(STDOUT_FILENO, "subscribed\n");

    const void *chunk = NULL;
    for (int order; (order = getchar()) != EOF;) {
        while ((order == 't' || !chunk) &&
               iox_sub_take_chunk(subscriber, &chunk) != ChunkReceiveResult_SUCCESS)
            usleep(1000);
        const struct payload *payload = chunk;
        const sensor_msgs_Image *image = &payload->image;
        dprintf(STDOUT_FILENO, "%" PRIu64 ": %s, %u high, %u bytes, ending in %u\n",
                payload->sequence, ridl_string(image, &image->encoding), image->height,
                image->data.count, ridl_items(image, &image->data)[image->data.count - 1]);
    }
    iox_sub_deinit(subscriber);
    return EXIT_SUCCESS;
}
