#include "runtime/broker/broker.h"

#include "transport/os/spawn.h"

#include <argp.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

struct arguments {
    const char *domain, *directory;
    bool on_demand;
};

enum {
    OPTION_DOMAIN = 256,
    OPTION_DIRECTORY,
    OPTION_ON_DEMAND
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_DOMAIN)
        arguments->domain = value;
    else if (key == OPTION_DIRECTORY)
        arguments->directory = value;
    else if (key == OPTION_ON_DEMAND)
        arguments->on_demand = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static struct arguments parse_arguments(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"domain", OPTION_DOMAIN, "NAME", 0, "The domain to serve (default: RIDL_DOMAIN)", 0},
        {"dir", OPTION_DIRECTORY, "DIR", 0, "The folder of its socket (default: RIDL_DIR)", 0},
        /* How a node starts it: with that node's connection, to stay only while there are nodes. */
        {"on-demand", OPTION_ON_DEMAND, NULL, OPTION_HIDDEN, NULL, 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .doc = "The broker of a ridl domain: it introduces consumers to providers.\v"
               "The first node starts one by itself. Started by hand, it runs until SIGINT or "
               "SIGTERM.",
    };
    struct arguments arguments = {0};
    argp_program_version = "ridld " RIDL_VERSION;
    argp_err_exit_status = 2;
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    return arguments;
}

/* It keeps up to two descriptors for every endpoint of the domain. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

struct stop_request {
    struct io_watch watch;
    bool made;
};

static void note_stop(struct io_watch *watch)
{
    CONTAINER_OF(watch, struct stop_request, watch)->made = true;
}

static ridl_status watch_signals(struct io_loop *loop, struct stop_request *stop)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    stop->watch = (struct io_watch){.fd = signalfd(-1, &signals, SFD_CLOEXEC), .ready = note_stop};
    return stop->watch.fd >= 0 ? io_loop_watch(loop, &stop->watch)
                               : fail_errno("cannot watch for signals");
}

static ridl_status serve(struct broker *broker, bool on_demand)
{
    struct stop_request stop = {0};
    ridl_status status = watch_signals(broker->loop, &stop);
    if (status == RIDL_OK)
        status = clock_page_open(broker);
    if (status == RIDL_OK)
        status = listener_open(broker);
    if (status != RIDL_OK)
        return status;
    if (on_demand) {
        client_add(broker, SPAWN_PASSED_FD);
    } else {
        printf("ridld: serving %s on %s\n", domain_describe(&broker->domain),
               io_loop_backend(broker->loop));
        fflush(stdout);
    }

    while (!stop.made && (broker->clients || !on_demand)) {
        io_loop_wait(broker->loop, RIDL_FOREVER);
        io_loop_dispatch(broker->loop);
    }
    listener_stop(broker);
    /* No node is told of another's leaving: their links stand, and they find a new broker. */
    for (struct client *client = broker->clients; client; client = client->next)
        connection_close(&client->connection);
    broker->clock_driver = NULL;
    while (broker->clients)
        client_remove(broker->clients);
    services_stop(broker);
    listener_unlock(broker);
    return RIDL_OK;
}

int main(int argc, char **argv)
{
    struct arguments arguments = parse_arguments(argc, argv);
    if (arguments.on_demand)
        fcntl(SPAWN_PASSED_FD, F_SETFD, FD_CLOEXEC);
    raise_descriptor_limit();
    signal(SIGXFSZ, SIG_IGN); /* its memfds count as files */

    static struct broker broker;
    ridl_status status = domain_resolve(&broker.domain, arguments.domain, arguments.directory);
    if (status == RIDL_OK)
        status = io_loop_open(&broker.loop);
    if (status == RIDL_OK) {
        status = serve(&broker, arguments.on_demand);
        io_loop_close(broker.loop);
    }
    if (status == RIDL_OK)
        return 0;
    /* A node that lost the race to start one just tries again. */
    if (arguments.on_demand && status != RIDL_EXISTS)
        socket_refuse(SPAWN_PASSED_FD, status);
    fprintf(stderr, "ridld: %s\n", ridl_last_error());
    return 1;
}
