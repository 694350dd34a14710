/* Two processes pass one numbered baton to and fro, each time in a way that a seed chooses. Neither
 * has a timeout or a periodic timer, so one lost wake-up stops both. */
#include "tests/runtime/loop/cast.h"

#include <stdio.h>

RUNTIME_SUITE(relay);

static struct {
    ridl_node *node;
    Camera *camera;
    Viewer *viewer;
    Echo *echo;
    Caller *caller;
    prm_debug_alerts_publisher *outbox;
    ridl_timer *timer;
    unsigned seed;
    uint32_t baton, last; /* the number that it has or last had, and the race's last */
    bool has_baton;
} runner;

static unsigned roll(unsigned sides)
{
    return (unsigned)rand_r(&runner.seed) % sides;
}

static void pass_on(void)
{
    for (int64_t end = deadline_after(roll(256U << roll(10))); clock_now() < end;)
        continue;
    /* This may meet a server that has just been replaced. */
    if (roll(8) == 0) {
        ridl_status status =
            system_debug_ping_call(runner.caller, loan_text(runner.caller, ""), PATIENCE, NULL);
        assert_true(status == RIDL_OK || status == RIDL_PEER_LOST);
    }
    uint32_t next = runner.baton + 1;
    char text[16];
    snprintf(text, sizeof text, "%u", next);
    runner.has_baton = false;
    unsigned way = next == runner.last ? 0 : roll(3);
    if (way == 1)
        send_alert(runner.outbox, text);
    else if (way == 0 || system_debug_ping_send(runner.caller, loan_text(runner.caller, text),
                                                RIDL_FOREVER, NULL) != RIDL_OK)
        assert_ok(try_send(runner.camera, next, SMALL));
    if (next == runner.last)
        runner.baton = next;
}

static bool is_over(void)
{
    return runner.baton == runner.last;
}

static void pass_on_in_callback(void *unused)
{
    (void)unused;
    ridl_timer_close(runner.timer);
    runner.timer = NULL;
    pass_on();
    if (is_over())
        ridl_stop(runner.node);
}

static void take_baton(uint32_t number)
{
    assert_true(!runner.has_baton);
    assert_equal(number, runner.baton + 2);
    runner.baton = number;
    runner.has_baton = true;
}

static void receive(uint32_t number)
{
    take_baton(number);
    if (is_over() || roll(3) == 0)
        ridl_stop(runner.node);
    else if (roll(4) == 0)
        assert_ok(ridl_timer_open(runner.node, 1 + roll(100000), pass_on_in_callback, NULL,
                                  &runner.timer));
    else
        pass_on_in_callback(NULL);
}

static uint32_t number_in(const std_msgs_String *text)
{
    return (uint32_t)strtoul(ridl_string(text, &text->data), NULL, 10);
}

static void on_frame(const Frame *frame, const ridl_sample_info *info, void *unused)
{
    (void)info, (void)unused;
    receive(frame_number(frame));
}

static void on_alert(const std_msgs_String *alert, const ridl_sample_info *info, void *unused)
{
    (void)info, (void)unused;
    receive(number_in(alert));
}

static void on_request(ridl_call call, const std_msgs_String *request, void *echo)
{
    uint32_t number = number_in(request);
    answer(call, request, echo);
    if (number)
        receive(number);
}

static void on_update(const ridl_update *update, void *unused)
{
    (void)unused;
    if (update->outcome == RIDL_OK)
        return;
    assert_equal(update->outcome, RIDL_PEER_LOST);
    runner.has_baton = true;
    pass_on_in_callback(NULL);
}

static void provide_anew(void)
{
    ridl_close(runner.camera);
    ridl_close(runner.echo);
    runner.camera = provide_frames(runner.node, NULL);
    runner.echo = provide_echo(runner.node);
    assert_ok(system_debug_ping_on_request(runner.echo, on_request, runner.echo));
    assert_ok(ridl_wait_for_peers(runner.camera, 1, PATIENCE));
}

/* With blocking calls on endpoints that have callbacks. */
static void play_outside_the_loop(void)
{
    if (roll(16) == 0)
        provide_anew();
    pass_on();
    const Frame *frame;
    if (prm_camera_depth_take(runner.viewer, roll(200000), &frame) == RIDL_OK) {
        take_baton(frame_number(frame));
        assert_ok(prm_camera_depth_release(runner.viewer, frame));
    }
}

static const char *mode;

static void race(const char *name, const char *partner, bool begins)
{
    setenv("RIDL_WAIT", mode, 1);
    memset(&runner, 0, sizeof runner);
    runner.node = open_node(name);
    runner.seed = runner.has_baton = begins;
    runner.baton = begins ? 1 : 0;
    /* Two spinners that share a core pass once in each time slice. */
    runner.last = strcmp(mode, "spin") == 0 ? 60 : 3000;
    prm_debug_alerts_subscriber *inbox;
    assert_ok(prm_debug_alerts_provide(runner.node, NULL, &inbox));
    assert_ok(prm_debug_alerts_on_sample(inbox, on_alert, NULL));
    assert_ok(prm_debug_alerts_connect(runner.node, partner, NULL, &runner.outbox));
    runner.viewer = connect_frames(runner.node, partner, NULL);
    assert_ok(prm_camera_depth_on_sample(runner.viewer, on_frame, NULL));
    provide_anew();
    runner.caller = connect_caller(runner.node, partner);
    assert_ok(system_debug_ping_on_update(runner.caller, on_update, NULL));
    assert_ok(ridl_wait_for_peers(runner.outbox, 1, PATIENCE));

    while (!is_over()) {
        if (runner.has_baton)
            play_outside_the_loop();
        else
            assert_ok(run(runner.node));
    }
    close_node(runner.node);
}

static void race_second(void *unused)
{
    (void)unused;
    race("second", "first", false);
}

LoopTest(relay, no_wake_up_is_lost)
{
    static const char *const modes[] = {"auto", "sleep", "spin"};
    for (size_t i = 0; i < COUNT(modes); i++) {
        mode = modes[i];
        struct child second = child_start(race_second, NULL);
        race("first", "second", true);
        assert_equal(child_wait(second), 0);
    }
}
