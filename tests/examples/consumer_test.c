/* The test plays a faulty camera to the real consumer. */
#include "robonix/prm/camera/depth.h"

#include "examples/demo/support/latency.h"
#include "tests/examples/program.h"
#include "tests/support/checks.h"
#include "tests/support/domain.h"

#include <math.h>

TestSuite(consumer, .init = programs_open, .fini = test_domain_close, .timeout = 60);

static struct program consumer, pose;
static ridl_node *node;
static prm_camera_depth_publisher *publisher;

static void start(void)
{
    program_start(&pose, "demo-pose", BRIEFLY);
    program_start(&consumer, "demo-consumer");
    assert_ok(ridl_node_open("com.example.camera", NULL, &node));
    assert_ok(prm_camera_depth_provide(node, &(ridl_publisher_options){.depth = 8}, &publisher));
    assert_ok(ridl_wait_for_peers(publisher, 1, RIDL_FOREVER));
    program_finish(&pose, 0, "providing");
}

/* Two rows of two pixels; a third value pads each row. */
static void publish(const char *encoding, uint32_t height, bool is_bigendian)
{
    static const float metres[] = {1.5f, NAN, 9, INFINITY, 2.5f, 9};
    sensor_msgs_Image *image;
    assert_ok(prm_camera_depth_loan(publisher, 0, &image));
    cr_assert(image);
    image->width = 2;
    image->height = height;
    image->step = 3 * sizeof(float);
    image->is_bigendian = is_bigendian;
    ridl_set_string(image, &image->encoding, encoding);
    memcpy(ridl_alloc(image, &image->data, sizeof metres), metres, sizeof metres);
    assert_ok(prm_camera_depth_publish(publisher, image));
}

static void finish(int status, const char *words)
{
    ridl_node_close(node);
    program_finish(&consumer, status, words);
}

Test(consumer, reads_pixels_but_not_padding_or_missing_readings)
{
    start();
    publish("32FC1", 2, false);
    finish(0, "2x2 32FC1, 50.0% with a reading, 1.50 to 2.50 m");
}

Test(consumer, fails_on_a_wrong_encoding)
{
    start();
    publish("32FC1", 2, false);
    publish("16UC1", 2, false);
    finish(1, "not the 32FC1 that its contract promises: it has another encoding");
}

Test(consumer, refuses_short_and_big_endian_frames)
{
    start();
    publish("32FC1", 3, false);
    publish("32FC1", 2, true);
    finish(1, "refused    2 frames");
}

Test(consumer, fails_on_loss_and_counts_it)
{
    start();
    child_pause(consumer.child);
    for (int i = 0; i < 100; i++)
        publish("32FC1", 2, false);
    child_resume(consumer.child);
    finish(1, "8 received, 92 lost");
}

Test(consumer, fails_if_the_camera_leaves_without_a_frame)
{
    start();
    finish(1, "demo-consumer: depth: ");
}

Test(latency, percentiles_are_right_to_a_hundredth)
{
    static struct latency latency;
    for (int64_t microseconds = 1000; microseconds > 0; microseconds--)
        latency_add(&latency, RIDL_US(microseconds));
    cr_assert_float_eq(latency_percentile_us(&latency, 50), 500, 5);
    cr_assert_float_eq(latency_percentile_us(&latency, 99), 990, 9.9);
    cr_assert_eq(latency_percentile_us(&latency, 100), 1000);
}
