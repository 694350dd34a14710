/* The library's own thread makes slabs, while readers link and the publisher goes on or closes. */
#include "tests/runtime/threads/scenario.h"

enum {
    LIVES = 8,
    LARGE = 600 << 10 /* a stream's first slab holds three */
};

/* Each life ends at a later point of its growth. */
static void publish_and_close(void)
{
    for (uint32_t life = 0; life < LIVES; life++) {
        ridl_publisher *camera;
        check_ok(ridl_provide_publisher(robot, OUTPUT_STREAM, NULL, &camera));
        for (uint32_t number = 1; number <= 2 + life; number++)
            send_number(camera, number, number == 6 ? 2 * LARGE : LARGE);
        ridl_close(camera);
    }
}

static void link_and_read(void)
{
    ridl_node *node = open_node("viewer");
    while (!is_over()) {
        ridl_subscriber *viewer;
        check_ok(ridl_connect_subscriber(node, OUTPUT_STREAM, NULL, NULL, &viewer));
        const void *sample;
        if (ridl_take(viewer, RIDL_MS(5), &sample) == RIDL_OK) {
            const Frame *frame = sample;
            check(ridl_items(frame, &frame->data)[frame->data.count - 1] == frame->height);
        }
        ridl_close(viewer);
    }
    ridl_node_close(node);
}

void streams_grow_while_readers_come_and_go(void)
{
    run_together(publish_and_close, link_and_read, link_and_read);
}
