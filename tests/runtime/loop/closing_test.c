/* From inside a callback. AddressSanitizer makes these searching. */
#include "tests/runtime/loop/cast.h"

RUNTIME_SUITE(closing);

static void *victims[2];
static int runs;

static void close_victims(void)
{
    runs++;
    for (size_t i = 0; i < COUNT(victims); i++)
        ridl_close(victims[i]);
}

static void close_in_sample(const Frame *frame, const ridl_sample_info *info, void *unused)
{
    (void)unused;
    close_victims();
    assert_equal(frame_number(frame), info->sequence);
}

LoopTest(closing, a_subscriber_closes_itself_and_the_next_in_turn)
{
    ridl_node *node = open_node("camera");
    Camera *camera = provide_frames(node, NULL);
    for (size_t i = 0; i < COUNT(victims); i++) {
        victims[i] = connect_frames(node, NULL, NULL);
        assert_ok(prm_camera_depth_on_sample(victims[i], close_in_sample, NULL));
    }
    int frames = 0;
    count_frames(node, &frames);
    send_frames(camera, 1, 5, SMALL);
    run_until(node, frames == 5 && runs > 0);
    assert_equal(runs, 1);
    assert_eventually(ridl_peer_count(camera) == 1);
}

static void close_in_request(ridl_call call, const std_msgs_String *request, void *echo)
{
    ridl_close(echo);
    answer(call, request, echo);
}

static void close_in_update(const ridl_update *update, void *unused)
{
    (void)unused;
    close_victims();
    const std_msgs_String *response = system_debug_ping_response_of(update);
    assert_true(response);
    assert_contains(ridl_string(response, &response->data), "bye");
}

LoopTest(closing, a_server_and_a_client_close_themselves)
{
    ridl_node *node = open_node("echo");
    Echo *echo = provide_echo(node);
    assert_ok(system_debug_ping_on_request(echo, close_in_request, echo));
    Caller *caller = victims[0] = connect_caller(node, "echo");
    assert_ok(system_debug_ping_on_update(caller, close_in_update, NULL));
    send_text(caller, "bye", RIDL_FOREVER);
    run_until(node, runs == 1);
    drain(node);
    provide_echo(node); /* its name is free */
}

static void close_in_peer(const ridl_peer_event *event, void *endpoint)
{
    ridl_close(endpoint);
    runs += event->matched;
}

static void close_in_provider(const ridl_provider *provider, void *watcher)
{
    ridl_close(watcher);
    runs += provider->present;
}

LoopTest(closing, a_publisher_and_a_watcher_close_themselves)
{
    ridl_node *node = open_node("camera");
    Camera *camera = provide_frames(node, NULL);
    assert_ok(ridl_on_peer(camera, close_in_peer, camera));
    provide_echo(node); /* the camera may have gone before the watcher is read */
    ridl_watcher *watcher;
    assert_ok(ridl_watch_providers(node, NULL, &watcher));
    assert_ok(ridl_on_provider(watcher, close_in_provider, watcher));
    Viewer *viewer = open_viewer(NULL);
    run_until(node, runs == 2);
    assert_status(try_take(viewer, PATIENCE), RIDL_PEER_LOST, NULL);
    drain(node);
}

static void close_timers(void *timers)
{
    runs++;
    for (size_t i = 0; i < 2; i++)
        ridl_timer_close(((ridl_timer **)timers)[i]);
}

LoopTest(closing, a_timer_closes_itself_and_the_next_in_turn)
{
    ridl_node *node = open_node("clock");
    ridl_timer *timers[2];
    for (size_t i = 0; i < COUNT(timers); i++)
        assert_ok(ridl_timer_open(node, 1, close_timers, timers, &timers[i]));
    run_until(node, runs > 0);
    drain(node);
    assert_equal(runs, 1);
}

static void close_the_node(const Frame *frame, const ridl_sample_info *info, void *node)
{
    close_node(node);
    count_frame(frame, info, &runs);
}

LoopTest(closing, a_node_closes_itself_and_leaves_nothing)
{
    Camera *camera = open_camera(PUBLISHING(.history = 5));
    send_frames(camera, 1, 5, SMALL);
    size_t descriptors = open_fd_count();
    ridl_node *node = open_node("viewer");
    assert_ok(prm_camera_depth_on_sample(connect_frames(node, NULL, NULL), close_the_node, node));
    assert_ok(ridl_timer_open(node, PATIENCE, count_tick, &runs, NULL));
    assert_ok(run(node));
    assert_equal(runs, 1);
    assert_eventually(open_fd_count() <= descriptors);
}
