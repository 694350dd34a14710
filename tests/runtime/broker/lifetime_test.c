/* A broker that nodes start for themselves. */
#include "tests/runtime/broker/by_hand.h"

#include <signal.h>
#include <unistd.h>

RUNTIME_SUITE(lifetime);

TransportTest(lifetime, it_stays_for_its_last_node_and_leaves_nothing_when_that_is_killed)
{
    struct child first = start_camera("first"), last = start_camera("last");
    pid_t broker = test_domain_broker();
    end_camera(first);
    order_frames(last, 1, 1, VGA);
    check_that_the_domain_works();
    assert_equal(test_domain_broker(), broker);
    child_kill(last);
    await_no_process();
    assert_equal(rmdir(test_domain_folder()), 0);
}

static void open_on_cue(void *unused)
{
    (void)unused;
    for (;;) {
        parent_hear();
        ridl_node *node = open_node("racer");
        parent_tell((uint64_t)test_domain_broker());
        parent_hear();
        close_node(node);
    }
}

/* Each round but the first also races the last round's broker, which is on its way out. */
Test(lifetime, nodes_that_race_to_start_one_all_meet_in_the_same)
{
    struct child racers[6];
    for (size_t i = 0; i < COUNT(racers); i++)
        racers[i] = child_start(open_on_cue, NULL);
    for (int round = 0; round < 10; round++) {
        for (size_t i = 0; i < COUNT(racers); i++)
            child_tell(racers[i], 0);
        uint64_t broker = child_hear(racers[0]);
        assert_true(broker > 0);
        for (size_t i = 1; i < COUNT(racers); i++)
            assert_equal(child_hear(racers[i]), broker);
        for (size_t i = 0; i < COUNT(racers); i++)
            child_tell(racers[i], 0);
        usleep((useconds_t)round * 300);
    }
}

TransportTest(lifetime, after_a_crash_links_go_on_and_channels_keep_their_names)
{
    struct child camera = start_camera("camera");
    Viewer *viewer = open_viewer(NULL);
    const char *channel = strdupa(ridl_channel(viewer));
    for (uint32_t round = 1; round <= 3; round++) {
        kill_broker();
        order_frames(camera, round, round, round * round * 100 * KIB); /* which needs new memory */
        Viewer *late = open_viewer(NULL);
        assert_ok(ridl_wait_for_peers(late, 1, PATIENCE));
        assert_same_text(ridl_channel(late), channel);
        assert_frames(viewer, 0, round, round);
        assert_equal(ridl_peer_count(viewer), 1);
    }
    end_camera(camera);
    assert_status(try_take(viewer, PATIENCE), RIDL_PEER_LOST, NULL);
    assert_same_text(ridl_channel(open_camera(NULL)), channel);
}

Test(lifetime, an_owner_that_lost_its_name_between_brokers_has_it_back_when_it_is_free)
{
    struct child paused = start_camera("camera");
    child_pause(paused);
    kill_broker();
    Camera *usurper = open_camera(NULL);
    child_resume(paused);
    usleep(50000); /* usually enough for it to be refused */
    ridl_node *node = open_node("viewer");
    ridl_close(usurper);
    Viewer *viewer = connect_frames(node, NULL, NULL);
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    order_frames(paused, 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);
}

Test(lifetime, a_paused_broker_delays_new_links_and_no_others)
{
    Camera *camera = open_camera(NULL);
    ridl_node *node = open_node("viewer");
    Viewer *linked = connect_frames(node, NULL, NULL);
    pid_t broker = test_domain_broker();
    kill(broker, SIGSTOP);
    Viewer *waiting = connect_frames(node, NULL, NULL);
    send_frames(camera, 1, 5, VGA);
    assert_frames(linked, 0, 1, 5);
    kill(broker, SIGCONT);
    assert_ok(ridl_wait_for_peers(waiting, 1, PATIENCE));
}

static void take_until_a_frame_comes(void *unused)
{
    (void)unused;
    Viewer *viewer = open_viewer(NULL);
    parent_tell(0);
    ridl_status status;
    while ((status = try_take(viewer, PATIENCE)) == RIDL_PEER_LOST)
        continue;
    assert_ok(status);
}

Test(lifetime, a_paused_consumer_that_misses_hundreds_of_providers_holds_up_none)
{
    set_soft_limit(RLIMIT_NOFILE, 4096);
    struct child paused = child_start(take_until_a_frame_comes, NULL);
    child_hear(paused);
    child_pause(paused);
    ridl_node *node = open_node("camera");
    for (int round = 0; round < 500; round++)
        ridl_close(provide_frames(node, NULL));
    Camera *camera = provide_frames(node, NULL);
    child_resume(paused);
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    send_frames(camera, 1, 1, SMALL);
    assert_equal(child_wait(paused), 0);
}
