/* Before uthash.h, which would otherwise exit when it has no memory. */
#define HASH_NONFATAL_OOM 1

#include "transport/socket/pump.h"

#include "transport/os/clock.h"
#include "transport/os/cpu.h"
#include "transport/os/doorbell.h"
#include "transport/os/spawn.h"

#define EXIT_PAUSE RIDL_MS(1)

static struct pump {
    pthread_mutex_t lifetime; /* orders the starting and stopping of the thread */
    pthread_t thread;
    int epoll; /* which, unlike a poll in an io_uring, keeps no socket open */
    int stop;

    pthread_mutex_t lock; /* held for each round */
    struct pump_watch *watches;
} pump;

/* A forked child has no pump. It leaves the parent's lanes be, and starts afresh. */
static void reset(void)
{
    pump = (struct pump){.epoll = -1, .stop = -1};
    mutex_init(&pump.lifetime);
    mutex_init(&pump.lock);
}

__attribute__((constructor)) static void prepare(void)
{
    reset();
    pthread_atfork(NULL, NULL, reset);
}

static bool is_busy(void)
{
    /* exit may have been called by a signal handler that interrupted the lock's holder. */
    struct timespec until; /* older kernels time this kind of mutex only by the wall clock */
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    if (pthread_mutex_timedlock(&pump.lock, &until) != 0)
        return false;
    struct pump_watch *watch = pump.watches;
    while (watch && !(watch->is_busy && watch->is_busy(watch)))
        watch = watch->hh.next;
    pthread_mutex_unlock(&pump.lock);
    return watch;
}

/* What was published is delivered, even by a program that closes nothing. */
__attribute__((destructor)) static void finish_sending(void)
{
    struct timespec pause = to_timespec(EXIT_PAUSE);
    while (is_busy())
        nanosleep(&pause, NULL);
}

static void *run(void *unused)
{
    struct batch batch = {0};
    for (bool stopping = false; !stopping;) {
        struct epoll_event events[BATCH_SIZE];
        int count = epoll_wait(pump.epoll, events, BATCH_SIZE, -1);
        pthread_mutex_lock(&pump.lock);
        for (int i = 0; i < count; i++) {
            int fd = events[i].data.fd;
            stopping |= fd == pump.stop;
            struct pump_watch *watch;
            HASH_FIND_INT(pump.watches, &fd, watch);
            struct send *send = watch ? watch->ready(watch) : NULL;
            if (send)
                batch.sends[batch.count++] = send;
        }
        batch_submit(&batch);
        pthread_mutex_unlock(&pump.lock);
    }
    batch_close(&batch);
    return unused;
}

static int control(int operation, int fd, uint32_t events)
{
    struct epoll_event event = {.events = events | EPOLLONESHOT, .data.fd = fd};
    return epoll_ctl(pump.epoll, operation, fd, &event);
}

static void close_descriptors(void)
{
    fd_close(&pump.epoll);
    fd_close(&pump.stop);
}

static ridl_status start(void)
{
    fd_begin();
    pump.epoll = fd_end(epoll_create1(EPOLL_CLOEXEC));
    ridl_status status =
        pump.epoll >= 0 ? doorbell_open(&pump.stop) : fail_errno("cannot make an epoll descriptor");
    if (status == RIDL_OK && control(EPOLL_CTL_ADD, pump.stop, EPOLLIN) != 0)
        status = fail_errno("cannot watch an eventfd");
    if (status == RIDL_OK)
        status = spawn_thread("ridl-socket", run, NULL, &pump.thread);
    if (status != RIDL_OK)
        close_descriptors();
    return status;
}

static void stop_if_unused(void)
{
    if (pump.watches || pump.epoll < 0)
        return;
    doorbell_ring(pump.stop);
    pthread_join(pump.thread, NULL);
    close_descriptors();
}

ridl_status pump_add(struct pump_watch *watch)
{
    pthread_mutex_lock(&pump.lifetime);
    ridl_status status = pump.watches ? RIDL_OK : start();
    if (status == RIDL_OK) {
        pthread_mutex_lock(&pump.lock);
        if (control(EPOLL_CTL_ADD, watch->fd, 0) == 0) {
            HASH_ADD_INT(pump.watches, fd, watch);
            watch->is_added = watch->hh.tbl;
        }
        if (!watch->is_added)
            status = fail_errno("cannot watch a lane's socket");
        pthread_mutex_unlock(&pump.lock);
    }
    stop_if_unused();
    pthread_mutex_unlock(&pump.lifetime);
    return status;
}

void pump_remove(struct pump_watch *watch)
{
    if (!watch->is_added)
        return;
    pthread_mutex_lock(&pump.lifetime);
    pthread_mutex_lock(&pump.lock);
    control(EPOLL_CTL_DEL, watch->fd, 0);
    HASH_DEL(pump.watches, watch);
    watch->is_added = false;
    pthread_mutex_unlock(&pump.lock);
    stop_if_unused();
    pthread_mutex_unlock(&pump.lifetime);
}

void pump_arm(const struct pump_watch *watch)
{
    control(EPOLL_CTL_MOD, watch->fd, watch->events);
}
