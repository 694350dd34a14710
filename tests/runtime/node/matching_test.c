/* Who is linked to whom, and who is refused. */
#include "robonix/hal/localization/pose.h"
#include "tests/runtime/frames.h"

#include <pthread.h>
#include <unistd.h>

RUNTIME_SUITE(matching);

static ridl_publisher *provide_as(const ridl_contract *contract)
{
    ridl_publisher *publisher;
    assert_ok(ridl_provide_publisher(open_node("camera"), contract, NULL, &publisher));
    return publisher;
}

static void check_reason(ridl_status status, const char *offered, const char *wanted)
{
    assert_status(status, RIDL_MISMATCH, "robonix/prm/camera/depth");
    const char *const words[] = {"provider 'camera'", offered, "consumer 'viewer'", wanted};
    for (size_t i = 0; i < COUNT(words); i++)
        assert_contains(ridl_last_error(), words[i]);
}

/* By a waiting consumer's takes, and by a later connect; until a fit provider takes its place. */
static void check_refused(const ridl_contract *contract, const char *offered, const char *wanted)
{
    Viewer *waiting = open_viewer(NULL);
    ridl_publisher *publisher = provide_as(contract);
    check_reason(try_take(waiting, PATIENCE), offered, wanted);
    check_reason(try_take(waiting, 0), offered, wanted);
    check_reason(ridl_wait_for_peers(waiting, 1, PATIENCE), offered, wanted);
    check_reason(prm_camera_depth_connect(open_node("viewer"), "camera", NULL, &(Viewer *){NULL}),
                 offered, wanted);
    assert_equal(ridl_peer_count(publisher), 0);

    ridl_close(publisher);
    send_frames(open_camera(NULL), 1, 1, SMALL);
    assert_eventually(ridl_peer_count(waiting) == 1);
    assert_frames(waiting, 0, 1, 1);
}

Test(matching, another_major_version_is_refused_naming_both_sides)
{
    static ridl_contract newer;
    newer = prm_camera_depth_contract;
    newer.major_version = 2;
    check_refused(&newer, "2.0", "1.0");
}

Test(matching, another_type_hash_is_refused_naming_both_sides)
{
    static ridl_contract other;
    other = prm_camera_depth_contract;
    other.types[RIDL_ROLE_OUTPUT] = &geometry_msgs_PoseStamped_type;
    check_refused(&other, geometry_msgs_PoseStamped_type.hash, sensor_msgs_Image_type.hash);
}

Test(matching, another_minor_version_is_linked)
{
    static ridl_contract newer;
    newer = prm_camera_depth_contract;
    newer.minor_version = 7;
    provide_as(&newer);
    assert_equal(ridl_peer_count(open_viewer(NULL)), 1);
}

Test(matching, a_contract_of_another_kind_has_no_publisher)
{
    ridl_contract query = prm_camera_depth_contract;
    query.kind = RIDL_QUERY;
    assert_status(ridl_provide_publisher(open_node("x"), &query, NULL, &(ridl_publisher *){NULL}),
                  RIDL_INVALID, "a query");
}

Test(matching, a_named_provider_is_the_only_one_heard)
{
    ridl_node *node = open_node("viewer");
    Viewer *of_left = connect_frames(node, "left", NULL);
    Camera *right = provide_frames(open_node("right"), NULL);
    Camera *left = provide_frames(open_node("left"), NULL);
    Viewer *of_right = connect_frames(node, "right", NULL);
    send_frames(right, 20, 21, SMALL);
    send_frames(left, 10, 11, SMALL);
    assert_frames(of_left, 0, 10, 11);
    assert_frames(of_right, 0, 20, 21);
    cr_assert_str_neq(ridl_channel(left), ridl_channel(right));
}

Test(matching, a_link_with_no_provider_named_fails_while_there_are_two)
{
    Viewer *viewer = open_viewer(NULL);
    Camera *left = provide_frames(open_node("left"), NULL);
    send_frames(left, 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);

    Camera *right = provide_frames(open_node("right"), NULL);
    const char *reason = "both 'left' and 'right'";
    assert_status(try_take(viewer, PATIENCE), RIDL_AMBIGUOUS, reason);
    assert_status(prm_camera_depth_connect(open_node("late"), NULL, NULL, &(Viewer *){NULL}),
                  RIDL_AMBIGUOUS, reason);
    send_frames(left, 2, 2, SMALL);
    send_frames(right, 2, 2, SMALL);
    assert_status(try_take(viewer, 0), RIDL_AMBIGUOUS, reason);

    ridl_close(right);
    assert_eventually(ridl_peer_count(viewer) == 1);
    send_frames(left, 3, 3, SMALL);
    assert_equal(frame_number(hold_frame(viewer)), 3);
}

static struct child first_owner, broker;

static void *kill_first_owner_and_resume_broker(void *unused)
{
    usleep(20000); /* so that the broker finds the request ahead of the death */
    child_kill(first_owner);
    child_resume(broker);
    return unused;
}

Test(matching, a_second_owner_is_refused_until_the_moment_that_the_first_dies)
{
    first_owner = start_camera("camera");
    ridl_node *node = open_node("camera");
    assert_status(prm_camera_depth_provide(node, NULL, &(Camera *){NULL}), RIDL_EXISTS,
                  "'camera' already provides robonix/prm/camera/depth");

    broker.pid = test_domain_broker();
    child_pause(broker);
    pthread_t killer;
    assert_equal(pthread_create(&killer, NULL, kill_first_owner_and_resume_broker, NULL), 0);
    provide_frames(node, NULL);
    pthread_join(killer, NULL);
}
