/* A bag's channels, with copies of their texts. */
#ifndef RIDL_TOOLS_BAG_CHANNELS_H
#define RIDL_TOOLS_BAG_CHANNELS_H

#include "tools/bag/bytes.h"
#include "tools/bag/channel.h"

enum {
    MOST_CHANNELS = 8192,
    MOST_TEXT = 128 << 20 /* of all of a bag's channels together */
};

struct channels {
    struct buffer items;  /* bag_channel */
    struct buffer hashes; /* uint32_t, of each topic */
    size_t text_size;
};

static inline size_t channel_count(const struct channels *channels)
{
    return COUNT_IN(channels->items, bag_channel);
}

static inline bag_channel *channel_at(const struct channels *channels, size_t index)
{
    return ITEMS_OF(channels->items, bag_channel) + index;
}

/* Gives the channel with the same topic, type and definition, which is a copy of this one if there
 * was none. NULL strings become "". */
ridl_status channels_add(struct channels *channels, const bag_channel *channel, uint32_t *index);

/* The first, or NULL. */
bag_channel *channels_find(const struct channels *channels, const char *topic);

void channels_free(struct channels *channels);

#endif
