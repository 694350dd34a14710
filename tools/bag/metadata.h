/* Writes metadata.yaml, in rosbag2's version 8. */
#ifndef RIDL_TOOLS_BAG_METADATA_H
#define RIDL_TOOLS_BAG_METADATA_H

#include "tools/bag/mcap_write.h"

struct finished_file {
    char *name;
    uint64_t size;
    struct mcap_totals totals;
};

struct metadata {
    const struct finished_file *files;
    size_t file_count;
    const bag_channel *channels;
    const uint64_t *message_counts;
    size_t channel_count;
};

/* A failure leaves errno set, and no file. */
bool metadata_write(const char *path, const struct metadata *metadata);

#endif
