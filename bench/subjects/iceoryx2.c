/* iceoryx2, through the Rust library of iceoryx2/, which is loaded if it has been built. */
#include "bench/harness/process.h"
#include "bench/subjects/plain.h"
#include "bench/subjects/sandbox.h"

#include <dlfcn.h>
#include <stdlib.h>

/* ports.rs has these two as well. */
struct iceoryx2_settings {
    const char *name;
    size_t size, depth, readers;
    bool lossless, sleeps;
    void (*fail)(const char *reason);
};

struct iceoryx2_port {
    void *port;
    void *(*loan)(void *port);
    void (*send)(void *port);
    const void *(*take)(void *port); /* waits */
    void (*release)(void *port);
};

static void *library;

static void send_pose(struct writer *writer, uint64_t number)
{
    const struct iceoryx2_port *end = writer->port;
    plain_pose_write(end->loan(end->port), number);
    end->send(end->port);
}

static uint64_t take_pose(const struct iceoryx2_port *end)
{
    uint64_t number = plain_pose_check(end->take(end->port));
    end->release(end->port);
    return number;
}

static uint64_t receive_pose(struct reader *reader)
{
    return take_pose(reader->port);
}

static void send_frame(struct writer *writer, uint64_t number)
{
    const struct iceoryx2_port *end = writer->port;
    plain_frame_write(end->loan(end->port), writer->stream, number);
    end->send(end->port);
}

static uint64_t receive_frame(struct reader *reader)
{
    const struct iceoryx2_port *end = reader->port;
    uint64_t number = plain_frame_check(end->take(end->port), reader->stream);
    end->release(end->port);
    return number;
}

static void call_query(struct writer *client, uint64_t number)
{
    send_pose(client, number);
    answer_check(take_pose(client->port), number, ANSWER_RESULT);
}

static uint64_t serve_query(struct reader *server)
{
    const struct iceoryx2_port *end = server->port;
    uint64_t number = plain_pose_check(end->take(end->port));
    plain_pose_write(end->loan(end->port), answer_number(number, ANSWER_RESULT));
    end->send(end->port);
    end->release(end->port);
    return number;
}

static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    (void)subject, (void)streams, (void)count;
    library = dlopen(BENCH_ICEORYX2_LIBRARY, RTLD_NOW);
    if (!library)
        subject_skip("install Rust's cargo, and run tools/dev bench to build its adapter (%s)",
                     dlerror());
    sandbox_files(folder);
}

static void fail(const char *reason)
{
    subject_fail("%s", reason);
}

static struct iceoryx2_port *open_port(const char *opener, const struct stream *stream)
{
    struct iceoryx2_port (*open)(const struct iceoryx2_settings *settings);
    *(void **)&open = dlsym(library, opener);
    if (!open)
        fail(dlerror());
    struct iceoryx2_port *end = allocate(1, sizeof *end);
    *end = open(&(struct iceoryx2_settings){.name = stream->name,
                                            .size = plain_size(stream),
                                            .depth = stream->depth,
                                            .readers = stream->readers,
                                            .lossless = stream->lossless,
                                            .sleeps = stream->wait == WAIT_SLEEP,
                                            .fail = fail});
    return end;
}

static void open_writer(struct writer *writer)
{
    writer->port = open_port("open_publisher", writer->stream);
    writer->send = writer->stream->kind == MESSAGE_POSE ? send_pose : send_frame;
}

static void open_reader(struct reader *reader)
{
    reader->port = open_port("open_subscriber", reader->stream);
    reader->receive = reader->stream->kind == MESSAGE_POSE ? receive_pose : receive_frame;
}

static void open_server(struct reader *server)
{
    server->port = open_port("open_server", server->stream);
    server->receive = serve_query;
}

static void open_client(struct writer *client)
{
    client->port = open_port("open_client", client->stream);
    client->send = call_query;
}

const struct subject iceoryx2_subject = {
    .name = "iceoryx2",
    .version = BENCH_ICEORYX2_VERSION,
    .build = "Rust, release with LTO, one codegen unit and panic=abort, as its own benchmarks",
    .settings = "ipc::Service; zero-copy loans, each made just after the send before it, as in its "
                "own benchmarks; services sized for exactly their ports; lossless is no safe "
                "overflow, with RetryUntilDelivered; sleeping is an event beside each service; "
                "queries are its request-response",
    .waits = WAIT_SPIN | WAIT_SLEEP,
    .prepare = prepare,
    .open_writer = open_writer,
    .open_reader = open_reader,
    .open_server = open_server,
    .open_client = open_client,
};
