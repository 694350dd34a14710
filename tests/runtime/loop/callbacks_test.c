#include "tests/runtime/loop/cast.h"

#include <sys/epoll.h>
#include <unistd.h>

RUNTIME_SUITE(callbacks);

static void count_alert(const std_msgs_String *alert, const ridl_sample_info *info, void *count)
{
    assert_contains(ridl_string(alert, &alert->data), "hot");
    assert_contains(info->sender, "camera");
    count_tick(count);
}

static void count_provider(const ridl_provider *provider, void *count)
{
    *(int *)count += provider->present;
}

static void accept_goal(ridl_call call, const geometry_msgs_PoseStamped *goal, void *server)
{
    assert_true(goal->pose.orientation.w == 1);
    assert_ok(prm_base_navigate_accept(server, call));
}

static void give_up_goal(ridl_call call, void *server)
{
    assert_ok(prm_base_navigate_finish(server, call, RIDL_CANCELLED));
}

static prm_base_navigate_client *open_both_ends_of_a_command(ridl_node *node, ridl_update *last)
{
    prm_base_navigate_server *server;
    prm_base_navigate_client *client;
    assert_ok(prm_base_navigate_provide(node, NULL, &server));
    assert_ok(prm_base_navigate_on_request(server, accept_goal, server));
    assert_ok(prm_base_navigate_on_cancel(server, give_up_goal, server));
    assert_ok(prm_base_navigate_connect(node, ridl_node_name(node), NULL, &client));
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    assert_ok(prm_base_navigate_on_update(client, note_update, last));
    return client;
}

LoopTest(callbacks, one_loop_serves_every_kind)
{
    ridl_node *node = open_node("camera");
    int frames = 0, alerts = 0, ticks = 0, providers = 0;
    ridl_update query = {0}, command = {0};
    ridl_watcher *watcher;
    assert_ok(ridl_watch_providers(node, NULL, &watcher));
    assert_ok(ridl_on_provider(watcher, count_provider, &providers));
    assert_ok(ridl_timer_open(node, RIDL_MS(1), count_tick, &ticks, NULL));
    count_frames(node, &frames);
    send_frames(provide_frames(node, NULL), 1, 100, SMALL);

    prm_debug_alerts_subscriber *inbox;
    prm_debug_alerts_publisher *outbox;
    assert_ok(prm_debug_alerts_provide(node, NULL, &inbox));
    assert_ok(prm_debug_alerts_on_sample(inbox, count_alert, &alerts));
    assert_ok(prm_debug_alerts_connect(node, "camera", NULL, &outbox));
    assert_ok(ridl_wait_for_peers(outbox, 1, PATIENCE));
    send_alert(outbox, "hot");

    provide_echo(node);
    Caller *caller = connect_caller(node, "camera");
    assert_ok(system_debug_ping_on_update(caller, note_update, &query));
    send_text(caller, "hello", RIDL_FOREVER);

    prm_base_navigate_client *client = open_both_ends_of_a_command(node, &command);
    geometry_msgs_PoseStamped *goal;
    ridl_call call;
    assert_ok(prm_base_navigate_loan(client, 0, &goal));
    assert_ok(prm_base_navigate_send(client, goal, RIDL_FOREVER, RIDL_FOREVER, &call));
    run_until(node, command.call == call);
    assert_equal(command.stage, RIDL_ACCEPTED);
    assert_ok(prm_base_navigate_cancel(client, call));

    run_until(node, frames == 100 && alerts == 1 && ticks >= 3 && providers == 4 && query.message &&
                        command.stage == RIDL_DONE);
    assert_equal(command.outcome, RIDL_CANCELLED);
}

static void call_and_exit(void *unused)
{
    (void)unused;
    Caller *caller = connect_caller(open_node("caller"), "robot");
    for (int i = 0; i < 50; i++) {
        const std_msgs_String *response;
        assert_ok(system_debug_ping_call(caller, loan_text(caller, "hi"), PATIENCE, &response));
        assert_contains(ridl_string(response, &response->data), "hi");
        assert_ok(system_debug_ping_release(caller, response));
    }
    parent_tell(0);
}

