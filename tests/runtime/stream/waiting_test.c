#include "tests/runtime/frames.h"

RUNTIME_SUITE(waiting);

static const char *const modes[] = {"auto", "sleep", "spin"};

/* Two spinners that share a core pass one sample in each time slice. */
static uint32_t rounds_for(const char *mode)
{
    return strcmp(mode, "spin") == 0 ? 20 : 2000;
}

/* So that samples come at every point of the other side's falling asleep. */
static void dawdle(unsigned *seed)
{
    int64_t end = deadline_after(rand_r(seed) % (INT64_C(256) << rand_r(seed) % 11));
    while (clock_now() < end)
        continue;
}

/* Each side waits for ever, so one lost wake-up hangs both. */
static void play(const char *name, const char *partner, bool serves, uint32_t rounds)
{
    ridl_node *node = open_node(name);
    Camera *out = provide_frames(node, NULL);
    Viewer *in = connect_frames(node, partner, NULL);
    assert_ok(ridl_wait_for_peers(out, 1, PATIENCE));
    unsigned seed = serves;
    for (uint32_t turn = serves; turn < 2 * rounds + serves; turn++) {
        dawdle(&seed);
        assert_ok(turn % 2 ? try_send(out, turn, 0) : try_take(in, RIDL_FOREVER));
    }
    close_node(node);
}

static void return_serves(void *rounds)
{
    play("pong", "ping", false, *(uint32_t *)rounds);
}

TransportTest(waiting, no_wake_up_of_a_reader_is_lost)
{
    for (size_t i = 0; i < COUNT(modes); i++) {
        setenv("RIDL_WAIT", modes[i], 1);
        uint32_t rounds = rounds_for(modes[i]);
        struct child partner = child_start(return_serves, &rounds);
        play("ping", "pong", true, rounds);
        assert_equal(child_wait(partner), 0);
    }
}

TransportTest(waiting, no_wake_up_of_a_writer_is_lost)
{
    ridl_node *node = open_node("camera");
    unsigned seed = 1;
    for (size_t i = 0; i < COUNT(modes); i++) {
        setenv("RIDL_WAIT", modes[i], 1);
        uint32_t count = rounds_for(modes[i]);
        struct child viewer = start_viewer((ridl_subscriber_options){.lossless = true, .depth = 1});
        Camera *camera = provide_frames(node, PUBLISHING(.timeout = RIDL_FOREVER));
        child_tell(viewer, count);
        for (uint32_t number = 1; number <= count; number++) {
            assert_ok(try_send(camera, number, SMALL));
            if (number % 4 == 0)
                dawdle(&seed);
        }
        assert_equal(child_hear(viewer), count);
        ridl_close(camera);
    }
}

static void ignore(int number)
{
    (void)number;
}

Test(waiting, a_take_lasts_its_whole_timeout_through_signals)
{
    timer_t timer = thread_timer(ignore);
    struct timespec period = to_timespec(RIDL_MS(1));
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);

    open_camera(NULL);
    for (ridl_wait wait = RIDL_WAIT_AUTO; wait <= RIDL_WAIT_SPIN; wait++) {
        Viewer *viewer = open_viewer(SUBSCRIBING(.wait = wait));
        int64_t earliest = deadline_after(RIDL_MS(20));
        assert_status(try_take(viewer, RIDL_MS(20)), RIDL_TIMEOUT, "no new sample");
        assert_true(clock_now() >= earliest);
    }
    timer_delete(timer);
}

static long sleeps_while_waiting(Viewer *viewer)
{
    struct rusage before, after;
    try_take(viewer, 0);
    getrusage(RUSAGE_THREAD, &before);
    assert_status(try_take(viewer, RIDL_MS(100)), RIDL_TIMEOUT, NULL);
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_nvcsw - before.ru_nvcsw;
}

Test(waiting, an_idle_reader_sleeps_soundly_unless_it_is_told_to_spin)
{
    Viewer *usual = open_viewer(NULL);
    setenv("RIDL_WAIT", "spin", 1);
    Viewer *spinner = open_viewer(NULL);
    Viewer *sleeper = open_viewer(SUBSCRIBING(.wait = RIDL_WAIT_SLEEP));
    assert_equal(sleeps_while_waiting(spinner), 0);
    assert_equal(sleeps_while_waiting(usual), 1);
    assert_equal(sleeps_while_waiting(sleeper), 1);
}

static void send_periodically(void *count)
{
    Camera *camera = open_camera(NULL);
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    int64_t start = clock_now();
    for (uint32_t number = 1; number <= *(uint32_t *)count; number++) {
        struct timespec due = to_timespec(start + number * RIDL_MS(5));
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        assert_ok(try_send(camera, number, SMALL));
    }
    parent_hear();
}

Test(waiting, a_reader_of_a_periodic_stream_gets_all_of_it_and_sleeps_once_it_stops)
{
    uint32_t count = 40;
    struct child camera = child_start(send_periodically, &count);
    Viewer *viewer = open_viewer(NULL);
    assert_frames(viewer, 0, 1, count);
    assert_status(try_take(viewer, RIDL_MS(10)), RIDL_TIMEOUT, "no new sample");
    assert_equal(sleeps_while_waiting(viewer), 1);
    child_tell(camera, 0);
}
