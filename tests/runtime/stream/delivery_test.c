#include "robonix/hal/localization/pose.h"
#include "tests/support/checks.h"
#include "tests/support/child.h"
#include "tests/support/domain.h"

TestSuite(delivery, .init = test_domain_open, .fini = test_domain_close);

enum {
    FLOOD = 300000
};

static void flood(void *unused)
{
    (void)unused;
    ridl_node *node;
    hal_localization_pose_publisher *publisher;
    child_ok(ridl_node_open("source", NULL, &node));
    child_ok(hal_localization_pose_provide(node, NULL, &publisher));
    for (int i = 1; i <= FLOOD; i++) {
        geometry_msgs_PoseStamped *pose;
        child_ok(hal_localization_pose_loan(publisher, 0, &pose));
        child_ok(ridl_set_string(pose, &pose->header.frame_id, "map"));
        pose->pose.position.x = i;
        child_ok(hal_localization_pose_publish(publisher, pose));
    }
}

Test(delivery, received_plus_lost_equals_sent)
{
    ridl_node *node;
    hal_localization_pose_subscriber *subscriber;
    assert_ok(ridl_node_open("sink", NULL, &node));
    assert_ok(hal_localization_pose_connect(node, NULL, NULL, &subscriber));
    struct child source = child_start(flood, NULL);

    uint64_t accounted = 0;
    const geometry_msgs_PoseStamped *pose;
    ridl_status status;
    while ((status = hal_localization_pose_take(subscriber, RIDL_MS(20000), &pose)) == RIDL_OK) {
        accounted += 1 + ridl_info(subscriber, pose).lost;
        if (pose->pose.position.x != (double)accounted || pose->pose.orientation.w != 1 ||
            strcmp(ridl_string(pose, &pose->header.frame_id), "map") != 0)
            cr_assert_fail("sample %f came as number %lu", pose->pose.position.x, accounted);
        assert_ok(hal_localization_pose_release(subscriber, pose));
    }
    assert_status(status, RIDL_PEER_LOST, "source");
    cr_assert_eq(accounted, FLOOD);
    cr_assert_eq(child_wait(source), 0);
    ridl_node_close(node);
}
