/* Which ROS 2 type stands for each of a contract's. */
#include "tools/bridge/ros.h"
#include "tools/text/text.h"

#include <stdlib.h>

#define RULE "\n================================================================================\n"

/* Equal for two types exactly if each reads the other's CDR as the same numbers and strings. */
static void add_signature(struct text *text, const ridl_type *type)
{
    if (!type || type->field_count == 0) {
        text_add(text, "empty ");
        return;
    }
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        bool is_single = field->shape == RIDL_SHAPE_SINGLE;
        if (!is_single)
            text_printf(text, "%d/%u[", field->shape, field->length);
        if (field->item == RIDL_ITEM_MESSAGE)
            add_signature(text, field->type);
        else
            text_printf(text, "%d/%u ", field->item, field->string_bound);
        text_add(text, is_single ? "" : "]");
    }
}

static bool have_same_cdr(const ridl_type *a, const ridl_type *b)
{
    struct text first = {0}, second = {0};
    add_signature(&first, a);
    add_signature(&second, b);
    bool is_same = first.data && second.data && !first.failed && !second.failed &&
                   first.length == second.length &&
                   memcmp(first.data, second.data, first.length) == 0;
    free(first.data);
    free(second.data);
    return is_same;
}

static void describe(const ridl_type *from, struct ros_type *type)
{
    snprintf(type->name, sizeof type->name, "%s", from->name);
    snprintf(type->hash, sizeof type->hash, "%s", from->hash);
}

bool make_ros_type(struct route *route, const char *name, const char *definition,
                   struct ros_type *type)
{
    const ridl_type *parsed;
    if (ridl_type_parse(name, definition, strlen(definition), &parsed) != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    describe(parsed, type);
    ridl_type_free(parsed);
    return true;
}

static bool wrap(struct route *route, const struct ros_role *role, const ridl_type *inner,
                 struct ros_type *type)
{
    if (!role->wrapper) {
        describe(inner, type);
        return true;
    }
    char name[sizeof type->name], *definition = need_memory(ridl_type_definition(inner));
    snprintf(name, sizeof name, "%.*s%s", (int)(strlen(inner->name) - strlen(role->part)),
             inner->name, role->wrapper);
    struct text text = {0};
    text_printf(&text, "%s\n%s %s" RULE "MSG: %s\n%s", role->fields, inner->name, role->field_name,
                inner->name, definition);
    if (!strstr(definition, "MSG: unique_identifier_msgs/msg/UUID\n"))
        text_add(&text, RULE "MSG: unique_identifier_msgs/msg/UUID\nuint8[16] uuid\n");
    text_printf(&text, "%c", 0);
    bool is_made = make_ros_type(route, name, need_memory(text.failed ? NULL : text.data), type);
    free(text.data);
    free(definition);
    return is_made;
}

/* Whether the type is a part of the same service or action as the contract's input. */
static bool is_part(const ridl_contract *contract, const ridl_type *type, const char *part)
{
    const ridl_type *input = contract->types[RIDL_ROLE_INPUT];
    const char *end = input ? strrchr(input->name, '_') : NULL;
    if (!type || !end || !strstr(type->name, contract->kind == RIDL_QUERY ? "/srv/" : "/action/"))
        return false;
    size_t length = (size_t)(end - input->name);
    return strncmp(type->name, input->name, length) == 0 && strcmp(type->name + length, part) == 0;
}

bool find_ros_type(struct route *route, const struct ros_role *role, struct ros_type *type)
{
    const ridl_contract *contract = route->binding.contract;
    const ridl_type *own = contract->types[role->role], *named;
    if (!route->plan->type) {
        if (!*role->part || is_part(contract, own, role->part))
            return wrap(route, role, own, type);
        return route_say(route,
                         "its types are not the parts of one ROS 2 %s; name one that has the same "
                         "fields with type=",
                         contract->kind == RIDL_QUERY ? "service" : "action");
    }
    char name[sizeof type->name];
    snprintf(name, sizeof name, "%s%s", route->plan->type, role->part);
    if (ridl_type_load(name, &named) != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    bool is_found =
        have_same_cdr(own, named)
            ? wrap(route, role, named, type)
            : route_say(route, "%s (%s) has other fields than %s (%s)", named->name, named->hash,
                        own ? own->name : "the contract", own ? own->hash : "none");
    ridl_type_free(named);
    return is_found;
}