TransportTest(callbacks, a_users_epoll_loop_serves_two_streams_a_query_and_a_timer)
{
    ridl_node *node = open_node("robot");
    const char *names[] = {"left", "right"};
    int frames[2] = {0}, ticks = 0, fd;
    provide_echo(node);
    assert_ok(ridl_timer_open(node, RIDL_MS(2), count_tick, &ticks, NULL));
    for (size_t i = 0; i < COUNT(names); i++) {
        Viewer *viewer = connect_frames(node, names[i], NULL);
        assert_ok(prm_camera_depth_on_sample(viewer, count_frame, &frames[i]));
    }
    struct child cameras[] = {start_camera(names[0]), start_camera(names[1])};
    struct child caller = child_start(call_and_exit, NULL);

    int set = epoll_create1(EPOLL_CLOEXEC);
    assert_ok(ridl_node_fd(node, &fd));
    epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN | EPOLLET, {.fd = fd}});
    epoll_ctl(set, EPOLL_CTL_ADD, caller.socket,
              &(struct epoll_event){EPOLLIN | EPOLLONESHOT, {0}});
    bool is_answered = false;
    for (uint32_t sent = 0; frames[0] + frames[1] < 100 || ticks < 5 || !is_answered; sent++) {
        if (sent < 100)
            order_frames(cameras[sent % 2], sent / 2 + 1, sent / 2 + 1, SMALL);
        struct epoll_event event;
        assert_equal(epoll_wait(set, &event, 1, PATIENCE / RIDL_MS(1)), 1);
        if (event.data.fd == fd)
            assert_true(ridl_spin_once(node, 0) <= RIDL_TIMEOUT);
        else
            is_answered = true;
    }
    assert_equal(child_wait(caller), 0);
    close(set);
}

static struct {
    Camera *camera;
    uint32_t sent;
} flood;

static void feed_the_flood(const Frame *frame, const ridl_sample_info *info, void *count)
{
    count_frame(frame, info, count);
    assert_ok(try_send(flood.camera, ++flood.sent, SMALL));
}

LoopTest(callbacks, a_stream_that_never_ends_takes_only_its_turn)
{
    ridl_node *node = open_node("flood");
    int flooded = 0, frames = 0, ticks = 0;
    flood.camera = provide_frames(node, NULL);
    assert_ok(
        prm_camera_depth_on_sample(connect_frames(node, "flood", NULL), feed_the_flood, &flooded));
    send_frames(flood.camera, 1, flood.sent = 500, SMALL);
    Camera *camera = open_camera(NULL);
    Viewer *viewer = count_frames(node, &frames);
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    send_frames(camera, 1, 1000, SMALL);
    while (frames < 800) {
        assert_ok(step(node));
        assert_true(abs(flooded - frames) <= 1);
    }
    assert_ok(ridl_timer_open(node, RIDL_MS(1), count_tick, &ticks, NULL));
    run_until(node, ticks >= 3);
}

static void stall_once(void *count)
{
    if (++*(int *)count == 1)
        usleep(100000);
}

Test(callbacks, a_timer_is_never_early_and_skips_the_ticks_that_it_missed)
{
    ridl_node *node = open_node("clock");
    int ticks = 0;
    int64_t start = clock_now();
    assert_ok(ridl_timer_open(node, RIDL_MS(5), stall_once, &ticks, NULL));
    run_until(node, ticks >= 5);
    /* The stall covers 20 periods, which give one tick. */
    assert_true(clock_now() - start >= (ticks + 19) * RIDL_MS(5));
    assert_status(ridl_timer_open(node, 0, count_tick, NULL, NULL), RIDL_INVALID, "period");
}

static void spin_again(void *node)
{
    assert_status(ridl_spin_once(node, 0), RIDL_INVALID, "already running");
    ridl_stop(node);
}

Test(callbacks, a_callback_cannot_spin)
{
    ridl_node *node = open_node("clock");
    assert_ok(ridl_timer_open(node, 1, spin_again, node, NULL));
    assert_ok(ridl_spin(node));
}

static struct {
    Viewer *viewer;
    const Frame *frame;
} kept;

static void keep_the_first(const Frame *frame, const ridl_sample_info *info, void *count)
{
    count_frame(frame, info, count);
    if (info->sequence == 1) {
        assert_ok(ridl_keep(kept.viewer));
        kept.frame = frame;
    }
}

