/* Lays out one MCAP file. A failure leaves errno set. */
#ifndef RIDL_TOOLS_BAG_MCAP_WRITE_H
#define RIDL_TOOLS_BAG_MCAP_WRITE_H

#include "tools/bag/compression.h"
#include "tools/bag/disk.h"
#include "tools/bag/mcap.h"

/* Message records, whose channel ids are their indexes plus one. */
struct chunk {
    struct buffer records;
    int64_t start_time, end_time;
    uint32_t crc, message_count;
    uint32_t channel_count; /* the bag's, when it was sealed */
    bool starts_file;
    struct chunk *next;
};

/* What a file has of one channel. */
struct channel_share {
    uint16_t schema;
    uint32_t repeated;
    uint64_t lost;
    struct buffer index; /* of the chunk in hand */
};

struct mcap_file {
    char *path;
    int fd;
    uint64_t size;
    const bag_channel *channels;
    struct buffer shares;      /* by channel */
    struct buffer schemas;     /* their records, and those of the */
    struct buffer definitions; /* channels, for the summary */
    uint16_t schema_count;
    struct buffer chunks, chunk_channels, losses;
    struct buffer head, tail; /* of the next write */
};

/* What is in the chunks that were written. */
struct mcap_totals {
    int64_t start_time, end_time;
    uint64_t message_count;
};

/* Takes `path`. Call mcap_close whatever the result. */
bool mcap_create(struct mcap_file *file, char *path, const bag_channel *channels,
                 struct io_uring *ring);
void mcap_close(struct mcap_file *file);

/* The next of the bag's. Its record goes out with the next write. */
void mcap_add_channel(struct mcap_file *file, uint32_t repeated);

static inline size_t mcap_channel_count(const struct mcap_file *file)
{
    return COUNT_IN(file->shares, struct channel_share);
}

/* `stored` is the records, or what `compression` made of them. */
bool mcap_write_chunk(struct mcap_file *file, const struct chunk *chunk,
                      bag_compression compression, struct slice stored, struct io_uring *ring);

/* Stores the `lost` of each share. */
bool mcap_write_loss(struct mcap_file *file, struct io_uring *ring);

/* At least the size that the finished file would have with this chunk. */
uint64_t mcap_size_with(const struct mcap_file *file, const struct chunk *chunk,
                        size_t stored_size);

/* Ends the file after its last whole write. May be tried again. */
bool mcap_write_summary(struct mcap_file *file, uint64_t *size, struct io_uring *ring);

/* Forgets the last chunk, to make room for the summary. False if there is none. */
bool mcap_drop_chunk(struct mcap_file *file);

/* Also adds each channel's messages to `counts`, unless that is NULL. */
struct mcap_totals mcap_count(const struct mcap_file *file, uint64_t *counts);

#endif
