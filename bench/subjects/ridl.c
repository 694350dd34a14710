/* ridl on one of its transports, through generated code. Its streams are of the catalog. */
#include "bench/subjects/ridl_common.h"

#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/depth.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    NODE_NAME_SIZE = 64
};

const char *own_transport;

static geometry_msgs_PoseStamped *loan_pose(const struct writer *writer)
{
    geometry_msgs_PoseStamped *pose;
    require(hal_localization_pose_loan(writer->port, 0, &pose));
    return pose;
}

static void send_pose(struct writer *writer, uint64_t number)
{
    geometry_msgs_PoseStamped *pose = writer->next_pose ? writer->next_pose : loan_pose(writer);
    write_pose(pose, number);
    require(hal_localization_pose_publish(writer->port, pose));
    writer->next_pose = loan_pose(writer);
}

static uint64_t receive_pose(struct reader *reader)
{
    const geometry_msgs_PoseStamped *pose;
    require(hal_localization_pose_take(reader->port, RIDL_FOREVER, &pose));
    uint64_t number = check_pose(pose);
    require(hal_localization_pose_release(reader->port, pose));
    return number;
}

/* Publishing fails if a string or the pixels did not fit, so only its status needs a look. */
static void send_frame(struct writer *writer, uint64_t number)
{
    const struct stream *stream = writer->stream;
    sensor_msgs_Image *frame;
    require(prm_camera_depth_loan(writer->port, stream->bytes, &frame));
    ridl_set_string(frame, &frame->header.frame_id, FRAME_FRAME_ID);
    ridl_set_string(frame, &frame->encoding, stream->encoding);
    uint8_t *pixels = ridl_alloc(frame, &frame->data, stream->bytes);
    if (pixels)
        FRAME_WRITE(frame, number, stream, pixels);
    require(prm_camera_depth_publish(writer->port, frame));
}

static uint64_t receive_frame(struct reader *reader)
{
    const sensor_msgs_Image *frame;
    require(prm_camera_depth_take(reader->port, RIDL_FOREVER, &frame));
    uint64_t number = STAMP_NUMBER(frame);
    FRAME_CHECK(frame, number, reader->stream, ridl_string(frame, &frame->header.frame_id),
                ridl_string(frame, &frame->encoding), ridl_items(frame, &frame->data),
                frame->data.count);
    require(prm_camera_depth_release(reader->port, frame));
    return number;
}

void prepare_ridl(const struct subject *subject, const struct stream *streams, size_t count,
                  const char *folder)
{
    (void)streams, (void)count;
    static const char *const inherited[] = {"RIDL_TRANSPORT", "RIDL_WAIT",  "RIDL_DOMAIN",
                                            "RIDL_AUTOSTART", "RIDL_REMAP", "RIDL_POOLS"};
    for (size_t i = 0; i < sizeof inherited / sizeof *inherited; i++)
        unsetenv(inherited[i]);
    setenv("RIDL_DIR", folder, true);
    own_transport = subject->name + strlen(RIDL_SUBJECT_PREFIX);
}

ridl_node *open_node(const struct stream *stream, const char *suffix)
{
    char name[NODE_NAME_SIZE];
    snprintf(name, sizeof name, "%s%s", stream->name, suffix);
    ridl_node *node;
    require(ridl_node_open(name, NULL, &node));
    return node;
}

static void require_transport(const void *endpoint)
{
    if (strcmp(ridl_transport(endpoint), own_transport) != 0)
        subject_fail("it runs on \"%s\" instead", ridl_transport(endpoint));
}

void require_available(ridl_status status)
{
    if (status == RIDL_UNAVAILABLE)
        subject_skip("%s", ridl_last_error());
    require(status);
}

void require_linked(void *endpoint)
{
    require(ridl_wait_for_peers(endpoint, 1, RIDL_FOREVER));
    require_transport(endpoint);
}

/* The default, except for frames, where its unused slots would take gigabytes over the sweep. */
static uint32_t most_in_hand(const struct stream *stream)
{
    return stream->kind == MESSAGE_FRAME ? 1 : 0;
}

void open_ridl_writer(struct writer *writer)
{
    const struct stream *stream = writer->stream;
    const ridl_publisher_options options = {.transport = own_transport,
                                            .wait = wait_of(stream),
                                            .depth = stream->depth,
                                            .max_loans = most_in_hand(stream),
                                            .timeout = RIDL_FOREVER};
    if (stream->contract) {
        open_dynamic_writer(writer, &options);
        return;
    }
    ridl_node *node = open_node(stream, "");
    ridl_status status;
    if (stream->kind == MESSAGE_POSE) {
        hal_localization_pose_publisher *publisher = NULL;
        status = hal_localization_pose_provide(node, &options, &publisher);
        *writer = (struct writer){.send = send_pose, .port = publisher, .stream = stream};
    } else {
        prm_camera_depth_publisher *publisher = NULL;
        status = prm_camera_depth_provide(node, &options, &publisher);
        *writer = (struct writer){.send = send_frame, .port = publisher, .stream = stream};
    }
    require_available(status);
}

void open_ridl_reader(struct reader *reader)
{
    const struct stream *stream = reader->stream;
    char suffix[NODE_NAME_SIZE / 4];
    snprintf(suffix, sizeof suffix, ".reader%u", reader->index);
    const ridl_subscriber_options options = {.transport = own_transport,
                                             .wait = wait_of(stream),
                                             .lossless = stream->lossless,
                                             .depth = stream->depth,
                                             .max_holds = most_in_hand(stream)};
    if (stream->contract) {
        open_dynamic_reader(reader, &options, suffix);
    } else if (stream->kind == MESSAGE_POSE) {
        hal_localization_pose_subscriber *subscriber;
        require(hal_localization_pose_connect(open_node(stream, suffix), stream->name, &options,
                                              &subscriber));
        reader->port = subscriber;
        reader->receive = receive_pose;
    } else {
        prm_camera_depth_subscriber *subscriber;
        require(prm_camera_depth_connect(open_node(stream, suffix), stream->name, &options,
                                         &subscriber));
        reader->port = subscriber;
        reader->receive = receive_frame;
    }
    require_linked(reader->port);
}

void await_ridl_readers(struct writer *writer)
{
    require_linked(writer->port);
    require(ridl_wait_for_peers(writer->port, writer->stream->readers, RIDL_FOREVER));
}

const struct subject ridl_iceoryx_subject = RIDL_SUBJECT("iceoryx", prepare_ridl);
const struct subject ridl_shm_subject = RIDL_SUBJECT("shm", prepare_ridl);