Test(callbacks, a_sample_is_released_unless_it_is_kept)
{
    ridl_node *node = open_node("camera");
    Camera *camera = provide_frames(node, PUBLISHING(.depth = 4));
    kept.viewer = connect_frames(node, NULL, SUBSCRIBING(.max_holds = 2));
    int frames = 0;
    assert_ok(prm_camera_depth_on_sample(kept.viewer, keep_the_first, &frames));
    for (int sent = 1; sent <= 200; sent++) {
        assert_ok(try_send(camera, (uint32_t)sent, SMALL));
        run_until(node, frames == sent);
    }
    assert_equal(frame_number(kept.frame), 1);
    assert_ok(prm_camera_depth_release(kept.viewer, kept.frame));
    assert_status(ridl_keep(kept.viewer), RIDL_INVALID, "own callback");
}

static ridl_publisher *provide_another_version(ridl_node *node)
{
    static ridl_contract newer;
    newer = prm_camera_depth_contract;
    newer.major_version = 2;
    ridl_publisher *publisher;
    assert_ok(ridl_provide_publisher(node, &newer, NULL, &publisher));
    return publisher;
}

LoopTest(callbacks, a_refusal_ends_the_loop_once)
{
    ridl_node *node = open_node("camera");
    int frames = 0;
    count_frames(node, &frames);
    ridl_publisher *newer = provide_another_version(node);
    assert_status(run(node), RIDL_MISMATCH, "version 2.0");
    drain(node);
    ridl_close(newer);
    send_frames(provide_frames(node, NULL), 1, 1, SMALL);
    run_until(node, frames == 1);
}

Test(callbacks, a_typed_call_may_leave_its_reply_unread)
{
    start_echo();
    Caller *caller = connect_caller(open_node("caller"), "echo");
    for (int i = 0; i < 20; i++) /* more than it may hold */
        assert_ok(system_debug_ping_call(caller, loan_text(caller, ""), PATIENCE, NULL));
}

Test(callbacks, a_typed_take_may_leave_its_request_unread)
{
    ridl_node *node = open_node("echo");
    Echo *echo;
    ridl_call call;
    assert_ok(system_debug_ping_provide(node, NULL, &echo));
    send_text(connect_caller(node, "echo"), "", PATIENCE);
    assert_ok(system_debug_ping_take(echo, PATIENCE, &call, NULL));
    assert_true(ridl_state(echo, call).is_open);
}

Test(callbacks, a_refusal_that_went_and_came_back_is_reported_again)
{
    ridl_node *node = open_node("camera");
    Viewer *viewer = count_frames(node, &(int){0});
    for (int round = 0; round < 2; round++) {
        ridl_publisher *newer = provide_another_version(node);
        assert_status(ridl_spin_once(node, PATIENCE), RIDL_MISMATCH, "version 2.0");
        ridl_close(newer);
        assert_eventually(try_take(viewer, 0) == RIDL_TIMEOUT);
        drain(node);
    }
}

static void remove_and_keep(const Frame *frame, const ridl_sample_info *info, void *count)
{
    assert_ok(prm_camera_depth_on_sample(kept.viewer, NULL, NULL));
    keep_the_first(frame, info, count);
}

Test(callbacks, a_callback_may_remove_itself_and_then_keep_its_sample)
{
    ridl_node *node = open_node("camera");
    kept.viewer = connect_frames(node, NULL, NULL);
    send_frames(provide_frames(node, NULL), 1, 2, SMALL);
    int frames = 0;
    assert_ok(prm_camera_depth_on_sample(kept.viewer, remove_and_keep, &frames));
    run_until(node, frames == 1);
    drain(node);
    assert_equal(ridl_info(kept.viewer, kept.frame).sequence, 1);
    assert_frames(kept.viewer, 0, 2, 2);
}

struct chain {
    ridl_node *node;
    ridl_timer *timer;
    int links;
};

static void open_the_next_timer(void *argument)
{
    struct chain *chain = argument;
    assert_true(++chain->links < 1000);
    ridl_timer_close(chain->timer);
    assert_ok(ridl_timer_open(chain->node, 1, open_the_next_timer, chain, &chain->timer));
    usleep(1);
}

Test(callbacks, timers_that_open_their_successors_take_only_their_turn)
{
    ridl_node *node = open_node("clock");
    int ticks = 0;
    assert_ok(ridl_timer_open(node, 1, count_tick, &ticks, NULL));
    struct chain chains[] = {{.node = node}, {.node = node}};
    for (size_t i = 0; i < COUNT(chains); i++)
        open_the_next_timer(&chains[i]);
    run_until(node, ticks >= 10);
}
