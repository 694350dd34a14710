#include "tests/runtime/contracts/dynamic.h"
#include "tests/runtime/loop/cast.h"

RUNTIME_SUITE(peers);

static const ridl_contract *const contracts[] = {
    &prm_camera_depth_contract, &prm_debug_alerts_contract, &system_debug_ping_contract,
    &prm_base_navigate_contract};

static void open_all_and_stay(void *provides)
{
    ridl_node *node = open_node("far");
    for (size_t i = 0; i < COUNT(contracts); i++)
        open_end(node, contracts[i], *(bool *)provides ? NULL : "near");
    parent_hear();
}

static void note_peer(const ridl_peer_event *event, void *count)
{
    assert_equal(strcmp(event->node, "far"), 0);
    assert_equal(event->count, event->matched);
    count_peer(event, count);
}

LoopTest(peers, every_kind_of_endpoint_hears_of_a_peer_and_of_its_death)
{
    for (int provides = 0; provides < 2; provides++) {
        ridl_node *node = open_node("near");
        void *ends[COUNT(contracts)];
        int count = 0;
        for (size_t i = 0; i < COUNT(contracts); i++) {
            ends[i] = open_end(node, contracts[i], provides ? NULL : "far");
            assert_ok(ridl_on_peer(ends[i], note_peer, &count));
        }
        for (int life = 0; life < 2; life++) {
            struct child far = child_start(open_all_and_stay, &(bool){!provides});
            run_until(node, count == COUNT(contracts));
            for (size_t i = 0; i < COUNT(contracts); i++)
                assert_equal(ridl_peer_count(ends[i]), 1);
            child_kill(far);
            run_until(node, count == 0);
        }
        close_node(node);
    }
}

Test(peers, a_wait_that_fails_says_how_many_there_are)
{
    Camera *camera = open_camera(NULL);
    assert_status(ridl_wait_for_peers(camera, 1, 0), RIDL_TIMEOUT, "has no consumer");
    open_viewer(NULL);
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    assert_status(ridl_wait_for_peers(camera, 2, RIDL_MS(1)), RIDL_TIMEOUT, "1 of the 2");
}

Test(peers, news_waits_in_order_and_what_overflows_is_counted)
{
    ridl_node *node = open_node("camera");
    Camera *camera = provide_frames(node, NULL);
    for (int i = 0; i < 515; i++) {
        Viewer *viewer = connect_frames(node, NULL, NULL);
        assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
        ridl_close(viewer);
        assert_eventually(ridl_peer_count(camera) == 0);
    }
    ridl_peer_event event;
    for (int i = 0; i < 1024; i++) {
        assert_ok(ridl_next_peer_event(camera, &event));
        assert_equal(event.matched, i % 2 == 0);
        assert_equal(event.missed, i == 0 ? 2 * 515 - 1024 : 0);
    }
    assert_status(ridl_next_peer_event(camera, &event), RIDL_TIMEOUT, "no peer");
}
