/* Against a ROS 2 library that others wrote. tools/dev interop builds its node, and runs this. */
#include "tests/bridge/hosts.h"

BRIDGE_SUITE(interop);

#define BRIDGE "%s ridl bridge ros2 --interface eth0 --max-age 20s "

static struct tool *start_peer(const char *part)
{
    cr_assert(getenv("ROS2_CLIENT_PEER"), "run this with tools/dev interop");
    return tool_start("%s \"$ROS2_CLIENT_PEER\" %s", there, part);
}

Test(interop, its_client_uses_our_topic_service_and_action)
{
    start_robot("");
    struct tool *bridge =
        tool_start(BRIDGE "--to-ros pose --to-ros robot:power --to-ros robot:count", here);
    assert_contains(tool_finish(start_peer("client"), 0),
                    "pose in map, ratio 4\n"
                    "Switched(true, \"powered\")\n"
                    "Switched(false, \"it stays on\")\n"
                    "accepted false\n"
                    "feedback 1\nfeedback 2\nfeedback 3\n"
                    "(Succeeded, Counted(\"done\", 1.5, [1, 2, 3]))\n"
                    "cancel None 1\n"
                    "(Canceled, Counted(\"\", 0.0, []))\n"
                    "cancel GoalTerminated 0\n"
                    "(Canceled, Counted(\"\", 0.0, []))\n"
                    "statuses Succeeded Canceled\n");
    tool_interrupt(bridge, 0);
}

Test(interop, our_consumer_uses_its_topic_service_and_action)
{
    start_peer("server");
    struct tool *bridge = tool_start(BRIDGE "--from-ros robot:hal/localization/pose=/pose "
                                            "--from-ros robot:power --from-ros robot:count",
                                     here);
    ridl_node *node = open_node("consumer");
    take_pose(connect_to_robot(node, "robonix/hal/localization/pose"));
    assert_contains(assert_shell(0, "ridl call --timeout 20 robot:power '{data: true}'"),
                    "from Rust");
    check_counting(node);
    tool_interrupt(bridge, 0);
}
