#include "tools/bag/channels.h"

#include "tools/bag/error.h"
#include "tools/bag/mcap.h"

#include <libdeflate.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define MOST_HISTORY 16000
#define FIND(text, size, word) ((const char *)memmem(text, size, word, strlen(word)))

#define TEXT(member, key)                                                                          \
    {                                                                                              \
        offsetof(bag_channel, member), key                                                         \
    }

/* Each string of a channel, and its key if MCAP keeps it in the channel's metadata. The topic is
 * first, so it owns the memory of all. */
static const struct text {
    size_t offset;
    const char *key;
} texts[] = {
    TEXT(topic, NULL),
    TEXT(type_name, NULL),
    TEXT(message_encoding, NULL),
    TEXT(definition_encoding, NULL),
    TEXT(definition, NULL),
    TEXT(qos, "offered_qos_profiles"),
    TEXT(type_hash, "topic_type_hash"),
    TEXT(node, "ridl.node"),
    TEXT(contract_id, "ridl.contract"),
    TEXT(contract_text, "ridl.contract_text"),
    TEXT(role_types[RIDL_ROLE_INPUT], "ridl.input_type"),
    TEXT(role_types[RIDL_ROLE_OUTPUT], "ridl.output_type"),
    TEXT(role_types[RIDL_ROLE_RESULT], "ridl.result_type"),
    TEXT(role_definitions[RIDL_ROLE_INPUT], "ridl.input_definition"),
    TEXT(role_definitions[RIDL_ROLE_OUTPUT], "ridl.output_definition"),
    TEXT(role_definitions[RIDL_ROLE_RESULT], "ridl.result_definition"),
};
#define TEXTS_END (texts + sizeof texts / sizeof *texts)

const char *const bag_kind_names[] = {"output", "input", "query", "command", NULL};
const char *const bag_role_names[] = {"input", "output", "result", "events", NULL};

static const char *text_of(const bag_channel *channel, const struct text *text)
{
    const char *value;
    memcpy(&value, (const char *)channel + text->offset, sizeof value);
    return value ? value : "";
}

static void set_text(bag_channel *channel, const struct text *text, const char *value)
{
    memcpy((char *)channel + text->offset, &value, sizeof value);
}

static uint32_t hash_of(const char *topic)
{
    return libdeflate_crc32(0, topic, strlen(topic));
}

static size_t next_with_topic(const struct channels *channels, const char *topic, size_t from)
{
    const uint32_t *hashes = ITEMS_OF(channels->hashes, uint32_t), hash = hash_of(topic);
    while (from < channel_count(channels) &&
           (hashes[from] != hash || strcmp(channel_at(channels, from)->topic, topic) != 0))
        from++;
    return from;
}

bag_channel *channels_find(const struct channels *channels, const char *topic)
{
    size_t index = next_with_topic(channels, topic, 0);
    return index < channel_count(channels) ? channel_at(channels, index) : NULL;
}

/* The text has a profile for each publisher. Each that is "transient local", which ROS 2 also
 * writes as 1, keeps a history of its own; a depth of 0 is one that the recorder could not learn.
 */
static uint32_t history_of_qos(const char *qos)
{
    uint64_t history = 0;
    for (const char *profile = qos, *next; profile; profile = next) {
        next = *profile ? strstr(profile + 1, "\n- ") : NULL;
        size_t size = next ? (size_t)(next - profile) + 1 : strlen(profile);
        if (!FIND(profile, size, "durability: 1\n") &&
            !FIND(profile, size, "durability: transient_local"))
            continue;
        const char *depth = FIND(profile, size, "depth: ");
        unsigned long count = depth ? strtoul(depth + strlen("depth: "), NULL, 10) : 0;
        history += MIN(MAX(count, 1), MOST_HISTORY);
    }
    return (uint32_t)MIN(history, MOST_HISTORY);
}

