/* Plain iceoryx: a chunk for each message, loaned, published, waited for and released through its
 * C binding, with a pool that fits each size. */
#include "bench/harness/process.h"
#include "bench/subjects/plain.h"
#include "bench/subjects/roudi.h"

#include <iceoryx_binding_c/log.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/subscriber.h>
#include <iceoryx_binding_c/wait_set.h>

#include <stdio.h>
#include <unistd.h>

enum {
    /* A loan, the publisher's last chunk and one being dropped. */
    SPARE_CHUNKS = 3
};

struct subscriber {
    iox_sub_t port;
    iox_ws_t wait_set; /* if it sleeps */
};

static void *loan(const struct writer *writer, size_t size)
{
    void *chunk;
    enum iox_AllocationResult result = iox_pub_loan_chunk(writer->port, &chunk, (uint32_t)size);
    if (result != AllocationResult_SUCCESS)
        subject_fail("iox_pub_loan_chunk gave %d", result);
    return chunk;
}

static const void *take(const struct subscriber *subscriber)
{
    const void *chunk;
    enum iox_ChunkReceiveResult result;
    while ((result = iox_sub_take_chunk(subscriber->port, &chunk)) != ChunkReceiveResult_SUCCESS) {
        if (result != ChunkReceiveResult_NO_CHUNK_AVAILABLE)
            subject_fail("iox_sub_take_chunk gave %d", result);
        if (subscriber->wait_set)
            iox_ws_wait(subscriber->wait_set, &(iox_notification_info_t){0}, 1, &(uint64_t){0});
    }
    return chunk;
}

static void send_pose(struct writer *writer, uint64_t number)
{
    struct plain_pose *pose = writer->next_pose ? writer->next_pose : loan(writer, sizeof *pose);
    plain_pose_write(pose, number);
    iox_pub_publish_chunk(writer->port, pose);
    writer->next_pose = loan(writer, sizeof *pose);
}

static uint64_t receive_pose(struct reader *reader)
{
    const struct subscriber *subscriber = reader->port;
    const struct plain_pose *pose = take(subscriber);
    uint64_t number = plain_pose_check(pose);
    iox_sub_release_chunk(subscriber->port, pose);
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
    const struct subscriber *subscriber = reader->port;
    const struct plain_frame *frame = take(subscriber);
    uint64_t number = plain_frame_check(frame, reader->stream);
    iox_sub_release_chunk(subscriber->port, frame);
    return number;
}

static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    (void)subject;
    roudi_start(streams, count, plain_size, SPARE_CHUNKS, folder);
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
    struct subscriber *subscriber = reader->port = allocate(1, sizeof *subscriber);
    subscriber->port = iox_sub_init(allocate(1, sizeof(iox_sub_storage_t)), "bench", stream->name,
                                    "data", &options);
    if (stream->wait == WAIT_SLEEP) {
        subscriber->wait_set = iox_ws_init(allocate(1, sizeof(iox_ws_storage_t)));
        if (iox_ws_attach_subscriber_event(subscriber->wait_set, subscriber->port,
                                           SubscriberEvent_DATA_RECEIVED, 0,
                                           NULL) != WaitSetResult_SUCCESS)
            subject_fail("cannot attach a subscriber to its wait set");
    }
    while (iox_sub_get_subscription_state(subscriber->port) != SubscribeState_SUBSCRIBED)
        usleep(1000);
    reader->receive = stream->kind == MESSAGE_POSE ? receive_pose : receive_frame;
}

const struct subject iceoryx_subject = {
    .name = "iceoryx",
    .version = BENCH_ICEORYX_VERSION,
    .build = BENCH_ICEORYX_LIBRARY ", as installed",
    .settings = "C binding, a chunk for each message; sleeping is a wait set; a pool for each "
                "size; RouDi's "
                "monitoring off; lossless is WAIT_FOR_CONSUMER with BLOCK_PRODUCER",
    .waits = WAIT_SPIN | WAIT_SLEEP,
    .prepare = prepare,
    .open_writer = open_writer,
    .open_reader = open_reader,
};
