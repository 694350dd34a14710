/* What the survey of an MCAP file shares with its cursors. */
#ifndef RIDL_TOOLS_BAG_MCAP_READ_H
#define RIDL_TOOLS_BAG_MCAP_READ_H

#include "tools/bag/mcap.h"
#include "tools/bag/storage.h"

/* Replaces what the buffer holds. */
ridl_status mcap_read(const struct bag_file *file, uint64_t offset, uint64_t length,
                      struct buffer *into);

/* Checks a Chunk record's content, and gives its records, which lie in it or in `expanded`. */
ridl_status mcap_open_chunk(struct slice content, struct buffer *expanded, struct slice *records,
                            bag_compression *compression);

ridl_status mcap_survey(struct bag_file *file, struct contents *contents);

#endif
