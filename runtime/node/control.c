#include "runtime/node/control.h"

#include "transport/os/biased_lock.h"
#include "transport/os/clock.h"
#include "transport/os/cpu.h"
#include "transport/os/doorbell.h"
#include "transport/os/spawn.h"

#include <utlist.h>

static struct control {
    pthread_mutex_t lifetime; /* orders the starting and stopping of the thread */
    size_t users;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t news;
    struct io_loop *loop;
    struct io_watch doorbell;
    struct control_timer *timers;
    bool stopping;
} control;

/* A forked child has no control thread. It leaves the parent's objects be, and starts afresh. */
static void reset(void)
{
    control = (struct control){.doorbell.fd = -1};
    mutex_init(&control.lifetime);
    mutex_init(&control.lock);
    pthread_cond_init(&control.news, NULL);
}

__attribute__((constructor)) static void prepare(void)
{
    reset();
    pthread_atfork(NULL, NULL, reset);
}

void control_lock(void)
{
    pthread_mutex_lock(&control.lock);
}

void control_unlock(void)
{
    pthread_mutex_unlock(&control.lock);
}

struct io_loop *control_loop(void)
{
    return control.loop;
}

bool control_wait(int64_t deadline)
{
    struct timespec until = to_timespec(deadline > 0 ? deadline : 0);
    return pthread_cond_clockwait(&control.news, &control.lock, CLOCK_MONOTONIC, &until) == 0;
}

void control_notify(void)
{
    pthread_cond_broadcast(&control.news);
}

void control_schedule(struct control_timer *timer, int64_t delay)
{
    if (timer->due)
        return;
    timer->due = deadline_after(delay);
    LL_PREPEND(control.timers, timer);
    doorbell_ring(control.doorbell.fd);
}

void control_cancel(struct control_timer *timer)
{
    if (timer->due)
        LL_DELETE(control.timers, timer);
    timer->due = 0;
}

/* Gives the time of the next. */
static int64_t fire_due_timers(void)
{
    for (;;) {
        struct control_timer *first = control.timers;
        for (struct control_timer *timer = first; timer; timer = timer->next)
            if (timer->due < first->due)
                first = timer;
        if (!first || first->due > clock_now())
            return first ? first->due : RIDL_FOREVER;
        control_cancel(first);
        first->fire(first);
    }
}

static void *run(void *unused)
{
    control_lock();
    while (!control.stopping) {
        int64_t deadline = fire_due_timers();
        control_unlock();
        io_loop_wait(control.loop, deadline);
        control_lock();
        io_loop_dispatch(control.loop);
    }
    control_unlock();
    return unused;
}

static void answer_doorbell(struct io_watch *watch)
{
    doorbell_clear(watch->fd);
}

static void close_loop(void)
{
    if (control.loop)
        io_loop_close(control.loop);
    control.loop = NULL;
    fd_close(&control.doorbell.fd);
}

static ridl_status start(void)
{
    biased_locks_prepare();
    control.stopping = false;
    control.doorbell.ready = answer_doorbell;
    ridl_status status = io_loop_open_epoll(&control.loop);
    if (status == RIDL_OK)
        status = doorbell_open(&control.doorbell.fd);
    if (status == RIDL_OK)
        status = io_loop_watch(control.loop, &control.doorbell);
    if (status == RIDL_OK)
        status = spawn_thread("ridl-control", run, NULL, &control.thread);
    if (status != RIDL_OK)
        close_loop();
    return status;
}

ridl_status control_join(void)
{
    pthread_mutex_lock(&control.lifetime);
    ridl_status status = control.users ? RIDL_OK : start();
    control.users += status == RIDL_OK;
    pthread_mutex_unlock(&control.lifetime);
    return status;
}

void control_leave(void)
{
    pthread_mutex_lock(&control.lifetime);
    if (--control.users == 0) {
        control_lock();
        control.stopping = true;
        doorbell_ring(control.doorbell.fd);
        control_unlock();
        pthread_join(control.thread, NULL);
        close_loop();
    }
    pthread_mutex_unlock(&control.lifetime);
}
