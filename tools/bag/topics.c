#include "tools/bag/topics.h"

#include "tools/bag/error.h"

#include <ridl/ridl.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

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

/* "pkg/Type". Some viewers refuse the _ in the names of wrappers and of a service's parts. */
static void name_payload(const bag_channel *channel, char name[NAME_SIZE])
{
    const char *type = channel->role_types[channel->role];
    char *end =
        name + snprintf(name, NAME_SIZE / 4, "%.*s/", (int)MIN(strcspn(type, "/"), 200), type);
    for (const char *at = strrchr(type, '/') + 1; *at && end < name + NAME_SIZE / 2; at++)
        if (*at != '_')
            *end++ = *at;
    /* It may now be the name of one of its own parts. */
    for (char heading[NAME_SIZE + 8];; *end++ = 'X') {
        *end = '\0';
        snprintf(heading, sizeof heading, "MSG: %s\n", name);
        if (end > name + NAME_SIZE / 2 ||
            !strstr(channel->role_definitions[channel->role], heading))
            return;
    }
}

/* Names the channel's type, and gives its definition or NULL. In a call's wrapper the payload comes
 * first, so that it starts the CDR just as it would its own. */
static char *define_type(const bag_channel *channel, char name[NAME_SIZE])
{
    if (channel->role == EVENTS_ROLE) {
        snprintf(name, NAME_SIZE, CALL_EVENT_TYPE);
        return strdup(call_event_definition);
    }
    const char *part = part_name(channel->kind, channel->role);
    const char *text = channel->role_definitions[channel->role];
    char payload[NAME_SIZE], *definition;
    name_payload(channel, payload);
    if (!part) {
        int package = (int)strcspn(payload, "/");
        snprintf(name, NAME_SIZE, "%.*s/msg%.600s", package, payload, payload + package);
        return strdup(text);
    }
    char *end = stpcpy(name, "ridl_calls/msg/");
    for (const char *at = payload; *at; at++)
        if (isalnum((unsigned char)*at))
            *end++ = (char)(at == payload || !isalnum((unsigned char)at[-1]) ? toupper(*at) : *at);
    snprintf(end, 16, "%c%s", toupper(*part), part + 1);
    return asprintf(&definition, "%s %s\nuint32 call\n" SEPARATOR "\nMSG: %s\n%s", payload, part,
                    payload, text) < 0
               ? NULL
               : definition;
}

static ridl_status add_topic(bag_writer *writer, bag_channel channel, uint32_t *index)
{
    char topic[TOPIC_SIZE], name[NAME_SIZE], *definition = define_type(&channel, name);
    if (!definition)
        return bag_fail_memory();
    name_topic(writer, &channel, topic);
    const ridl_type *type;
    ridl_status status = bag_relay(ridl_type_parse(name, definition, strlen(definition), &type));
    if (status == RIDL_OK) {
        channel.topic = topic;
        channel.type_name = name;
        channel.type_hash = type->hash;
        channel.definition = definition;
        status = bag_add_channel(writer, &channel, index);
        ridl_type_free(type);
    }
    free(definition);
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
            status = add_topic(writer, channel, &channels[role]);
    }
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        free(definitions[role]);
    free(text);
    return status;
}
