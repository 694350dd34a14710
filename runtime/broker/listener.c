#include "runtime/broker/broker.h"

#include "transport/os/clock.h"
#include "transport/os/fd.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_PAUSE RIDL_MS(2)
#define LOCK_PATIENCE RIDL_MS(4000)

static bool is_still_at(int folder, const char *path)
{
    struct stat opened, named;
    return fstat(folder, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_ino == named.st_ino && opened.st_dev == named.st_dev;
}

/* RIDL_TIMEOUT: its holder is on its way in or out, and this is worth another try. */
static ridl_status try_lock(struct broker *broker)
{
    ridl_status status = domain_open_folder(&broker->domain, true, &broker->folder);
    if (status != RIDL_OK)
        return status;
    bool locked = flock(broker->folder, LOCK_EX | LOCK_NB) == 0;
    if (locked && is_still_at(broker->folder, broker->domain.folder))
        return RIDL_OK;
    fd_close(&broker->folder);
    if (!locked && errno != EWOULDBLOCK)
        return fail_errno("cannot lock %s", broker->domain.folder);

    int probe = -1;
    status = domain_connect(&broker->domain, &probe);
    fd_close(&probe);
    if (status == RIDL_OK || status == RIDL_FULL)
        return fail(RIDL_EXISTS, "a broker already serves %s", domain_describe(&broker->domain));
    return fail(RIDL_TIMEOUT, "a process that is no broker holds the lock on %s",
                broker->domain.folder);
}

static void accept_node(struct io_watch *watch)
{
    struct broker *broker = CONTAINER_OF(watch, struct broker, listener);
    int socket = accept4(watch->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    ridl_status status;
    if (socket >= 0) {
        status = domain_check_user(socket);
    } else if (errno == EMFILE || errno == ENFILE) {
        /* Left waiting, it would wake this loop for ever. */
        status = fail_errno("the broker cannot take another node");
        fd_close(&broker->spare_fd);
        socket = accept4(watch->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    } else {
        return;
    }

    if (status == RIDL_OK) {
        client_add(broker, socket);
        return;
    }
    socket_refuse(socket, status);
    fd_close(&socket);
    if (broker->spare_fd < 0)
        broker->spare_fd = fd_duplicate(watch->fd);
}

ridl_status listener_open(struct broker *broker)
{
    int64_t deadline = deadline_after(LOCK_PATIENCE);
    struct timespec pause = to_timespec(LOCK_PAUSE);
    ridl_status status;
    while ((status = try_lock(broker)) == RIDL_TIMEOUT && clock_now() < deadline)
        nanosleep(&pause, NULL);
    if (status != RIDL_OK)
        return status == RIDL_TIMEOUT ? RIDL_UNAVAILABLE : status;

    umask(S_IRWXG | S_IRWXO);
    unlinkat(broker->folder, DOMAIN_SOCKET, 0); /* a killed broker's */
    struct sockaddr_un address = domain_address(broker->folder);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(fd, SOMAXCONN) != 0)
        return fail_errno("cannot listen in %s", broker->domain.folder);
    broker->listener = (struct io_watch){.fd = fd, .ready = accept_node};
    broker->spare_fd = fd_duplicate(fd);
    return io_loop_watch(broker->loop, &broker->listener);
}

void listener_stop(struct broker *broker)
{
    unlinkat(broker->folder, DOMAIN_SOCKET, 0);
    io_loop_unwatch(broker->loop, &broker->listener);
    fd_close(&broker->listener.fd);
    fd_close(&broker->spare_fd);
}

void listener_unlock(struct broker *broker)
{
    domain_remove_folder(&broker->domain);
    fd_close(&broker->folder);
}
