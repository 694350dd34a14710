#include "transport/os/fd.h"

#include "transport/os/clock.h"
#include "transport/os/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

unsigned fork_generation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int holder_cancel_state;
static bool *recorded; /* indexed by descriptor */
static size_t capacity;

void fd_begin(void)
{
    /* close and recvmsg are cancellation points, and would leave the lock taken. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    holder_cancel_state = cancel_state;
}

static void unlock(void)
{
    int cancel_state = holder_cancel_state;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
}

static void close_all_in_child(void)
{
    for (size_t fd = 0; fd < capacity; fd++) {
        if (recorded[fd])
            close((int)fd);
        recorded[fd] = false;
    }
    fork_generation++;
    unlock();
}

/* Registered first, so fork takes this lock after those of all other handlers: it is innermost. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(fd_begin, unlock, close_all_in_child);
}

static void close_keeping_errno(int fd)
{
    int error = errno;
    close(fd);
    errno = error;
}

int fd_record(int fd)
{
    if (fd >= 0 && fd <= STDERR_FILENO) {
        int low = fd;
        fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close_keeping_errno(low);
    }
    if (fd < 0)
        return -1;
    if ((size_t)fd >= capacity) {
        size_t larger = 2 * (size_t)fd + 64;
        bool *grown = realloc(recorded, larger * sizeof *grown);
        if (!grown) {
            close_keeping_errno(fd);
            return -1;
        }
        memset(grown + capacity, 0, (larger - capacity) * sizeof *grown);
        recorded = grown;
        capacity = larger;
    }
    recorded[fd] = true;
    return fd;
}

int fd_end(int fd)
{
    fd = fd_record(fd);
    unlock();
    return fd;
}

void fd_close(int *fd)
{
    if (*fd < 0)
        return;
    fd_begin();
    if ((size_t)*fd < capacity)
        recorded[*fd] = false;
    close_keeping_errno(*fd);
    unlock();
    *fd = -1;
}

int fd_duplicate(int fd)
{
    fd_begin();
    return fd_end(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

static ridl_status make_pair(int type, int ends[2])
{
    fd_begin();
    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        ends[0] = ends[1] = -1;
    ends[0] = fd_record(ends[0]);
    ends[1] = fd_end(ends[1]);
    if (ends[0] >= 0 && ends[1] >= 0)
        return RIDL_OK;
    fd_close(&ends[0]);
    fd_close(&ends[1]);
    return fail_errno("cannot make a socket pair");
}

ridl_status fd_socket_pair(int ends[2])
{
    return make_pair(SOCK_SEQPACKET, ends);
}

ridl_status fd_stream_pair(int ends[2])
{
    return make_pair(SOCK_STREAM, ends);
}

bool fd_wait(int fd, int64_t deadline)
{
    struct pollfd wanted = {.fd = fd, .events = POLLIN};
    int ready;
    do {
        int64_t now = clock_now();
        struct timespec left = to_timespec(deadline > now ? deadline - now : 0);
        ready = ppoll(&wanted, 1, deadline == RIDL_FOREVER ? NULL : &left, NULL);
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}
