/* The user's thread fills chunks, and queues them for the thread that writes them. */
#include "tools/bag/writer.h"

#include "tools/bag/channels.h"
#include "tools/bag/error.h"
#include "tools/bag/series.h"

#include <ridl/node.h>

#include <libdeflate.h>

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    CHUNK_SIZE = 1 << 20, /* a chunk ends with the message that takes it past this */
    CHUNKS_A_FILE = 16,   /* at least, when files have a size */
    SPARE_CHUNKS = 2
};

struct bag_writer {
    struct channels channels;
    struct chunk *chunk; /* being filled, or NULL */
    size_t chunk_size;
    int64_t first_time, period; /* for max_duration */
    bool has_message, has_thread;
    pthread_t thread;
    struct series series;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    struct chunk *first, **last, *spares;
    size_t queued_bytes, spare_count;
    bool is_finishing;
    ridl_status failure;
    char reason[BAG_ERROR_SIZE];
    atomic_bool must_wait; /* it has failed or is full; may be read without the lock */
};

static void announce_change(bag_writer *writer)
{
    writer->must_wait =
        writer->failure != RIDL_OK || writer->queued_bytes >= writer->series.options.memory;
    pthread_cond_broadcast(&writer->changed);
}

static void free_chunks(struct chunk *chunk)
{
    for (struct chunk *next; chunk; chunk = next) {
        next = chunk->next;
        buffer_free(&chunk->records);
        free(chunk);
    }
}

/* This and the next two have the lock. */
static struct chunk *take_spare(bag_writer *writer)
{
    struct chunk *chunk = writer->spares;
    if (chunk) {
        writer->spares = chunk->next;
        writer->spare_count--;
        chunk->next = NULL;
    }
    return chunk;
}

/* Memory goes back only now, since unmapping it would slow a disk that is already behind. */
static void be_idle(bag_writer *writer)
{
    if (writer->spare_count <= SPARE_CHUNKS) {
        pthread_cond_wait(&writer->changed, &writer->lock);
        return;
    }
    struct chunk *chunk = take_spare(writer);
    bool is_last = writer->spare_count == SPARE_CHUNKS;
    pthread_mutex_unlock(&writer->lock);
    free_chunks(chunk);
    if (is_last)
        malloc_trim(0);
    pthread_mutex_lock(&writer->lock);
}

static void write_first(bag_writer *writer)
{
    struct chunk *chunk = writer->first;
    if (!(writer->first = chunk->next))
        writer->last = &writer->first;
    pthread_mutex_unlock(&writer->lock);
    ridl_status status = series_write(&writer->series, chunk);
    pthread_mutex_lock(&writer->lock);
    chunk->next = writer->spares;
    writer->spares = chunk;
    writer->spare_count++;
    writer->queued_bytes -= chunk->records.size;
    if ((writer->failure = status) != RIDL_OK)
        snprintf(writer->reason, sizeof writer->reason, "%s", bag_last_error());
    announce_change(writer);
}

static void *write_chunks(void *argument)
{
    bag_writer *writer = argument;
    writer->series.ring = disk_open();
    pthread_mutex_lock(&writer->lock);
    while (writer->failure == RIDL_OK && (writer->first || !writer->is_finishing))
        (writer->first ? write_first : be_idle)(writer);
    pthread_mutex_unlock(&writer->lock);
    disk_close(writer->series.ring);
    writer->series.ring = NULL;
    return NULL;
}

/* With signals blocked, so that they reach the user's threads. */
static ridl_status start_thread(bag_writer *writer)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&writer->thread, NULL, write_chunks, writer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    writer->has_thread = error == 0;
    errno = error;
    return error ? bag_fail_errno("cannot start the thread that writes the bag") : RIDL_OK;
}

ridl_status bag_create(const char *folder, const bag_writer_options *options, bag_writer **created)
{
    bag_writer *writer = *created = calloc(1, sizeof *writer);
    if (!writer)
        return bag_fail_memory();
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->changed, NULL);
    writer->last = &writer->first;
    bag_writer_options *chosen = &writer->series.options;
    *chosen = options ? *options : (bag_writer_options){0};
    chosen->memory = chosen->memory ? chosen->memory : BAG_DEFAULT_MEMORY;
    writer->chunk_size =
        chosen->max_size ? MIN(CHUNK_SIZE, chosen->max_size / CHUNKS_A_FILE) : CHUNK_SIZE;

    /* The thread reads the channels while more are added, so they must never move. */
    struct buffer *channels = &writer->channels.items;
    ridl_status status =
        buffer_reserve(channels, MOST_CHANNELS * sizeof(bag_channel))
            ? series_open(&writer->series, folder, ITEMS_OF(*channels, bag_channel))
            : bag_fail_memory();
    if (status == RIDL_OK)
        status = start_thread(writer);
    if (status != RIDL_OK) {
        bag_free(writer);
        *created = NULL;
    }
    return status;
}

ridl_status bag_add_channel(bag_writer *writer, const bag_channel *channel, uint32_t *index)
{
    return channels_add(&writer->channels, channel, index);
}

bool bag_has_topic(const bag_writer *writer, const char *topic)
{
    return channels_find(&writer->channels, topic);
}

void bag_add_loss(bag_writer *writer, uint32_t channel, uint64_t count)
{
    writer->series.tallies[channel].lost += count;
}

