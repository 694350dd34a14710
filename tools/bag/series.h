/* The files of a bag that is being written: where one ends, and the history that starts the next.
 * The writer's thread has it until the last chunk is written. */
#ifndef RIDL_TOOLS_BAG_SERIES_H
#define RIDL_TOOLS_BAG_SERIES_H

#include "tools/bag/metadata.h"
#include "tools/bag/writer.h"

#include <stdatomic.h>

/* One channel, over all files. */
struct tally {
    _Atomic uint64_t lost; /* the only member that the writer's user touches */
    uint64_t stored_loss;
    uint64_t repeated;    /* in the finished files */
    struct buffer newest; /* a ring of the history's records, each a buffer */
    uint64_t seen;
};

struct series {
    char *folder;
    bag_writer_options options;
    bag_channel *channels; /* these three have room for the most channels, and never move */
    struct tally *tallies;
    uint64_t *message_counts; /* in the finished files */
    struct io_uring *ring;
    struct compressor compressor;
    struct mcap_file file;
    bool has_chunk;
    struct buffer finished; /* finished_file */
};

/* Makes the folder and the first file. Call series_close whatever the result. */
ridl_status series_open(struct series *series, const char *folder, bag_channel *channels);
ridl_status series_write(struct series *series, const struct chunk *chunk);

/* Each channel's `message_count` must be that of all that was appended. What of it did not reach
 * the disk is moved to `lost`. */
ridl_status series_finish(struct series *series, size_t channel_count, bag_totals *totals);
void series_close(struct series *series, size_t channel_count);

#endif
