#include "tests/support/checks.h"
#include "transport/io/loop.h"
#include "transport/os/fd.h"
#include "transport/os/packet.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

static struct io_loop *loop;

static void open_uring(void)
{
    assert_ok(io_loop_open(&loop));
    if (strcmp(io_loop_backend(loop), "io_uring") != 0)
        cr_skip_test("this host denies io_uring");
}

static void open_epoll(void)
{
    assert_ok(io_loop_open_epoll(&loop));
}

static void close_loop(void)
{
    io_loop_close(loop);
}

#define TEST_ON_BOTH(name)                                                                         \
    static void name(void);                                                                        \
    Test(uring, name, .init = open_uring, .fini = close_loop)                                      \
    {                                                                                              \
        name();                                                                                    \
    }                                                                                              \
    Test(epoll, name, .init = open_epoll, .fini = close_loop)                                      \
    {                                                                                              \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)

struct probe {
    struct io_watch watch;
    int peer;
    int calls;
};

static void count_call(struct io_watch *watch)
{
    ((struct probe *)watch)->calls++;
}

static void watch_socket(struct probe *probe, void (*ready)(struct io_watch *))
{
    int ends[2];
    assert_ok(fd_socket_pair(ends));
    *probe = (struct probe){{.fd = ends[0], .ready = ready}, .peer = ends[1]};
    assert_ok(io_loop_watch(loop, &probe->watch));
}

static void turn(int64_t deadline)
{
    io_loop_wait(loop, deadline);
    io_loop_dispatch(loop);
}

static void turn_until_called(struct probe *probe)
{
    probe->calls = 0;
    for (int64_t deadline = SOON; probe->calls == 0 && clock_now() < deadline;)
        turn(deadline);
    cr_assert_gt(probe->calls, 0);
}

/* Allows for a few wake-ups that were already on their way. */
static void assert_loop_sleeps(void)
{
    int turns = 0;
    for (int64_t deadline = deadline_after(RIDL_MS(20)); clock_now() < deadline; turns++)
        turn(deadline);
    cr_assert_leq(turns, 4);
}

TEST_ON_BOTH(reports_input_until_it_is_read)
{
    struct probe probe;
    watch_socket(&probe, count_call);
    assert_loop_sleeps();
    cr_assert_eq(probe.calls, 0);
    assert_ok(packet_send(probe.peer, "x", 1, NULL));
    turn_until_called(&probe);
    turn_until_called(&probe);
    assert_ok(packet_receive(probe.watch.fd, (char[1]){0}, 1, &(struct packet_fds){0}));
    assert_loop_sleeps();
    fd_close(&probe.peer);
    turn_until_called(&probe);
}

TEST_ON_BOTH(reports_room_only_while_it_is_wanted)
{
    struct probe probe;
    watch_socket(&probe, count_call);
    turn(0);
    probe.watch.wants_write = true;
    assert_ok(io_loop_watch(loop, &probe.watch));
    turn_until_called(&probe);
    probe.watch.wants_write = false;
    assert_ok(io_loop_watch(loop, &probe.watch));
    assert_loop_sleeps();
}

TEST_ON_BOTH(an_unwatched_socket_hangs_up_when_closed)
{
    struct probe probe;
    watch_socket(&probe, count_call);
    turn(0);
    io_loop_unwatch(loop, &probe.watch);
    io_loop_unwatch(loop, &probe.watch);
    fd_close(&probe.watch.fd);
    io_loop_unwatch(loop, &probe.watch);
    cr_assert(has_hung_up(probe.peer));
    assert_loop_sleeps();
    cr_assert_eq(probe.calls, 0);
}

static struct probe *rivals[2];
static int rival_calls;

static void free_both_rivals(struct io_watch *watch)
{
    (void)watch;
    rival_calls++;
    for (int i = 0; i < 2; i++) {
        io_loop_unwatch(loop, &rivals[i]->watch);
        free(rivals[i]);
    }
}

TEST_ON_BOTH(a_callback_may_free_any_watch)
{
    for (int i = 0; i < 2; i++) {
        rivals[i] = malloc(sizeof *rivals[i]);
        watch_socket(rivals[i], free_both_rivals);
        fd_close(&rivals[i]->peer);
    }
    turn(SOON);
    assert_loop_sleeps();
    cr_assert_eq(rival_calls, 1);
}

TEST_ON_BOTH(serves_more_watches_than_its_queues_hold)
{
    static struct probe probes[5000];
    const size_t count = sizeof probes / sizeof *probes;
    set_soft_limit(RLIMIT_NOFILE, count + 100);
    for (size_t i = 0; i < count; i++) {
        probes[i].watch = (struct io_watch){.fd = eventfd(1, 0), .ready = count_call};
        assert_ok(io_loop_watch(loop, &probes[i].watch));
    }
    for (size_t i = 0; i < count; i++)
        if (probes[i].calls == 0)
            turn_until_called(&probes[i]);
}

static void *wait_once(void *unused)
{
    io_loop_wait(loop, RIDL_FOREVER);
    return unused;
}

Test(epoll, a_watch_can_be_added_while_another_thread_waits, .init = open_epoll, .fini = close_loop)
{
    pthread_t waiter;
    pthread_create(&waiter, NULL, wait_once, NULL);
    struct probe probe;
    watch_socket(&probe, count_call);
    fd_close(&probe.peer);
    pthread_join(waiter, NULL);
    io_loop_dispatch(loop);
    cr_assert_eq(probe.calls, 1);
}

Test(uring, falls_to_epoll_when_denied)
{
    const char *calls[] = {"io_uring_enter", "io_uring_setup"};
    for (size_t i = 0; i < 2; i++) {
        deny_system_call(calls[i]);
        assert_ok(io_loop_open(&loop));
        cr_assert_str_eq(io_loop_backend(loop), "epoll");
        close_loop();
    }
}
