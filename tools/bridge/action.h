/* Either end of a ROS 2 action, as rcl_action has it: three services and two topics. */
#ifndef RIDL_TOOLS_BRIDGE_ACTION_H
#define RIDL_TOOLS_BRIDGE_ACTION_H

#include "tools/bridge/calls.h"
#include "tools/bridge/ros.h"

/* Of action_msgs/msg/GoalStatus. */
enum goal_status {
    GOAL_UNKNOWN,
    GOAL_ACCEPTED,
    GOAL_EXECUTING,
    GOAL_CANCELING,
    GOAL_SUCCEEDED,
    GOAL_CANCELED,
    GOAL_ABORTED
};

struct goal_id {
    unsigned char bytes[16];
};

struct action {
    struct service send_goal, cancel_goal, get_result;
    struct port *feedback, *status; /* a client has no `status` */
    /* For the result with the status byte before it, which shifts every field's padding. That
     * byte lies over the result's first: it is set after encoding, and overwritten in decoding.
     * NULL if the contract has no result. */
    ridl_codec *result_codec;
    ridl_type shifted_result;
    ridl_field shifted_fields[2];
};

bool action_open(struct route *route, struct action *action);
void action_close(struct action *action);

static inline bool is_same_goal(const struct goal_id *a, const struct goal_id *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* A builtin_interfaces/msg/Time. */
void put_stamp(struct parcel *parcel, int64_t time);

#endif
