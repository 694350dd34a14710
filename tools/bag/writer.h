/* Writes a rosbag2 folder: indexed MCAP files and metadata.yaml.
 *
 * Messages gather in chunks, which a thread of the writer's own compresses and writes, so only
 * bag_wait, bag_write and bag_finish block for the disk. A writer is used by one thread at a time.
 * A failure leaves its reason in bag_last_error. */
#ifndef RIDL_TOOLS_BAG_WRITER_H
#define RIDL_TOOLS_BAG_WRITER_H

#include "tools/bag/channel.h"

#define BAG_DEFAULT_MEMORY ((size_t)256 << 20)

typedef struct bag_writer bag_writer;

/* 0 means the default. */
typedef struct bag_writer_options {
    bag_compression compression;
    uint64_t max_size;    /* a file is no larger, unless one chunk and the history are */
    int64_t max_duration; /* a new file starts at each multiple of this after the first message */
    size_t memory;        /* for chunks that wait for the disk */
} bag_writer_options;

/* RIDL_EXISTS if anything is at `folder`. */
ridl_status bag_create(const char *folder, const bag_writer_options *options, bag_writer **created);

/* The channel is copied. One with the topic and type of an earlier one is that one. */
ridl_status bag_add_channel(bag_writer *writer, const bag_channel *channel, uint32_t *index);
bool bag_has_topic(const bag_writer *writer, const char *topic);

/* Blocks for up to `timeout` while the memory budget is used up, and then gives RIDL_FULL. Any
 * other failure is the disk's, and final. Call it before each bag_append. */
ridl_status bag_wait(bag_writer *writer, int64_t timeout);

/* Adds a message, but for its `data`: the caller fills `*data` before its next call. */
ridl_status bag_append(bag_writer *writer, const bag_message *message, void **data);

/* Waits, appends and copies. */
ridl_status bag_write(bag_writer *writer, const bag_message *message);

void bag_add_loss(bag_writer *writer, uint32_t channel, uint64_t count);

/* Hands over the chunk so far, which a kill would otherwise lose. */
void bag_flush(bag_writer *writer);

typedef struct bag_totals {
    uint64_t message_count, lost, size;
    size_t file_count, channel_count;
    const bag_channel *channels; /* with their counts */
} bag_totals;

/* Writes what is left, the indexes and the metadata. After a full disk it gives that failure, and
 * leaves a whole bag of what fits; the rest counts as lost. `totals` is set either way, and lasts
 * until bag_free. */
ridl_status bag_finish(bag_writer *writer, bag_totals *totals);

/* Finishes it, if that has not been done. NULL is ignored. */
void bag_free(bag_writer *writer);

#endif
