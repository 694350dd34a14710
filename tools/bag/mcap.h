/* The records of MCAP (https://mcap.dev/spec), as far as reading and writing share them. */
#ifndef RIDL_TOOLS_BAG_MCAP_H
#define RIDL_TOOLS_BAG_MCAP_H

#include "tools/bag/bytes.h"
#include "tools/bag/channel.h"

#define MCAP_MAGIC "\x89MCAP0\r\n"
/* The name of a Metadata record: for each topic, the samples lost so far in this file. */
#define LOSS_RECORD "ridl.loss"

enum mcap_opcode {
    MCAP_HEADER = 1,
    MCAP_FOOTER = 2,
    MCAP_SCHEMA = 3,
    MCAP_CHANNEL = 4,
    MCAP_MESSAGE = 5,
    MCAP_CHUNK = 6,
    MCAP_MESSAGE_INDEX = 7,
    MCAP_CHUNK_INDEX = 8,
    MCAP_STATISTICS = 11,
    MCAP_METADATA = 12,
    MCAP_METADATA_INDEX = 13,
    MCAP_SUMMARY_OFFSET = 14,
    MCAP_DATA_END = 15
};

enum {
    MCAP_MAGIC_SIZE = 8,
    MCAP_PREFIX_SIZE = 9, /* a record's opcode and length */
    MCAP_FOOTER_SIZE = MCAP_PREFIX_SIZE + 20
};

struct __attribute__((packed, may_alias)) mcap_message_head {
    uint8_t opcode;
    uint64_t length;
    uint16_t channel;
    uint32_t sequence;
    uint64_t log_time, publish_time;
};
#define MCAP_MESSAGE_FIELDS (sizeof(struct mcap_message_head) - MCAP_PREFIX_SIZE)

/* Gives the opcode. */
static inline unsigned take_record(struct slice *from, struct slice *content)
{
    unsigned opcode = (unsigned)take_number(from, 1);
    *content = take_bytes(from, take_number(from, 8));
    return opcode;
}

static inline int64_t mcap_time(uint64_t time)
{
    return time > INT64_MAX ? INT64_MAX : (int64_t)time;
}

/* The metadata of a Channel record. `repeated` counts the history samples that this file repeats
 * from the one before. */
void put_channel_metadata(struct buffer *to, const bag_channel *channel, uint32_t repeated);

/* The channel's strings then point into `store`, which must have room for the whole map. */
ridl_status take_channel_metadata(struct slice map, struct buffer *store, bag_channel *channel,
                                  uint32_t *repeated, uint32_t *version);

/* In a map of strings, numbers are decimal. */
void put_decimal_pair(struct buffer *to, const char *key, uint64_t value);
uint64_t decimal_of(struct slice digits);

#endif
