#include "tools/bag/topics.h"

#include "tools/bag/error.h"

#include <ridl/ridl.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define SEPARATOR "================================================================================"
#define NEVER "\n    sec: 9223372036\n    nsec: 854775807\n"
/* Reliable and "transient local", which is ROS 2's history. */
#define HISTORY_QOS                                                                                \
    "- history: 1\n  depth: %u\n  reliability: 1\n  durability: 1\n  deadline:" NEVER              \
    "  lifespan:" NEVER "  liveliness: 1\n  liveliness_lease_duration:" NEVER                      \
    "  avoid_ros_namespace_conventions: false"

enum {
    TOPIC_SIZE = 2 * (RIDL_NODE_NAME_SIZE + RIDL_CONTRACT_ID_SIZE) + 32,
    NAME_SIZE = 1024
};

static const char *part_name(ridl_kind kind, ridl_role role)
{
    static const char *const query[] = {"request", NULL, "response", "events"};
    static const char *const command[] = {"goal", "progress", "result", "events"};
    return kind == RIDL_QUERY ? query[role] : kind == RIDL_COMMAND ? command[role] : NULL;
}

/* A name that ROS 2 accepts: its parts have letters, digits and _, and start with no digit. */
static void name_topic(const bag_writer *writer, const bag_channel *channel, char topic[TOPIC_SIZE])
{
    const char *part = part_name(channel->kind, channel->role);
    const char *const texts[] = {channel->node, channel->contract_id, part, NULL};
    char *end = topic;
    for (const char *const *text = texts; *text; text++) {
        bool starts_part = true;
        for (const char *at = *text; *at; starts_part = *at++ == '/') {
            if (*at == '/')
                continue;
            if (starts_part)
                end = stpcpy(end, isdigit((unsigned char)*at) ? "/_" : "/");
            *end++ = (char)(isalnum((unsigned char)*at) ? *at : '_');
        }
    }
    *end = '\0';
    for (unsigned number = 2; bag_has_topic(writer, topic); number++)
        snprintf(end, TOPIC_SIZE - (size_t)(end - topic), "_%u", number);
}

/* The payload comes first, so that it starts the CDR of its wrapper just as it would its own. */
static char *define_wrapper(const bag_channel *channel, char name[NAME_SIZE])
{
    const char *type = channel->role_types[channel->role], *last = strrchr(type, '/');
    const char *part = part_name(channel->kind, channel->role);
    char words[NAME_SIZE / 2], *end = stpcpy(name, "ridl_calls/msg/"), *definition;
    int package = (int)strcspn(type, "/");
    snprintf(words, sizeof words, "%.*s%s/%s", package, type, last, part);
    for (const char *at = words; *at; at++)
        if (isalnum((unsigned char)*at))
            *end++ = (char)(at == words || !isalnum((unsigned char)at[-1]) ? toupper(*at) : *at);
    *end = '\0';
    return asprintf(&definition, "%.*s%s %s\nuint32 call\n" SEPARATOR "\nMSG: %.*s%s\n%s", package,
                    type, last, part, package, type, last,
                    channel->role_definitions[channel->role]) < 0
               ? NULL
               : definition;
}

static ridl_status add_topic(bag_writer *writer, bag_channel channel, const ridl_type *payload,
                             uint32_t *index)
{
    char topic[TOPIC_SIZE], name[NAME_SIZE], *wrapper = NULL;
    name_topic(writer, &channel, topic);
    channel.topic = topic;
    if (!part_name(channel.kind, channel.role)) {
        channel.type_name = payload->name;
        channel.type_hash = payload->hash;
        channel.definition = channel.role_definitions[channel.role];
        return bag_add_channel(writer, &channel, index);
    }
    channel.type_name = payload ? name : CALL_EVENT_TYPE;
    channel.definition = payload ? wrapper = define_wrapper(&channel, name) : call_event_definition;
    const ridl_type *type = NULL;
    ridl_status status = channel.definition
                             ? bag_relay(ridl_type_parse(channel.type_name, channel.definition,
                                                         strlen(channel.definition), &type))
                             : bag_fail_memory();
    if (status == RIDL_OK) {
        channel.type_hash = type->hash;
        status = bag_add_channel(writer, &channel, index);
    }
    ridl_type_free(type);
    free(wrapper);
    return status;
}

ridl_status topics_add(bag_writer *writer, const char *node, const ridl_contract *contract,
                       uint32_t history, uint32_t channels[EVENTS_ROLE + 1])
{
    char qos[sizeof HISTORY_QOS + 16] = "", *definitions[RIDL_ROLE_COUNT] = {0};
    char *text = ridl_contract_text(contract);
    if (history)
        snprintf(qos, sizeof qos, HISTORY_QOS, history);
    bag_channel channel = {.message_encoding = "cdr",
                           .definition_encoding = "ros2msg",
                           .qos = qos,
                           .history = history,
                           .node = node,
                           .contract_id = contract->id,
                           .contract_text = text,
                           .kind = contract->kind};
    ridl_status status = text ? RIDL_OK : bag_fail_memory();
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        const ridl_type *type = contract->types[role];
        if (type && !(definitions[role] = ridl_type_bag_definition(type)))
            status = bag_fail_memory();
        channel.role_types[role] = type ? type->name : NULL;
        channel.role_definitions[role] = definitions[role];
    }
    for (size_t role = 0; status == RIDL_OK && role <= EVENTS_ROLE; role++) {
        const ridl_type *type = role < RIDL_ROLE_COUNT ? contract->types[role] : NULL;
        channel.role = (ridl_role)role;
        if (type || (role == EVENTS_ROLE && part_name(channel.kind, channel.role)))
            status = add_topic(writer, channel, type, &channels[role]);
    }
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        free(definitions[role]);
    free(text);
    return status;
}
