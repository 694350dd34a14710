#include "tests/bridge/hosts.h"
#include "tests/support/roudi.h"

#include <stdio.h>
#include <unistd.h>

BRIDGE_SUITE(ros);

/* No test but those of lateness may depend on the machine's speed. */
#define BRIDGE "%s ridl bridge ros2 --max-age 20s "

static struct tool *start_peer(const char *part)
{
    return tool_start("env CYCLONEDDS_URI='<General><Interfaces><NetworkInterface name=\"lo\"/>"
                      "</Interfaces></General>' %s dds-peer %s",
                      here, part);
}

Test(ros, streams_become_topics_with_their_hash_and_node)
{
    start_robot("");
    struct tool *bridge = tool_start(BRIDGE "--to-ros pose --to-ros robot:camera/depth", here);
    const char *heard = tool_finish(start_peer("listen"), 0);
    assert_contains(heard, "pose in map, ratio 4, w 1\nimage 640 32FC1 whole\ntypehash=RIHS01_"
                           "d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47;\n"
                           "node /ridl_bridge\n");
    tool_interrupt(bridge, 0);
}

Test(ros, nothing_is_encoded_while_nobody_listens)
{
    start_robot("");
    struct tool *bridge =
        tool_start(BRIDGE "--to-ros pose=/unheard --to-ros pose --to-ros camera/depth", here);
    tool_finish(start_peer("listen"), 0);
    const char *counts = tool_interrupt(bridge, 0);
    assert_contains(counts, "\nto-ros pose: 0 carried\nto-ros pose: ");
    assert_true(!strstr(counts, "0 carried\nto-ros pose: 0 carried"));
}

Test(ros, topics_become_streams_whatever_their_qos)
{
    ridl_node *node = open_node("consumer");
    assert_shell(0,
                 "printf '\\357\\273\\277from-ros:\\r\\n  - robot:hal/localization/pose=/pose\\r\\n"
                 "  - {channel: \"robot:depth\", max-age: none}\\r\\n"
                 "  - channel: robot:ros/latched\\r\\n    name: latched\\r\\n"
                 "    type: std_msgs/msg/String\\r\\n' > 'my bridge.yaml'");
    struct tool *bridge = tool_start(BRIDGE "--config 'my bridge.yaml'", here);
    start_peer("talk");
    take_pose(connect_to_robot(node, "robonix/hal/localization/pose"));
    void *depth = connect_to_robot(node, "robonix/prm/camera/depth");
    int32_t first = take_frame(depth);
    assert_equal(take_frame(depth), first + 1);
    for (int late_reader = 0; late_reader < 2; late_reader++)
        assert_contains(assert_shell(0, "ridl echo --timeout 20 --count 1 latched"), "said once");
    tool_interrupt(bridge, 0);
}

Test(ros, a_query_becomes_a_service)
{
    start_robot("");
    struct tool *bridge = tool_start(BRIDGE "--to-ros robot:power", here);
    assert_contains(tool_finish(start_peer("call"), 0),
                    "reply 77/1 1 powered\nreply 77/2 0 it stays on\n"
                    "reply 77/3 0 it reached the bridge late, and was not run\n");
    assert_contains(tool_interrupt(bridge, 0), "2 carried, 1 late, 1 failed");
}

Test(ros, a_service_becomes_a_query_that_ends_when_its_server_does)
{
    struct tool *bridge = tool_start(BRIDGE "--from-ros ros:power", here);
    start_peer("serve");
    assert_contains(assert_shell(0, "ridl call --timeout 20 ros:power '{data: true}'"),
                    "switched on");
    void *client =
        open_end(open_node("consumer"), load_contract(NULL, "test/bridge/power", NULL), "ros");
    void *request;
    assert_ok(ridl_loan_request(client, 0, &request));
    assert_equal(ridl_call_and_wait(client, request, PATIENCE, NULL), RIDL_PEER_LOST);
    tool_interrupt(bridge, 0);
}

/* Both ends are ours here. tools/dev interop sets each against another's. */
Test(ros, commands_become_actions_and_back)
{
    struct tool *robot = start_robot(there);
    struct tool *server = tool_start(BRIDGE "--interface eth0 --to-ros robot:count --to-ros "
                                            "robot:prm/base/navigate,type=test_bridge/action/Go",
                                     there);
    struct tool *client = tool_start(BRIDGE "--interface eth0 --from-ros robot:count --from-ros "
                                            "robot:prm/base/navigate,type=test_bridge/action/Go",
                                     here);
    ridl_node *node = open_node("consumer");
    check_counting(node);
    void *navigate = connect_to_robot(node, "robonix/prm/base/navigate");
    assert_equal(await_outcome(navigate, send_goal(navigate, 0)), RIDL_OK);
    ridl_call call = send_goal(navigate, 5);
    await_acceptance(navigate, call);
    child_kill(robot->child);
    assert_equal(await_outcome(navigate, call), RIDL_FAILED);
    tool_interrupt(client, 0);
    tool_interrupt(server, 0);
}