ridl_status bag_wait(bag_writer *writer, int64_t timeout)
{
    if (!atomic_load_explicit(&writer->must_wait, memory_order_relaxed))
        return RIDL_OK;
    int64_t now = ridl_monotonic_ns(), deadline = now + MIN(timeout, INT64_MAX - now);
    struct timespec until = {deadline / RIDL_MS(1000), deadline % RIDL_MS(1000)};
    pthread_mutex_lock(&writer->lock);
    while (writer->must_wait && writer->failure == RIDL_OK && timeout > 0 &&
           pthread_cond_clockwait(&writer->changed, &writer->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    ridl_status status = RIDL_OK;
    if (writer->failure != RIDL_OK)
        status = bag_fail(writer->failure, "%s", writer->reason);
    else if (writer->must_wait)
        status = bag_fail(RIDL_FULL, "the disk is behind by the whole memory budget");
    pthread_mutex_unlock(&writer->lock);
    return status;
}

void bag_flush(bag_writer *writer)
{
    struct chunk *chunk = writer->chunk;
    if (!chunk || chunk->records.size == 0)
        return;
    writer->chunk = NULL;
    /* Here, while the bytes are in this core's cache. */
    chunk->crc = libdeflate_crc32(0, chunk->records.data, chunk->records.size);
    chunk->channel_count = (uint32_t)channel_count(&writer->channels);
    pthread_mutex_lock(&writer->lock);
    *writer->last = chunk;
    writer->last = &chunk->next;
    writer->queued_bytes += chunk->records.size;
    announce_change(writer);
    pthread_mutex_unlock(&writer->lock);
}

static struct chunk *start_chunk(bag_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    struct chunk *chunk = take_spare(writer);
    pthread_mutex_unlock(&writer->lock);
    if (!chunk && !(chunk = calloc(1, sizeof *chunk)))
        return NULL;
    struct buffer records = {.data = chunk->records.data, .capacity = chunk->records.capacity};
    *chunk = (struct chunk){.records = records, .start_time = INT64_MAX};
    return writer->chunk = chunk;
}

static bool starts_period(bag_writer *writer, int64_t time)
{
    if (!writer->has_message)
        writer->first_time = time;
    writer->has_message = true;
    int64_t duration = writer->series.options.max_duration;
    int64_t period = duration ? (time - writer->first_time) / duration : 0;
    if (period <= writer->period)
        return false;
    writer->period = period;
    return true;
}

ridl_status bag_append(bag_writer *writer, const bag_message *message, void **data)
{
    int64_t time = MAX(message->time, 0);
    bool starts_file = starts_period(writer, time);
    struct chunk *chunk = writer->chunk;
    if (chunk && (starts_file || chunk->records.size >= writer->chunk_size))
        bag_flush(writer);
    if (!(chunk = writer->chunk) && !(chunk = start_chunk(writer)))
        return bag_fail_memory();
    struct buffer *records = &chunk->records;
    size_t size = sizeof(struct mcap_message_head) + message->size;
    if (!buffer_reserve(records, size))
        return bag_fail_memory();

    bag_channel *channel = channel_at(&writer->channels, message->channel);
    struct mcap_message_head *head = (void *)(records->data + records->size);
    bool would_seem_repeated = !message->sequence && channel->history && *channel->contract_id;
    *head = (struct mcap_message_head){.opcode = MCAP_MESSAGE,
                                       .length = MCAP_MESSAGE_FIELDS + message->size,
                                       .channel = (uint16_t)(message->channel + 1),
                                       .sequence = would_seem_repeated ? 1 : message->sequence,
                                       .log_time = (uint64_t)time,
                                       .publish_time = (uint64_t)MAX(message->publish_time, 0)};
    *data = head + 1;
    records->size += size;
    chunk->starts_file |= starts_file;
    chunk->start_time = MIN(chunk->start_time, time);
    chunk->end_time = MAX(chunk->end_time, time);
    chunk->message_count++;
    channel->message_count++;
    return RIDL_OK;
}

ridl_status bag_write(bag_writer *writer, const bag_message *message)
{
    void *data;
    ridl_status status = bag_wait(writer, RIDL_FOREVER);
    if (status == RIDL_OK && (status = bag_append(writer, message, &data)) == RIDL_OK)
        memcpy(data, message->data, message->size);
    return status;
}

ridl_status bag_finish(bag_writer *writer, bag_totals *totals)
{
    bag_flush(writer);
    pthread_mutex_lock(&writer->lock);
    writer->is_finishing = true;
    announce_change(writer);
    pthread_mutex_unlock(&writer->lock);
    pthread_join(writer->thread, NULL);
    writer->has_thread = false;
    ridl_status status = series_finish(&writer->series, channel_count(&writer->channels), totals);
    if (writer->failure == RIDL_OK)
        return status;
    return bag_fail(writer->failure, "%s%s", writer->reason,
                    status == RIDL_OK ? "" : "; it has no index until `ridl bag recover` is run");
}

void bag_free(bag_writer *writer)
{
    if (!writer)
        return;
    if (writer->has_thread)
        bag_finish(writer, &(bag_totals){0});
    free_chunks(writer->chunk);
    free_chunks(writer->first);
    free_chunks(writer->spares);
    series_close(&writer->series, channel_count(&writer->channels));
    channels_free(&writer->channels);
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}
