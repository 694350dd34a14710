/* ROS 2 hashes a service or an action as a message made of its parts and of the bookkeeping
 * messages that ROS 2 adds to them. Those exist here only for the hash. */
#include "ridlc/schema/hash.h"

#include <string.h>

#define FIELDS(...) (const ridl_field[]){__VA_ARGS__}, sizeof((const ridl_field[]){__VA_ARGS__})

static ridl_field number(const char *name, ridl_item item)
{
    return (ridl_field){.name = name, .item = item};
}

static ridl_field sixteen_bytes(const char *name)
{
    return (ridl_field){
        .name = name, .item = RIDL_ITEM_UINT8, .shape = RIDL_SHAPE_ARRAY, .length = 16};
}

static ridl_field nested(const char *name, const ridl_type *type)
{
    return (ridl_field){.name = name, .item = RIDL_ITEM_MESSAGE, .type = type};
}

static ridl_field optional(const char *name, const ridl_type *type)
{
    ridl_field field = nested(name, type);
    field.shape = RIDL_SHAPE_SEQUENCE;
    field.length = 1;
    return field;
}

static const ridl_type *compose(arena *memory, const char *name, const char *suffix,
                                const ridl_field *fields, size_t size)
{
    ridl_type *type = arena_alloc(memory, sizeof *type);
    type->name = arena_printf(memory, "%s%s", name, suffix);
    type->fields = memcpy(arena_alloc(memory, size), fields, size);
    type->field_count = (uint32_t)(size / sizeof *fields);
    return type;
}

static ridl_field stamp(arena *memory)
{
    ridl_field sec = number("sec", RIDL_ITEM_INT32), nanosec = number("nanosec", RIDL_ITEM_UINT32);
    return nested("stamp",
                  compose(memory, "builtin_interfaces/msg/Time", "", FIELDS(sec, nanosec)));
}

static const ridl_type *service(arena *memory, const char *name, const ridl_type *request,
                                const ridl_type *response)
{
    const ridl_type *info =
        compose(memory, "service_msgs/msg/ServiceEventInfo", "",
                FIELDS(number("event_type", RIDL_ITEM_UINT8), stamp(memory),
                       sixteen_bytes("client_gid"), number("sequence_number", RIDL_ITEM_INT64)));
    const ridl_type *event = compose(
        memory, name, "_Event",
        FIELDS(nested("info", info), optional("request", request), optional("response", response)));
    return compose(memory, name, "",
                   FIELDS(nested("request_message", request), nested("response_message", response),
                          nested("event_message", event)));
}

static const ridl_type *action(arena *memory, const schema_unit *unit)
{
    ridl_field goal = nested("goal", &unit->messages[0]->type);
    ridl_field result = nested("result", &unit->messages[1]->type);
    ridl_field feedback = nested("feedback", &unit->messages[2]->type);
    ridl_field id = nested("goal_id", compose(memory, "unique_identifier_msgs/msg/UUID", "",
                                              FIELDS(sixteen_bytes("uuid"))));

    const char *name = arena_printf(memory, "%s_SendGoal", unit->name);
    const ridl_type *send_goal =
        service(memory, name, compose(memory, name, "_Request", FIELDS(id, goal)),
                compose(memory, name, "_Response",
                        FIELDS(number("accepted", RIDL_ITEM_BOOL), stamp(memory))));
    name = arena_printf(memory, "%s_GetResult", unit->name);
    const ridl_type *get_result = service(
        memory, name, compose(memory, name, "_Request", FIELDS(id)),
        compose(memory, name, "_Response", FIELDS(number("status", RIDL_ITEM_INT8), result)));
    const ridl_type *progress =
        compose(memory, unit->name, "_FeedbackMessage", FIELDS(id, feedback));

    return compose(memory, unit->name, "",
                   FIELDS(goal, result, feedback, nested("send_goal_service", send_goal),
                          nested("get_result_service", get_result),
                          nested("feedback_message", progress)));
}

const char *hash_unit(schema_store *store, const schema_unit *unit)
{
    schema_message *const *parts = unit->messages;
    if (parts[2])
        return hash_message(store, action(&store->memory, unit));
    if (parts[1])
        return hash_message(store,
                            service(&store->memory, unit->name, &parts[0]->type, &parts[1]->type));
    return parts[0]->type.hash;
}
