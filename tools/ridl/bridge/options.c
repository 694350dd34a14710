#include "tools/ridl/bridge/plan.h"
#include "tools/ridl/console.h"

enum {
    OPTION_CONFIG = 256,
    OPTION_JSON,
    SETTING /* and up: handed to plan_set by name */
};

static const struct argp_option options[] = {
    {NULL, 0, NULL, 0, "What crosses; each may be repeated:", 1},
    {"to-ros", SETTING, "CHANNEL[=NAME]", 0,
     "Offer a channel that is provided here as a ROS 2 topic, service or action", 0},
    {"from-ros", SETTING + 1, "NODE:CONTRACT[=NAME]", 0,
     "Provide a ROS 2 topic, service or action here, as that node", 0},
    {"export", SETTING + 2, "CHANNEL", 0, "Offer a channel that is provided here to other bridges",
     0},
    {"import", SETTING + 3, "CHANNEL", 0, "Provide here a channel that another bridge exports", 0},
    {"config", OPTION_CONFIG, "FILE", 0, "Read settings from YAML, with these options as its keys",
     0},
    {NULL, 0, NULL, 0, "The network:", 2},
    {"interface", SETTING + 4, "NAME", 0, "Use this network interface, and not only loopback", 0},
    {"peer", SETTING + 5, "HOST", 0, "Also look for others there, where multicast does not reach",
     0},
    {"domain", SETTING + 6, "N", 0, "The DDS domain (default: ROS_DOMAIN_ID, or 0)", 0},
    {"ros-node", SETTING + 7, "NAME", 0, "The bridge's name in ROS 2 (default: ridl_bridge)", 0},
    {NULL, 0, NULL, 0, "Time:", 3},
    {"max-age", SETTING + 8, "TIME", 0,
     "Drop a sample, call or goal that has been longer on its way (default: 500ms; or none)", 0},
    {"timeout", SETTING + 9, "TIME", 0,
     "For a response or an acceptance, if a call to or from ROS 2 has no timeout (default: 30s)",
     0},
    {"link-timeout", SETTING + 10, "TIME", 0,
     "Take another bridge for lost after this silence (default: 2s)", 0},
    {"json", OPTION_JSON, NULL, 0, "Print the counts at the end as JSON, a line for each channel",
     4},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct bridge_plan *plan = state->input;
    if (key == OPTION_CONFIG) {
        plan_read_file(plan, argument);
        return 0;
    }
    if (key == OPTION_JSON) {
        plan->is_json = true;
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].name && options[i].key == key) {
            plan_set(plan, "", options[i].name, argument);
            return 0;
        }
    return ARGP_ERR_UNKNOWN;
}

const struct argp bridge_grammar = {
    .options = options,
    .parser = parse_option,
    .doc = "Carry the named channels to and from ROS 2, or another host, through Cyclone DDS.\v"
           "A CHANNEL is NODE:CONTRACT, or just CONTRACT for an output stream. NAME is the name in "
           "ROS 2, by default the contract as you wrote it. After either may come ,type=TYPE for "
           "a ROS 2 type with the same fields, and ,max-age=TIME or ,timeout=TIME for that channel "
           "alone. CYCLONEDDS_URI is honoured. It runs until Ctrl-C, and then prints its counts.",
};
