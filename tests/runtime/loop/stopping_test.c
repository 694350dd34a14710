#include "tests/runtime/loop/cast.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

RUNTIME_SUITE(stopping);

static ridl_node *open_waiting(ridl_wait wait)
{
    ridl_node *node;
    assert_ok(ridl_node_open("robot", &(ridl_node_options){.wait = wait}, &node));
    return node;
}

LoopTest(stopping, a_stop_before_the_spin_ends_just_that_one)
{
    ridl_node *node = open_node("robot");
    int ticks = 0;
    assert_ok(ridl_timer_open(node, 1, count_tick, &ticks, NULL));
    ridl_stop(node);
    ridl_stop(node);
    assert_ok(run(node));
    assert_equal(ticks, 0);
    run_until(node, ticks > 0);
    ridl_stop(node);
    assert_status(step(node), RIDL_STOPPED, "stopped");
}

static ridl_node *signalled;

static void stop_on_signal(int number)
{
    (void)number;
    ridl_stop(signalled);
}

static void spin_until_signalled(void *wait)
{
    signalled = open_waiting(*(ridl_wait *)wait);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = stop_on_signal}, NULL);
    for (;;) {
        parent_tell(0);
        assert_ok(run(signalled));
    }
}

LoopTest(stopping, a_signal_handler_stops_it)
{
    for (ridl_wait wait = RIDL_WAIT_AUTO; wait <= RIDL_WAIT_SPIN; wait++) {
        struct child child = child_start(spin_until_signalled, &wait);
        for (useconds_t pause = 0; pause < 200; pause += 10) {
            child_hear(child);
            usleep(pause);
            kill(child.pid, SIGINT);
        }
        child_hear(child);
        child_kill(child);
    }
}

static void *stop_soon(void *node)
{
    usleep(2000);
    ridl_stop(node);
    return NULL;
}

static void run_until_stopped_by(void *(*stopper)(void *node), ridl_wait wait)
{
    ridl_node *node = open_waiting(wait);
    pthread_t thread;
    assert_equal(pthread_create(&thread, NULL, stopper, node), 0);
    assert_ok(run(node));
    ridl_node_close(node);
    pthread_join(thread, NULL);
}

LoopTest(stopping, another_thread_stops_it)
{
    for (ridl_wait wait = RIDL_WAIT_AUTO; wait <= RIDL_WAIT_SPIN; wait++)
        run_until_stopped_by(stop_soon, wait);
}

static _Thread_local bool rings_late;

/* Replaces the C library's, to hold a thread back in the middle of ridl_stop. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
RIDL_API int eventfd_write(int fd, eventfd_t value)
{
    if (rings_late) {
        usleep(50000);
        assert_true(fcntl(fd, F_GETFD) >= 0);
        rings_late = false;
    }
    return write(fd, &value, sizeof value) == sizeof value ? 0 : -1;
}

static void *stop_slowly(void *node)
{
    rings_late = true;
    ridl_stop(node);
    assert_true(!rings_late);
    return NULL;
}

Test(stopping, the_node_may_be_closed_while_the_stop_is_still_returning)
{
    run_until_stopped_by(stop_slowly, RIDL_WAIT_SPIN);
}
