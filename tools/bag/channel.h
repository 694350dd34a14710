/* What the reader and the writer of bags share. docs/bags.md has the format. */
#ifndef RIDL_TOOLS_BAG_CHANNEL_H
#define RIDL_TOOLS_BAG_CHANNEL_H

#include <ridl/descriptor.h>
#include <ridl/status.h>

/* Of what we add to MCAP. Every later ridl must read every earlier version. */
#define BAG_FORMAT_VERSION 1

/* Strings are never NULL, and "" where the bag does not say. */
typedef struct bag_channel {
    const char *topic;
    const char *type_name; /* "sensor_msgs/msg/Image" */
    const char *type_hash;
    const char *message_encoding;    /* "cdr" */
    const char *definition_encoding; /* "ros2msg" or "ros2idl" */
    const char *definition;
    const char *qos;  /* rosbag2's offered_qos_profiles */
    uint32_t history; /* the newest samples that a late reader got */

    /* The rest describes a channel that we recorded. On any other, `contract_id` is "", and it is
     * an output stream. */
    const char *node;
    const char *contract_id;
    const char *contract_text;
    const char *role_types[RIDL_ROLE_COUNT];       /* the names of the contract's types, */
    const char *role_definitions[RIDL_ROLE_COUNT]; /* and their ros2msg definitions */
    ridl_kind kind;
    ridl_role role; /* RIDL_ROLE_COUNT: the events of a query's or a command's calls */

    /* Counted by the reader, and ignored by the writer. */
    uint64_t message_count;
    uint64_t lost; /* samples that the recorder missed */
} bag_channel;

typedef enum bag_compression {
    BAG_PLAIN,
    BAG_ZSTD,
    BAG_LZ4
} bag_compression;

/* By ridl_kind, ridl_role and bag_compression. NULL ends each. */
extern const char *const bag_kind_names[], *const bag_role_names[], *const bag_compression_names[];

typedef struct bag_message {
    uint32_t channel;     /* an index */
    uint32_t sequence;    /* the low bits of the publisher's; 0 if the bag has none */
    int64_t time;         /* nanoseconds since 1970, by which a bag is ordered */
    int64_t publish_time; /* earlier than `time` for a history sample */
    const void *data;     /* CDR, with its 4-byte header; not aligned */
    size_t size;
} bag_message;

/* Why this thread's last failed bag_ call failed. Valid until its next one. */
const char *bag_last_error(void);

#endif
