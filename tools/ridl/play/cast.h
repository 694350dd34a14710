/* The nodes and endpoints that stand in for the recorded ones. A call that fails has said why. */
#ifndef RIDL_TOOLS_RIDL_PLAY_CAST_H
#define RIDL_TOOLS_RIDL_PLAY_CAST_H

#include "tools/ridl/play/tracks.h"

struct cast {
    bag_reader *bag;
    const struct tracks *tracks;
    struct part *parts; /* one for each track */
    bool is_lossless;
    uint64_t sent, unsent;
};

/* Output streams are provided under their recorded nodes. The rest is sent from `own_node` to live
 * providers. cast_close follows even a failure. */
bool cast_open(struct cast *cast, bag_reader *bag, const struct tracks *tracks, ridl_node *own_node,
               bool is_lossless);

/* Of the output streams, without observers. */
size_t cast_reader_count(const struct cast *cast);

/* Sends it, or counts it as unsent and tells each channel's first reason. False: a lossless reader
 * has had no room for a while, so try again. */
bool cast_send(struct cast *cast, const bag_message *message);

/* Takes the outcomes that have come, and gives the number of calls that still lack one. */
size_t cast_collect(struct cast *cast);

void cast_close(struct cast *cast);

#endif
