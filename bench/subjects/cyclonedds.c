/* Cyclone DDS over loopback UDP, through its C API and the types that idlc generates. Each end
 * keeps one sample, which is serialised from or deserialised into, so its buffers are reused. */
#include "bench/subjects/payload.h"

#ifdef BENCH_CYCLONEDDS_VERSION

#include "bench/harness/process.h"
#include "bench/subjects/heap.h"
#include "bench/subjects/sandbox.h"

#include "cyclonedds.h"

#include <dds/dds.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* The sizes are for large samples on loopback, where a datagram is never split. */
#define CONFIGURATION                                                                              \
    "<General><Interfaces><NetworkInterface name='lo'/></Interfaces>"                              \
    "<AllowMulticast>false</AllowMulticast>"                                                       \
    "<MaxMessageSize>65500B</MaxMessageSize><FragmentSize>65000B</FragmentSize></General>"         \
    "<Discovery><ParticipantIndex>auto</ParticipantIndex>"                                         \
    "<MaxAutoParticipantIndex>99</MaxAutoParticipantIndex>"                                        \
    "<Peers><Peer address='127.0.0.1'/></Peers><LeaseDuration>1hr</LeaseDuration></Discovery>"     \
    "<Internal><SocketReceiveBufferSize max='64MB'/></Internal>"

struct port {
    dds_entity_t entity;
    dds_entity_t wait_set; /* of a reader that sleeps */
    union {
        cyclone_PoseStamped pose;
        cyclone_Image frame;
    };
};

static dds_return_t require(dds_return_t result, const char *call)
{
    if (result < 0)
        subject_fail("%s: %s", call, dds_strretcode(result));
    return result;
}

/* A lossless stream is batched, as in Cyclone's own throughput tests, until its turn's last. */
static void write_sample(const struct writer *writer, const void *sample, uint64_t number)
{
    const struct port *port = writer->port;
    require(dds_write(port->entity, sample), "dds_write");
    if (writer->stream->lossless && number & 1)
        dds_write_flush(port->entity);
}

static void send_pose(struct writer *writer, uint64_t number)
{
    struct port *port = writer->port;
    POSE_WRITE(&port->pose, number);
    write_sample(writer, &port->pose, number);
}

static void send_frame(struct writer *writer, uint64_t number)
{
    struct port *port = writer->port;
    cyclone_Image *frame = &port->frame;
    FRAME_WRITE(frame, number, writer->stream, frame->data._buffer);
    write_sample(writer, frame, number);
}

static void take(const struct port *port, void *sample)
{
    dds_sample_info_t info;
    while (require(dds_take(port->entity, &sample, &info, 1, 1), "dds_take") == 0 ||
           !info.valid_data)
        if (port->wait_set)
            require(dds_waitset_wait(port->wait_set, NULL, 0, DDS_INFINITY), "dds_waitset_wait");
        else
            sched_yield(); /* its receiving thread may be waiting for this CPU */
}

static uint64_t receive_pose(struct reader *reader)
{
    struct port *port = reader->port;
    take(port, &port->pose);
    uint64_t number = STAMP_NUMBER(&port->pose);
    POSE_CHECK(&port->pose, number, port->pose.header.frame_id);
    return number;
}

static uint64_t receive_frame(struct reader *reader)
{
    struct port *port = reader->port;
    cyclone_Image *frame = &port->frame;
    take(port, frame);
    uint64_t number = STAMP_NUMBER(frame);
    FRAME_CHECK(frame, number, reader->stream, frame->header.frame_id, frame->encoding,
                frame->data._buffer, frame->data._length);
    return number;
}

static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    (void)subject, (void)streams, (void)count, (void)folder;
    sandbox_network();
    heap_keep_freed_memory();
    setenv("CYCLONEDDS_URI", CONFIGURATION, true);
}

static dds_entity_t participant(void)
{
    static dds_entity_t own;
    if (!own)
        own = require(dds_create_participant(0, NULL, NULL), "dds_create_participant");
    return own;
}

