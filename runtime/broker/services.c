/* The broker's half of transport_host's dial. */
#include "runtime/broker/broker.h"

#include "transport/os/clock.h"
#include "transport/os/fd.h"
#include "transport/os/spawn.h"

#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <utlist.h>

#define PROGRAM_PREFIX "ridl-"
#define TIME_TO_LEAVE RIDL_MS(2000)

struct service {
    struct io_watch watch;
    struct broker *broker;
    char program[32];
    pid_t pid;
    struct service *next;
};

/* Its end of the socket closes when it exits, so once that has happened the wait is short. */
static void reap(struct broker *broker, struct service *service, int64_t deadline)
{
    shutdown(service->watch.fd, SHUT_WR);
    if (!fd_wait(service->watch.fd, deadline))
        kill(service->pid, SIGKILL);
    waitpid(service->pid, NULL, 0);
    io_loop_unwatch(broker->loop, &service->watch);
    fd_close(&service->watch.fd);
    LL_DELETE(broker->services, service);
    free(service);
}

static void service_ready(struct io_watch *watch)
{
    struct service *service = CONTAINER_OF(watch, struct service, watch);
    if (fd_wait(watch->fd, 0))
        reap(service->broker, service, 0);
}

static ridl_status start(struct broker *broker, const char *program, const struct packet_fds *dial)
{
    struct service *service = calloc(1, sizeof *service);
    if (!service)
        return fail_errno("cannot start %s", program);
    char path[PATH_MAX];
    int ends[2] = {-1, -1};
    ridl_status status = spawn_find(program, path);
    if (status == RIDL_OK)
        status = fd_socket_pair(ends);
    if (status == RIDL_OK)
        status = spawn_program((const char *[]){path, NULL}, ends[1], &service->pid);
    fd_close(&ends[1]);
    if (status != RIDL_OK) {
        fprintf(stderr, "ridld: %s\n", ridl_last_error());
        fd_close(&ends[0]);
        free(service);
        return fail(status, "the broker %s", ridl_last_error());
    }
    service->watch = (struct io_watch){.fd = ends[0], .ready = service_ready};
    service->broker = broker;
    snprintf(service->program, sizeof service->program, "%s", program);
    io_loop_watch(broker->loop, &service->watch);
    LL_APPEND(broker->services, service);
    return packet_send(service->watch.fd, "", 1, dial);
}

static bool is_ours(const char *program)
{
    return strncmp(program, PROGRAM_PREFIX, strlen(PROGRAM_PREFIX)) == 0 && !strchr(program, '/') &&
           strlen(program) < sizeof((struct service *)NULL)->program;
}

ridl_status services_dial(struct broker *broker, const char *program, int socket)
{
    struct service *service = broker->services;
    while (service && strcmp(service->program, program) != 0)
        service = service->next;
    struct packet_fds fds = {1, {socket}};
    if (service && packet_send(service->watch.fd, "", 1, &fds) != RIDL_PEER_LOST)
        return RIDL_OK;
    if (service)
        reap(broker, service, 0);
    if (!is_ours(program))
        return RIDL_INVALID;
    packet_send(socket, "", 1, NULL); /* that it is being started */
    return start(broker, program, &fds);
}

void services_stop(struct broker *broker)
{
    int64_t deadline = deadline_after(TIME_TO_LEAVE);
    while (broker->services)
        reap(broker, broker->services, deadline);
}
