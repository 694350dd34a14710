#include "tests/runtime/frames.h"

#include <zlib.h>

Camera *provide_frames(ridl_node *node, const ridl_publisher_options *options)
{
    Camera *camera;
    assert_ok(prm_camera_depth_provide(node, options, &camera));
    return camera;
}

Viewer *connect_frames(ridl_node *node, const char *provider,
                       const ridl_subscriber_options *options)
{
    Viewer *viewer;
    assert_ok(prm_camera_depth_connect(node, provider, options, &viewer));
    return viewer;
}

Camera *open_camera(const ridl_publisher_options *options)
{
    return provide_frames(open_node("camera"), options);
}

ridl_status try_provide(const ridl_publisher_options *options)
{
    return prm_camera_depth_provide(open_node("other"), options, &(Camera *){NULL});
}

Viewer *open_viewer(const ridl_subscriber_options *options)
{
    return connect_frames(open_node("viewer"), NULL, options);
}

static uint32_t checksum(const Frame *frame)
{
    return (uint32_t)crc32(frame->height, ridl_items(frame, &frame->data), frame->data.count);
}

/* The number goes in `height`, and the checksum in `step`. */
void fill_frame(Frame *frame, uint32_t number, size_t size)
{
    uint8_t *data = ridl_alloc(frame, &frame->data, size);
    assert_true(data);
    assert_ok(ridl_set_string(frame, &frame->encoding, "32FC1"));
    /* A prime, so that no page is like another. */
    size_t period = size < 251 ? size : 251;
    unsigned seed = number;
    for (size_t i = 0; i < period; i++)
        data[i] = (uint8_t)rand_r(&seed);
    for (size_t done = period; done < size; done *= 2)
        memcpy(data + done, data, done < size - done ? done : size - done);
    frame->height = number;
    frame->step = checksum(frame);
}

uint32_t frame_number(const Frame *frame)
{
    assert_true(frame);
    assert_contains(ridl_string(frame, &frame->encoding), "32FC1");
    assert_equal(checksum(frame), frame->step);
    return frame->height;
}

ridl_status try_send(Camera *camera, uint32_t number, size_t size)
{
    Frame *frame;
    ridl_status status = prm_camera_depth_loan(camera, size, &frame);
    if (status != RIDL_OK)
        return status;
    fill_frame(frame, number, size);
    return prm_camera_depth_publish(camera, frame);
}

void send_frames(Camera *camera, uint32_t first, uint32_t last, size_t size)
{
    for (uint32_t number = first; number <= last; number++)
        assert_ok(try_send(camera, number, size));
}

ridl_status try_take(Viewer *viewer, int64_t timeout)
{
    const Frame *frame;
    ridl_status status = prm_camera_depth_take(viewer, timeout, &frame);
    return status == RIDL_OK ? prm_camera_depth_release(viewer, frame) : status;
}

const Frame *hold_frame(Viewer *viewer)
{
    const Frame *frame;
    assert_ok(prm_camera_depth_take(viewer, PATIENCE, &frame));
    return frame;
}

void check_frames(Viewer *viewer, uint64_t lost, uint32_t first, uint32_t last, const char *file,
                  int line)
{
    for (uint32_t number = first; number <= last; number++, lost = 0) {
        const Frame *frame;
        check_status(prm_camera_depth_take(viewer, PATIENCE, &frame), RIDL_OK, NULL, file, line);
        check_equal(frame_number(frame), number, "the frame's number", file, line);
        check_equal((int64_t)ridl_info(viewer, frame).lost, (int64_t)lost, "the loss", file, line);
        assert_ok(prm_camera_depth_release(viewer, frame));
    }
}

uint32_t account_for_frames(Viewer *viewer, uint32_t last)
{
    uint32_t received = 0;
    for (uint64_t accounted = 0; accounted != last; received++) {
        const Frame *frame = hold_frame(viewer);
        ridl_sample_info info = ridl_info(viewer, frame);
        accounted += 1 + info.lost;
        assert_equal(frame_number(frame), accounted);
        assert_equal(info.sequence, accounted);
        assert_ok(prm_camera_depth_release(viewer, frame));
    }
    return received;
}

static void run_camera(void *node)
{
    Camera *camera = provide_frames(open_node(*(const char **)node), NULL);
    parent_tell(0);
    for (uint32_t first; (first = (uint32_t)parent_hear()) != 0; parent_tell(0)) {
        uint32_t last = (uint32_t)parent_hear();
        send_frames(camera, first, last, parent_hear());
    }
}

struct child start_camera(const char *node)
{
    struct child camera = child_start(run_camera, &node);
    child_hear(camera);
    return camera;
}

void order_frames(struct child camera, uint32_t first, uint32_t last, size_t size)
{
    child_tell(camera, first);
    child_tell(camera, last);
    child_tell(camera, size);
    child_hear(camera);
}

void end_camera(struct child camera)
{
    child_tell(camera, 0);
    assert_equal(child_wait(camera), 0);
}

static void run_viewer(void *options)
{
    Viewer *viewer = open_viewer(options);
    parent_tell(0);
    parent_tell(account_for_frames(viewer, (uint32_t)parent_hear()));
}

struct child start_viewer(ridl_subscriber_options options)
{
    struct child viewer = child_start(run_viewer, &options);
    child_hear(viewer);
    return viewer;
}