Test(ros, an_action_has_the_names_and_hashes_of_ros)
{
    static const char *const parts[][2] = {
        {"rq/count/_action/send_goalRequest", "SendGoal_Request"},
        {"rr/count/_action/send_goalReply", "SendGoal_Response"},
        {"rq/count/_action/get_resultRequest", "GetResult_Request"},
        {"rr/count/_action/get_resultReply", "GetResult_Response"},
        {"rt/count/_action/feedback", "FeedbackMessage"}};
    start_robot("");
    tool_start(BRIDGE "--to-ros robot:count", here);
    const char *ends = tool_finish(start_peer("survey"), 0);
    for (size_t i = 0; i < COUNT(parts); i++) {
        char text[256];
        const ridl_type *type;
        snprintf(text, sizeof text, "test_bridge/action/Count_%s", parts[i][1]);
        assert_ok(ridl_type_load(text, &type));
        snprintf(text, sizeof text, "%s test_bridge::action::dds_::Count_%s_ typehash=%s;",
                 parts[i][0], parts[i][1], type->hash);
        assert_contains(ends, text);
        ridl_type_free(type);
    }
    /* As in ROS 2 Jazzy. */
    assert_contains(ends, "rt/count/_action/status action_msgs::msg::dds_::GoalStatusArray_ "
                          "typehash=RIHS01_6c1684b00f177d37438febe6e709fc4e");
    assert_contains(ends, "cancel_goalRequest action_msgs::srv::dds_::CancelGoal_Request_ "
                          "typehash=RIHS01_3d3c84653c1f96918086887e1dcb236f");
    assert_contains(ends, "cancel_goalReply action_msgs::srv::dds_::CancelGoal_Response_ "
                          "typehash=RIHS01_35e682cf3f510e83c70a82a4aac88849");
}

Test(ros, what_a_partition_held_up_is_not_sent_to_ros_later)
{
    tool_start("%s ridl bridge ros2 --interface eth0 --from-ros robot:alerts", here);
    struct tool *peer = tool_start("%s dds-peer hear", there);
    struct tool *pub = tool_start("ridl pub --timeout 20 --rate 20 robot:alerts '{data: early}'");
    tool_await(peer, "heard early");
    child_kill(pub->child);
    cut_cable();
    assert_shell(0, "ridl pub robot:alerts '{data: stale}'");
    usleep(1500000);
    mend_cable();
    tool_start("ridl pub --rate 20 robot:alerts '{data: fresh}'");
    assert_true(!strstr(tool_await(peer, "heard fresh"), "stale"));
}

Test(ros, what_is_malformed_mismatched_or_stale_is_counted_and_not_delivered)
{
    struct tool *robot = start_robot("");
    struct tool *bridge = tool_start(BRIDGE "--json --to-ros robot:alerts", here);
    start_peer("misbehave");
    assert_same_text(tool_await(robot, "alert good\n"), "ready\nalert good\n");
    tool_await(bridge,
               "type mismatch on rt/alerts: here std_msgs::msg::dds_::String_ (RIHS01_df668c");
    tool_await(bridge, "there std_msgs::msg::dds_::String_ (RIHS01_0123)");
    assert_contains(tool_interrupt(bridge, 0),
                    "\"carried\":1,\"lost\":0,\"late\":1,\"malformed\":1,\"mismatched\":1,");
}

Test(ros, a_publisher_whose_clock_differs_is_heard_once_that_is_clear)
{
    struct tool *robot = start_robot("");
    struct tool *bridge = tool_start("%s ridl bridge ros2 --to-ros robot:alerts", here);
    start_peer("lag");
    tool_await(bridge, "1 late so far: sent 360");
    tool_await(robot, "alert from an hour behind");
}

Test(ros, a_steady_delay_is_not_taken_for_a_clock_but_a_step_back_is)
{
    struct tool *robot = start_robot("");
    tool_start("%s ridl bridge ros2 --to-ros robot:alerts", here);
    start_peer("congest");
    tool_await(robot, "alert prompt");
    assert_true(!strstr(tool_await(robot, "alert set back"), "delayed"));
}

Test(ros, a_server_whose_request_has_another_type_is_not_called)
{
    struct tool *bridge = tool_start(BRIDGE "--from-ros ros:power", here);
    start_peer("serve-other-request");
    tool_await(bridge, "type mismatch on rq/powerRequest");
    assert_shell(1, "ridl call --timeout 0.5 ros:power '{data: true}'");
    assert_contains(tool_interrupt(bridge, 0), ": 0 carried");
}

