/* Which of a bag's channels are played, and as what. A call that fails has said why. */
#ifndef RIDL_TOOLS_RIDL_PLAY_TRACKS_H
#define RIDL_TOOLS_RIDL_PLAY_TRACKS_H

#include "tools/bag/reader.h"
#include "tools/ridl/play/options.h"

#include <ridl/ridl.h>

/* One for each channel of the bag. */
struct track {
    const bag_channel *channel;
    bool is_played;
    char node[RIDL_NODE_NAME_SIZE];
    /* With the bag's types, and only the annotations that a replay can honour. */
    ridl_contract contract;
    ridl_annotation *annotations;
    const ridl_contract *own_contract; /* what it borrows from, if that is not the bag's */
};

struct tracks {
    struct track *track;
    size_t count;
    bool is_whole; /* none was left out because it cannot be decoded */
};

/* tracks_close follows even a failure. */
bool tracks_choose(struct tracks *tracks, bag_reader *bag, ridl_node *node,
                   const struct play_options *options);
void tracks_close(struct tracks *tracks);

bool tracks_share_channel(const struct track *one, const struct track *other);

#endif