ridl_status channels_add(struct channels *channels, const bag_channel *channel, uint32_t *index)
{
    bag_channel copy = *channel;
    size_t size = 0, count = channel_count(channels);
    for (const struct text *text = texts; text < TEXTS_END; text++) {
        set_text(&copy, text, text_of(channel, text));
        size += strlen(text_of(channel, text)) + 1;
    }
    for (size_t i = 0; (i = next_with_topic(channels, copy.topic, i)) < count; i++) {
        const bag_channel *known = channel_at(channels, i);
        if (strcmp(known->type_name, copy.type_name) == 0 &&
            strcmp(known->definition, copy.definition) == 0) {
            *index = (uint32_t)i;
            return RIDL_OK;
        }
    }
    if (count == MOST_CHANNELS || size > MOST_TEXT - channels->text_size)
        return bag_fail(RIDL_LIMIT, "a bag has at most %d channels, with %d MiB of definitions",
                        MOST_CHANNELS, MOST_TEXT >> 20);
    char *memory = buffer_reserve(&channels->items, sizeof copy) &&
                           buffer_reserve(&channels->hashes, sizeof(uint32_t))
                       ? malloc(size)
                       : NULL;
    if (!memory)
        return bag_fail_memory();
    for (const struct text *text = texts; text < TEXTS_END; text++) {
        set_text(&copy, text, memory);
        memory = stpcpy(memory, text_of(channel, text)) + 1;
    }
    if (!*copy.contract_id) {
        copy.kind = RIDL_OUTPUT_STREAM;
        copy.role = RIDL_ROLE_OUTPUT;
        copy.history = history_of_qos(copy.qos);
    }
    copy.message_count = copy.lost = 0;
    put_bytes(&channels->items, &copy, sizeof copy);
    put_number(&channels->hashes, hash_of(copy.topic), sizeof(uint32_t));
    channels->text_size += size;
    *index = (uint32_t)count;
    return RIDL_OK;
}

void channels_free(struct channels *channels)
{
    for (size_t i = 0; i < channel_count(channels); i++) {
        void *memory;
        memcpy(&memory, &channel_at(channels, i)->topic, sizeof memory);
        free(memory);
    }
    buffer_free(&channels->items);
    buffer_free(&channels->hashes);
}

static void put_pair(struct buffer *to, const char *key, const char *value)
{
    put_string(to, key);
    put_string(to, value);
}

void put_decimal_pair(struct buffer *to, const char *key, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    put_pair(to, key, digits);
}

uint64_t decimal_of(struct slice digits)
{
    char text[24] = "";
    memcpy(text, digits.data, MIN(digits.size, sizeof text - 1));
    return strtoull(text, NULL, 10);
}

void put_channel_metadata(struct buffer *to, const bag_channel *channel, uint32_t repeated)
{
    size_t map = begin_length(to, 4);
    for (const struct text *text = texts; text < TEXTS_END;
         text++) /* rosbag2 wants its key even when that is empty */
        if (text->key && (*text_of(channel, text) || text->offset == offsetof(bag_channel, qos)))
            put_pair(to, text->key, text_of(channel, text));
    if (*channel->contract_id) {
        put_decimal_pair(to, "ridl.format", BAG_FORMAT_VERSION);
        put_pair(to, "ridl.kind", bag_kind_names[channel->kind]);
        put_pair(to, "ridl.role", bag_role_names[channel->role]);
        put_decimal_pair(to, "ridl.history", channel->history);
    }
    if (repeated)
        put_decimal_pair(to, "ridl.repeated", repeated);
    end_length(to, map, 4);
}

static int index_of(const char *const *names, struct slice name)
{
    for (int i = 0; names[i]; i++)
        if (slice_is(name, names[i]))
            return i;
    return -1;
}

ridl_status take_channel_metadata(struct slice map, struct buffer *store, bag_channel *channel,
                                  uint32_t *repeated, uint32_t *version)
{
    int kind = -1, role = -1;
    *repeated = *version = 0;
    while (map.size > 0) {
        struct slice key = take_counted(&map), value = take_counted(&map);
        if (map.overrun)
            return bag_fail(RIDL_INVALID, "a channel's metadata is malformed");
        for (const struct text *text = texts; text < TEXTS_END; text++)
            if (text->key && slice_is(key, text->key))
                set_text(channel, text, put_text(store, value));
        if (slice_is(key, "ridl.kind"))
            kind = index_of(bag_kind_names, value);
        else if (slice_is(key, "ridl.role"))
            role = index_of(bag_role_names, value);
        else if (slice_is(key, "ridl.history"))
            channel->history = (uint32_t)MIN(decimal_of(value), MOST_HISTORY);
        else if (slice_is(key, "ridl.repeated"))
            *repeated = (uint32_t)decimal_of(value);
        else if (slice_is(key, "ridl.format"))
            *version = (uint32_t)decimal_of(value);
    }
    if (*version > BAG_FORMAT_VERSION)
        return bag_fail(RIDL_MISMATCH,
                        "a later ridl wrote it, in format %u; this one reads up to format %d",
                        *version, BAG_FORMAT_VERSION);
    if (channel->contract_id && (kind < 0 || role < 0))
        return bag_fail(RIDL_INVALID, "a channel has a contract, but no kind or role");
    channel->kind = (ridl_kind)MAX(kind, 0);
    channel->role = (ridl_role)MAX(role, 0);
    return RIDL_OK;
}
