#include "tools/bridge/action.h"

#define RULE "================================================================================\n"
#define GOAL_ID "unique_identifier_msgs/UUID goal_id\n"
#define STAMP "builtin_interfaces/Time stamp\n"
#define UUID RULE "MSG: unique_identifier_msgs/UUID\nuint8[16] uuid\n"
#define TIME RULE "MSG: builtin_interfaces/Time\nint32 sec\nuint32 nanosec\n"
#define GOAL_INFO RULE "MSG: action_msgs/GoalInfo\n" GOAL_ID STAMP UUID TIME
#define GOAL_STATUS                                                                                \
    RULE "MSG: action_msgs/GoalStatus\naction_msgs/GoalInfo goal_info\nint8 status\n" GOAL_INFO

static const struct ros_role goal_role = {RIDL_ROLE_INPUT, "_Goal", "_SendGoal_Request", GOAL_ID,
                                          "goal"};
static const struct ros_role result_role = {RIDL_ROLE_RESULT, "_Result", "_GetResult_Response",
                                            "int8 status", "result"};
static const struct ros_role feedback_role = {RIDL_ROLE_OUTPUT, "_Feedback", "_FeedbackMessage",
                                              GOAL_ID, "feedback"};

struct types {
    struct ros_type goal, acceptance, cancel, cancelled, result_request, result, feedback, status;
};

static bool make_part(struct route *route, const struct types *types, const char *part,
                      const char *definition, struct ros_type *type)
{
    char name[sizeof type->name];
    snprintf(name, sizeof name, "%.*s%s",
             (int)(strlen(types->goal.name) - strlen(goal_role.wrapper)), types->goal.name, part);
    return make_ros_type(route, name, definition, type);
}

static bool find_types(struct route *route, struct types *types)
{
    return find_ros_type(route, &goal_role, &types->goal) &&
           find_ros_type(route, &result_role, &types->result) &&
           find_ros_type(route, &feedback_role, &types->feedback) &&
           make_part(route, types, "_SendGoal_Response", "bool accepted\n" STAMP TIME,
                     &types->acceptance) &&
           make_part(route, types, "_GetResult_Request", GOAL_ID UUID, &types->result_request) &&
           make_ros_type(route, "action_msgs/srv/CancelGoal_Request",
                         "action_msgs/GoalInfo goal_info\n" GOAL_INFO, &types->cancel) &&
           make_ros_type(route, "action_msgs/srv/CancelGoal_Response",
                         "int8 return_code\naction_msgs/GoalInfo[] goals_canceling\n" GOAL_INFO,
                         &types->cancelled) &&
           make_ros_type(route, "action_msgs/msg/GoalStatusArray",
                         "action_msgs/GoalStatus[] status_list\n" GOAL_STATUS, &types->status);
}

static bool open_result_codec(struct route *route, struct action *action)
{
    const ridl_type *result = route->binding.contract->types[RIDL_ROLE_RESULT];
    if (!result)
        return true;
    action->shifted_fields[0] = (ridl_field){"status", RIDL_ITEM_INT8, .item_size = 1};
    action->shifted_fields[1] =
        (ridl_field){"result", RIDL_ITEM_MESSAGE, .item_size = result->size, .type = result};
    action->shifted_result = *result;
    action->shifted_result.fields = action->shifted_fields;
    action->shifted_result.field_count = 2;
    return ridl_codec_open(&action->shifted_result, &action->result_codec) == RIDL_OK ||
           route_say(route, "%s", ridl_last_error());
}

bool action_open(struct route *route, struct action *action)
{
    struct types types;
    bool is_server = has_local_provider(route);
    if (!find_types(route, &types) || !open_result_codec(route, action) ||
        (is_server && !open_client(route)))
        return false;
    struct port_plan feedback = {.is_writer = is_server, .depth = CALL_DEPTH};
    struct port_plan status = {.is_writer = true, .is_durable = true, .depth = 1};
    action->feedback = ros_open_topic(route, "/_action/feedback", &types.feedback, feedback);
    if (is_server)
        action->status = ros_open_topic(route, "/_action/status", &types.status, status);
    return action->feedback && (action->status || !is_server) &&
           service_open(route, "/_action/cancel_goal", &types.cancel, &types.cancelled, false,
                        &action->cancel_goal) &&
           service_open(route, "/_action/get_result", &types.result_request, &types.result, false,
                        &action->get_result) &&
           service_open(route, "/_action/send_goal", &types.goal, &types.acceptance, true,
                        &action->send_goal);
}

void action_close(struct action *action)
{
    ridl_codec_close(action->result_codec);
}

void put_stamp(struct parcel *parcel, int64_t time)
{
    put_number(parcel, 4, (uint64_t)(time / DDS_NSECS_IN_SEC));
    put_number(parcel, 4, (uint64_t)(time % DDS_NSECS_IN_SEC));
}