Test(ros, a_file_may_have_aliases_and_empty_lists)
{
    assert_shell(0,
                 "printf -- '---\\nto-ros: [&seen camera/depth]\\nimport:\\n# - pose\\nexport:\\n"
                 "  - *seen\\n  - pose\\n' > bridge.yaml");
    struct tool *bridge = tool_start(BRIDGE "--config bridge.yaml", here);
    tool_await(bridge, "on loopback only");
    assert_contains(tool_interrupt(bridge, 0),
                    "to-ros camera/depth: 0 carried\n"
                    "export camera/depth: 0 carried\nexport pose: 0 carried\n");
}

Test(ros, what_came_from_ros_is_not_sent_back_by_any_bridge)
{
    tool_start(BRIDGE "--from-ros ros:camera/depth=/depth", here);
    struct tool *second = tool_start(BRIDGE "--to-ros camera/depth=/depth", here);
    start_peer("talk");
    tool_await(second, "it came from ROS 2, so sending it there could make a loop");
    assert_contains(tool_interrupt(second, 0), ": 0 carried");
}

Test(ros, it_stays_on_loopback_until_it_is_given_an_interface)
{
    static const char *const cases[][2] = {
        {"", "on loopback only"},
        {"<Discovery><LeaseDuration>5s</LeaseDuration></Discovery>", "on loopback only"},
        {"<General><Interfaces><NetworkInterface name=\"eth0\"/></Interfaces></General>",
         "open to the network"},
        {"<General><Interfaces><NetworkInterface name=\"lo\"/></Interfaces></General>",
         "on loopback only"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct tool *bridge =
            tool_start("env CYCLONEDDS_URI='%s' " BRIDGE "--export pose", cases[i][0], here);
        tool_await(bridge, cases[i][1]);
        assert_shell(0, "%s ss -Hlun | grep -q .", here);
        assert_shell(i == 2 ? 0 : 1, "%s ss -Hlun | grep -v %%lo:", here);
        tool_interrupt(bridge, 0);
    }
}

static void export_on_ports(void)
{
    ridl_server *server;
    assert_ok(ridl_provide_server(open_node("robot"),
                                  load_contract(NULL, "test/bridge/count", NULL), NULL, &server));
    struct tool *bridge = tool_start("unshare -rn sh -c 'ip link set lo up; "
                                     "exec ridl bridge ros2 --export robot:count'");
    tool_await(bridge, "open for the command");
    assert_true(!strchr(tool_interrupt(bridge, 0), '[')); /* as each line of iceoryx's has */
}

Test(ros, on_iceoryx_ports_a_command_opens_and_iceoryx_says_nothing)
{
    run_on_ports(ROOMY_POOLS, export_on_ports);
}

Test(ros, channels_that_cannot_cross_are_explained)
{
    start_robot("");
    static const char *const cases[][2] = {
        {"robot:ping", "not the parts of one ROS 2 service"},
        {"count", "write robot:count"},
        {"pose,type=std_msgs/msg/String", "has other fields than geometry_msgs/msg/PoseStamped"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct tool *bridge = tool_start(BRIDGE "--to-ros %s", here, cases[i][0]);
        tool_await(bridge, cases[i][1]);
        tool_interrupt(bridge, 0);
    }
}

Test(ros, wrong_settings_are_refused)
{
    static const char *const cases[][2] = {
        {"", "nothing crosses unless it is named"},
        {"--to-ros pose=/a-b", "no ROS 2 name"},
        {"--from-ros pose", "name the node"},
        {"--export pose=/pose", "export has no setting 'name'"},
        {"--export pose --export pose", "given twice"},
        {"--to-ros left:move --to-ros right:move", "would both be /move"},
        {"--export pose --interface eth9", "no interface 'eth9'"},
        {"--export pose --peer \"a'/>\"", "no name or address"},
        {"--export pose --domain 233", "232"},
        {"--config absent.yaml", "cannot read absent.yaml"},
        {"--config typo.yaml", "typo.yaml:1: there is no setting 'exports'"},
        {"--config .", "Is a directory"},
        {"--config tab.yaml", "tab.yaml: line 2"},
        {"--config two.yaml", "two.yaml: line 3"},
        {"--config wide.yaml", "not UTF-8"},
        {"--from-ros $(printf n%0300d 0):pose", "a node's name has"}};
    assert_shell(
        0, "printf 'export:\\n\\t- pose\\n' > tab.yaml; iconv -t UTF-16 tab.yaml > wide.yaml");
    assert_shell(0, "printf 'export: [pose]\\n---\\nmax-age: 1ms\\n' > two.yaml");
    assert_shell(0, "echo 'exports: [pose]' > typo.yaml");
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_contains(assert_shell(2, BRIDGE "%s", here, cases[i][0]), cases[i][1]);
    assert_contains(assert_shell(1, BRIDGE "--export pose --peer 192.0.2.2", here), "--interface");
}
