/* ridl-keeper: loans iceoryx's chunks as regions, so that nothing in iceoryx can abort, hang or
 * print in a user's process. */
#include "transport/iceoryx/keeper/leases.h"
#include "transport/iceoryx/keeper/roudi.h"
#include "transport/iceoryx/protocol.h"
#include "transport/os/packet.h"
#include "transport/os/spawn.h"

#include <argp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2
};

/* Skips the exit handlers, because iceoryx's would wait for RouDi. */
static _Noreturn void leave(int status)
{
    close(SPAWN_PASSED_FD); /* first, so that a client's next dial starts a new keeper */
    roudi_stop();
    _Exit(status);
}

/* iceoryx aborts when RouDi dies during a call. */
static void on_abort(int signal_number)
{
    (void)signal_number;
    leave(EXIT_FAILURE);
}

static void on_dial(struct io_watch *watch)
{
    char byte;
    struct packet_fds fds;
    if (packet_receive(watch->fd, &byte, sizeof byte, &fds) == RIDL_PEER_LOST)
        leave(EXIT_SUCCESS);
    int socket = packet_fds_take(&fds, 0);
    packet_fds_close(&fds);
    if (socket >= 0)
        leases_accept(socket);
}

static void give_up_iceoryx(void)
{
    leases_refuse_all();
    roudi_stop();
}

static void on_roudi_news(struct io_watch *watch)
{
    (void)watch;
    struct survey survey;
    enum roudi_news news = roudi_news(&survey);
    if (news == ROUDI_DIED)
        leave(EXIT_FAILURE);
    if (news == ROUDI_FAILED || (news == ROUDI_READY && leases_serve(&survey) != RIDL_OK))
        give_up_iceoryx();
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    int type;
    socklen_t size = sizeof type;
    if (getsockopt(SPAWN_PASSED_FD, SOL_SOCKET, SO_TYPE, &type, &size) || type != SOCK_SEQPACKET)
        argp_error(state, "only ridld starts this program");
    return 0;
}

/* Each lease is a descriptor, and the pools are one large sparse file. */
static void raise_limits(void)
{
    static const __rlimit_resource_t resources[] = {RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_FSIZE};
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0)
            setrlimit(resources[i], &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = parse_option,
        .doc = "Runs a private iox-roudi for one ridl domain, and loans its chunks to the domain's "
               "nodes. ridld starts it when it is needed."
               "\vRIDL_POOLS names an iceoryx TOML file that replaces the default pools."};
    argp_program_version = KEEPER_PROGRAM " " RIDL_VERSION;
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&parser, argc, argv, 0, NULL, NULL);
    raise_limits();
    signal(SIGXFSZ, SIG_IGN);

    static struct io_watch dials = {.fd = SPAWN_PASSED_FD, .ready = on_dial};
    static struct io_watch children = {.ready = on_roudi_news};
    struct io_loop *loop;
    if (io_loop_open_epoll(&loop) != RIDL_OK || io_loop_watch(loop, &dials) != RIDL_OK)
        argp_failure(NULL, EXIT_FAILURE, 0, "%s", ridl_last_error());
    leases_open(loop);
    if (roudi_start(&children.fd) != RIDL_OK || io_loop_watch(loop, &children) != RIDL_OK)
        give_up_iceoryx();
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, NULL);

    for (;;) {
        io_loop_wait(loop, leases_pulse());
        io_loop_dispatch(loop);
    }
}
