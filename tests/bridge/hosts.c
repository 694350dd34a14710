#include "tests/bridge/hosts.h"

#include "tests/bridge/pattern.h"

#include "geometry_msgs/msg/PoseStamped.h"
#include "sensor_msgs/msg/Image.h"
#include "test/bridge/count.h"

#include <stdio.h>
#include <unistd.h>

char here[512], there[512];

static int hold(const char *command)
{
    struct tool *holder = tool_start("%s sh -c 'echo held; exec cat'", command);
    tool_await(holder, "held");
    return holder->child.pid;
}

void hosts_open(void)
{
    tool_fixture_open();
    char text[8192];
    snprintf(text, sizeof text, TEST_PROGRAMS ":%s:/usr/sbin", getenv("PATH"));
    setenv("PATH", text, true);
    snprintf(text, sizeof text, "%d", 1 + getpid() % 100);
    setenv("ROS_DOMAIN_ID", text, true);
    setenv("RIDL_PATH", TEST_CONTRACTS, true);
    unsetenv("CYCLONEDDS_URI");
    unsetenv("ROS_DISTRO");
    if (*assert_shell(0, "unshare -rnT true || echo denied"))
        cr_skip_test("this machine denies user, network or time namespaces");

    int near = hold("unshare -rn");
    snprintf(here, sizeof here, "nsenter -t %d -U -n --preserve-credentials", near);
    snprintf(text, sizeof text, "%s unshare -n --time --monotonic 86400", here);
    int far = hold(text);
    snprintf(there, sizeof there,
             "env RIDL_DIR='%s/there' nsenter -t %d -U -n --time=/proc/%d/ns/time_for_children "
             "--preserve-credentials",
             test_domain_folder(), far, far);
    assert_shell(0, "%s ip link add eth0 type veth peer name eth0 netns %d", here, far);
    for (int i = 0; i < 2; i++)
        assert_shell(0,
                     "%s sh -ec 'ip link set lo up; ip address add 192.0.2.%d/24 dev eth0; "
                     "ip link set eth0 up'",
                     i ? there : here, i + 1);
}

void cut_cable(void)
{
    for (int i = 0; i < 2; i++)
        assert_shell(0, "%s tc qdisc add dev eth0 root pfifo limit 0", i ? there : here);
}

void mend_cable(void)
{
    for (int i = 0; i < 2; i++)
        assert_shell(0, "%s tc qdisc del dev eth0 root", i ? there : here);
}

struct tool *start_robot(const char *host)
{
    struct tool *robot = tool_start("%s bridge-robot", host);
    tool_await(robot, "ready");
    return robot;
}

static const void *take(void *subscriber)
{
    const void *message;
    ridl_status status;
    while ((status = ridl_take(subscriber, PATIENCE, &message)) == RIDL_PEER_LOST)
        continue;
    assert_ok(status);
    return message;
}

int32_t take_pose(void *subscriber)
{
    const geometry_msgs_PoseStamped *pose = take(subscriber);
    int32_t number = pose->header.stamp.sec;
    assert_same_text(ridl_string(pose, &pose->header.frame_id), "map");
    assert_true(pose->pose.position.y == number / 4.0 && pose->pose.orientation.w == 1);
    assert_ok(ridl_release(subscriber, pose));
    return number;
}

int32_t take_frame(void *subscriber)
{
    const sensor_msgs_Image *image = take(subscriber);
    int32_t number = image->header.stamp.sec;
    assert_equal(image->width, FRAME_WIDTH);
    assert_same_text(ridl_string(image, &image->encoding), "32FC1");
    assert_true(is_frame(ridl_items(image, &image->data), image->data.count, number));
    assert_ok(ridl_release(subscriber, image));
    return number;
}

void *connect_to_robot(ridl_node *node, const char *id)
{
    return open_end(node, load_contract(NULL, id, NULL), "robot");
}

ridl_status await_outcome(void *client, ridl_call call)
{
    ridl_update update;
    do {
        assert_ok(ridl_next_update(client, call, PATIENCE, &update));
        assert_ok(ridl_release_reply(client, update.message));
    } while (update.stage != RIDL_DONE);
    return update.outcome;
}

ridl_call send_goal(void *client, double x)
{
    void *goal;
    ridl_call call;
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_ok(ridl_loan_request(client, 0, &goal));
    ((geometry_msgs_PoseStamped *)goal)->pose.position.x = x;
    assert_ok(ridl_send_request(client, goal, RIDL_FOREVER, RIDL_FOREVER, &call));
    return call;
}

void await_acceptance(void *client, ridl_call call)
{
    ridl_update update;
    assert_ok(ridl_next_update(client, call, PATIENCE, &update));
    assert_same_text(update.reason, "");
    assert_equal(update.stage, RIDL_ACCEPTED);
}

static ridl_call count_to(test_bridge_count_client *client, int32_t number)
{
    test_bridge_Count_Goal *goal;
    ridl_call call;
    assert_ok(test_bridge_count_loan(client, 0, &goal));
    assert_true(goal);
    goal->up_to = number;
    assert_ok(test_bridge_count_send(client, goal, PATIENCE, RIDL_FOREVER, &call));
    return call;
}

void check_counting(ridl_node *node)
{
    test_bridge_count_client *client;
    assert_ok(test_bridge_count_connect(node, "robot", NULL, &client));
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_equal(await_outcome(client, count_to(client, -1)), RIDL_REJECTED);
    ridl_call call = count_to(client, 3);
    await_acceptance(client, call);
    ridl_update update;
    for (int32_t number = 1; number <= 3; number++) {
        assert_ok(test_bridge_count_next(client, call, PATIENCE, &update));
        assert_equal(update.stage, RIDL_PROGRESS);
        assert_equal(test_bridge_count_progress_of(&update)->number, number);
    }
    assert_ok(test_bridge_count_next(client, call, PATIENCE, &update));
    assert_same_text(update.reason, "");
    assert_equal(update.outcome, RIDL_OK);
    const test_bridge_Count_Result *result = test_bridge_count_result_of(&update);
    assert_same_text(ridl_string(result, &result->word), "done");
    assert_true(result->half == 1.5 && result->numbers.count == 3);
    assert_equal(ridl_items(result, &result->numbers)[2], 3);
    ridl_call endless = count_to(client, 0);
    await_acceptance(client, endless);
    assert_ok(test_bridge_count_cancel(client, endless));
    assert_equal(await_outcome(client, endless), RIDL_CANCELLED);
}
