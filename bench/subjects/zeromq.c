/* ZeroMQ over ipc. A message is written straight into its zmq_msg_t and read where it arrives, as
 * a plain struct, so the only copies are the socket's and the serialisation is the cheapest. */
#include "bench/subjects/plain.h"

#ifdef BENCH_ZEROMQ_VERSION

#include "bench/subjects/heap.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>
#include <zmq.h>

static void require(bool succeeded, const char *call)
{
    if (!succeeded)
        subject_fail("%s: %s", call, zmq_strerror(errno));
}

static void send_message(struct writer *writer, uint64_t number)
{
    const struct stream *stream = writer->stream;
    zmq_msg_t message;
    require(zmq_msg_init_size(&message, plain_size(stream)) == 0, "zmq_msg_init_size");
    if (stream->kind == MESSAGE_POSE)
        plain_pose_write(zmq_msg_data(&message), number);
    else
        plain_frame_write(zmq_msg_data(&message), stream, number);
    require(TEMP_FAILURE_RETRY(zmq_msg_send(&message, writer->port, 0)) >= 0, "zmq_msg_send");
}

/* A short message lies in the socket's buffer at any address, so its fields are copied out. */
static uint64_t check_message(const unsigned char *data, const struct stream *stream)
{
    if (stream->kind == MESSAGE_POSE) {
        struct plain_pose pose;
        memcpy(&pose, data, sizeof pose);
        return plain_pose_check(&pose);
    }
    struct plain_frame frame;
    memcpy(&frame, data, sizeof frame);
    uint64_t number = STAMP_NUMBER(&frame);
    FRAME_CHECK(&frame, number, stream, frame.header.frame_id, frame.encoding, data + sizeof frame,
                frame.size);
    return number;
}

static uint64_t receive_message(struct reader *reader)
{
    zmq_msg_t message;
    zmq_msg_init(&message);
    int flags = reader->stream->wait == WAIT_SPIN ? ZMQ_DONTWAIT : 0;
    while (zmq_msg_recv(&message, reader->port, flags) < 0) {
        require(errno == EAGAIN || errno == EINTR, "zmq_msg_recv");
        sched_yield(); /* its I/O thread may be waiting for this CPU */
    }
    payload_require(zmq_msg_size(&message) == plain_size(reader->stream), "the size");
    uint64_t number = check_message(zmq_msg_data(&message), reader->stream);
    zmq_msg_close(&message);
    return number;
}

/* The sockets have relative names, since a whole path may be too long for one. */
static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    (void)subject, (void)streams, (void)count;
    require(chdir(folder) == 0, "chdir");
    heap_keep_freed_memory();
}

static void set_option(void *socket, int option, uint32_t value)
{
    require(zmq_setsockopt(socket, option, &value, sizeof value) == 0, "zmq_setsockopt");
}

static void *open_socket(const struct stream *stream, int type)
{
    static void *context;
    if (!context)
        context = zmq_ctx_new();
    void *socket = context ? zmq_socket(context, type) : NULL;
    require(socket, "zmq_socket");
    char address[sizeof "ipc://" + sizeof stream->name];
    snprintf(address, sizeof address, "ipc://%s", stream->name);
    if (type == ZMQ_XPUB) {
        set_option(socket, ZMQ_SNDHWM, stream->depth);
        set_option(socket, ZMQ_XPUB_NODROP, true); /* it could drop only the newest */
        set_option(socket, ZMQ_XPUB_VERBOSE, true);
        require(zmq_bind(socket, address) == 0, "zmq_bind");
    } else {
        set_option(socket, ZMQ_RCVHWM, stream->depth);
        require(zmq_setsockopt(socket, ZMQ_SUBSCRIBE, "", 0) == 0, "zmq_setsockopt");
        require(zmq_connect(socket, address) == 0, "zmq_connect");
    }
    return socket;
}

static void open_writer(struct writer *writer)
{
    writer->port = open_socket(writer->stream, ZMQ_XPUB);
    writer->send = send_message;
}

static void open_reader(struct reader *reader)
{
    reader->port = open_socket(reader->stream, ZMQ_SUB);
    reader->receive = receive_message;
}

static void await_readers(struct writer *writer)
{
    char subscription;
    for (uint32_t i = 0; i < writer->stream->readers; i++)
        require(TEMP_FAILURE_RETRY(zmq_recv(writer->port, &subscription, 1, 0)) >= 0, "zmq_recv");
}

const struct subject zeromq_subject = {
    .name = "zeromq",
    .version = BENCH_ZEROMQ_VERSION,
    .build = "libzmq, as installed",
    .settings =
        "XPUB and SUB over ipc; structs built and read in place in zmq_msg_t; both "
        "high-water marks are the depth, and a full queue holds the writer up; spinning is "
        "ZMQ_DONTWAIT, and yields to its one I/O thread in each process; malloc keeps freed memory",
    .waits = WAIT_SPIN | WAIT_SLEEP,
    .prepare = prepare,
    .open_writer = open_writer,
    .open_reader = open_reader,
    .await_readers = await_readers,
};

#else

const struct subject zeromq_subject = {
    .name = "zeromq", .missing = "install Debian's package libzmq3-dev, and run CMake again"};

#endif
