/* Plain iceoryx: a chunk for each message, loaned, published, polled for and released through its
 * C binding, with a pool that fits each size. */
#include "bench/harness/process.h"
#include "bench/subjects/plain.h"
#include "bench/subjects/roudi.h"

#include <iceoryx_binding_c/log.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/subscriber.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CHUNK_HEADER_BYTES = 40,
    /* Beside the queue: a loan, a hold, the publisher's last chunk and one being dropped. */
    SPARE_CHUNKS = 4
};

static void *loan(const struct writer *writer, size_t size)
{
    void *chunk;
    enum iox_AllocationResult result = iox_pub_loan_chunk(writer->port, &chunk, (uint32_t)size);
    if (result != AllocationResult_SUCCESS)
        subject_fail("iox_pub_loan_chunk gave %d", result);
    return chunk;
}

static const void *take(const struct reader *reader)
{
    const void *chunk;
    enum iox_ChunkReceiveResult result;
    while ((result = iox_sub_take_chunk(reader->port, &chunk)) != ChunkReceiveResult_SUCCESS)
        if (result != ChunkReceiveResult_NO_CHUNK_AVAILABLE)
            subject_fail("iox_sub_take_chunk gave %d", result);
    return chunk;
}

static void send_pose(struct writer *writer, uint64_t number)
{
    struct plain_pose *pose = loan(writer, sizeof *pose);
    plain_pose_write(pose, number);
    iox_pub_publish_chunk(writer->port, pose);
}

static uint64_t receive_pose(struct reader *reader)
{
    const struct plain_pose *pose = take(reader);
    uint64_t number = plain_pose_check(pose);
    iox_sub_release_chunk(reader->port, pose);
    return number;
}

static void send_frame(struct writer *writer, uint64_t number)
{
    struct plain_frame *frame = loan(writer, plain_size(writer->stream));
    plain_frame_write(frame, writer->stream, number);
    iox_pub_publish_chunk(writer->port, frame);
}

static uint64_t receive_frame(struct reader *reader)
{
    const struct plain_frame *frame = take(reader);
    uint64_t number = plain_frame_check(frame, reader->stream);
    iox_sub_release_chunk(reader->port, frame);
    return number;
}

/* Whole cache lines with the chunk's header, so that neighbours share none. */
static size_t pool_size(const struct stream *stream)
{
    return (CHUNK_HEADER_BYTES + plain_size(stream) + 63) / 64 * 64 - CHUNK_HEADER_BYTES;
}

static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    (void)subject, (void)folder;
    char *configuration;
    size_t length;
    FILE *text = checked(open_memstream(&configuration, &length));
    fputs("[general]\nversion = 1\n[[segment]]\n", text);
    uint32_t chunks = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = pool_size(&streams[i]);
        chunks += streams[i].depth + SPARE_CHUNKS;
        if (i + 1 == count || pool_size(&streams[i + 1]) != size) {
            fprintf(text, "[[segment.mempool]]\nsize = %zu\ncount = %u\n", size, chunks);
            chunks = 0;
        }
    }
    fclose(text);
    roudi_start(configuration);
    free(configuration);
}

static void join_runtime(void)
{
    static char name[32];
    if (name[0])
        return;
    snprintf(name, sizeof name, "bench-%d", getpid());
    iox_set_loglevel(Iceoryx_LogLevel_Error);
    iox_runtime_init(name);
}

static void open_writer(struct writer *writer)
{
    const struct stream *stream = writer->stream;
    join_runtime();
    iox_pub_options_t options;
    iox_pub_options_init(&options);
    if (stream->lossless)
        options.subscriberTooSlowPolicy = ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER;
    writer->port = iox_pub_init(allocate(1, sizeof(iox_pub_storage_t)), "bench", stream->name,
                                "data", &options);
    writer->send = stream->kind == MESSAGE_POSE ? send_pose : send_frame;
}

static void open_reader(struct reader *reader)
{
    const struct stream *stream = reader->stream;
    join_runtime();
    iox_sub_options_t options;
    iox_sub_options_init(&options);
    options.queueCapacity = stream->depth;
    if (stream->lossless)
        options.queueFullPolicy = QueueFullPolicy_BLOCK_PRODUCER;
    reader->port = iox_sub_init(allocate(1, sizeof(iox_sub_storage_t)), "bench", stream->name,
                                "data", &options);
    while (iox_sub_get_subscription_state(reader->port) != SubscribeState_SUBSCRIBED)
        usleep(1000);
    reader->receive = stream->kind == MESSAGE_POSE ? receive_pose : receive_frame;
}

const struct subject iceoryx_subject = {
    .name = "iceoryx",
    .version = BENCH_ICEORYX_VERSION,
    .build = BENCH_ICEORYX_LIBRARY ", as installed",
    .settings = "C binding, a chunk for each message, polled; a pool for each size; RouDi's "
                "monitoring off; lossless is WAIT_FOR_CONSUMER with BLOCK_PRODUCER",
    .waits = WAIT_SPIN,
    .prepare = prepare,
    .open_writer = open_writer,
    .open_reader = open_reader,
};