typedef dds_entity_t create_end(dds_entity_t participant, dds_entity_t topic, const dds_qos_t *qos,
                                const dds_listener_t *listener);

static struct port *open_port(const struct stream *stream, create_end *create)
{
    char name[sizeof stream->name];
    memcpy(name, stream->name, sizeof name);
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
    const dds_topic_descriptor_t *type =
        stream->kind == MESSAGE_POSE ? &cyclone_PoseStamped_desc : &cyclone_Image_desc;
    dds_entity_t topic =
        require(dds_create_topic(participant(), type, name, NULL, NULL), "dds_create_topic");

    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_INFINITY);
    dds_qset_history(qos, stream->lossless ? DDS_HISTORY_KEEP_ALL : DDS_HISTORY_KEEP_LAST,
                     (int32_t)stream->depth);
    struct port *port = allocate(1, sizeof *port);
    port->entity = require(create(participant(), topic, qos, NULL), "cannot create an end");
    dds_delete_qos(qos);
    return port;
}

static void open_writer(struct writer *writer)
{
    const struct stream *stream = writer->stream;
    participant(); /* the setting is of a domain that exists */
    dds_write_set_batch(stream->lossless);
    struct port *port = writer->port = open_port(stream, dds_create_writer);
    writer->send = stream->kind == MESSAGE_POSE ? send_pose : send_frame;
    if (stream->kind == MESSAGE_POSE) {
        port->pose.header.frame_id = dds_string_dup(POSE_FRAME_ID);
    } else {
        port->frame.header.frame_id = dds_string_dup(FRAME_FRAME_ID);
        port->frame.encoding = dds_string_dup(stream->encoding);
        port->frame.data._buffer = allocate(1, stream->bytes);
        port->frame.data._length = port->frame.data._maximum = (uint32_t)stream->bytes;
    }
}

static void open_reader(struct reader *reader)
{
    struct port *port = reader->port = open_port(reader->stream, dds_create_reader);
    reader->receive = reader->stream->kind == MESSAGE_POSE ? receive_pose : receive_frame;
    if (reader->stream->wait == WAIT_SLEEP) {
        port->wait_set = require(dds_create_waitset(participant()), "dds_create_waitset");
        require(dds_set_status_mask(port->entity, DDS_DATA_AVAILABLE_STATUS), "cannot set a mask");
        require(dds_waitset_attach(port->wait_set, port->entity, 0), "dds_waitset_attach");
    }
    while (require(dds_get_matched_publications(port->entity, NULL, 0), "cannot match") == 0)
        usleep(1000);
}

static void await_readers(struct writer *writer)
{
    const struct port *port = writer->port;
    while ((uint32_t)require(dds_get_matched_subscriptions(port->entity, NULL, 0), "cannot match") <
           writer->stream->readers)
        usleep(1000);
}

const struct subject cyclonedds_subject = {
    .name = "cyclonedds",
    .version = BENCH_CYCLONEDDS_VERSION,
    .build = "libddsc, as installed",
    .settings = "C API; ROS 2's types in CDR; unicast UDP on a loopback of its own, without shared "
                "memory; reliable; KEEP_LAST of the depth, and lossless is KEEP_ALL with no limit; "
                "65,000-byte fragments; receive buffers as large as net.core.rmem_max allows; "
                "writes are batched if lossless; sleeping is a wait set, and spinning yields to "
                "its own threads; malloc keeps freed memory",
    .waits = WAIT_SPIN | WAIT_SLEEP,
    .prepare = prepare,
    .open_writer = open_writer,
    .open_reader = open_reader,
    .await_readers = await_readers,
};

#else

const struct subject cyclonedds_subject = {
    .name = "cyclonedds",
    .missing =
        "install Debian's packages cyclonedds-dev and cyclonedds-tools, and run CMake again"};

#endif
