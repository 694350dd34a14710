/* The lives of nodes and endpoints, and what any thread may ask about them. */
#include "tests/runtime/threads/scenario.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    VISITS = 30
};

static ridl_publisher *publisher;
static ridl_subscriber *subscriber;

static void take_number(ridl_subscriber *reader, uint32_t number)
{
    const void *frame;
    check_ok(ridl_take(reader, PATIENCE, &frame));
    check(((const Frame *)frame)->height == number);
    check_ok(ridl_release(reader, frame));
}

/* A node of its own provides each kind, and the shared node consumes them. */
static void open_use_and_close(void)
{
    for (int round = 0; round < VISITS / 3; round++) {
        uint32_t number = next_number();
        char name[32];
        snprintf(name, sizeof name, "part%u", number);
        ridl_publisher *output, *input;
        ridl_subscriber *viewer, *base;
        ridl_server *server;
        ridl_client *client;
        check_ok(ridl_connect_subscriber(robot, OUTPUT_STREAM, name, NULL, &viewer));
        check_ok(ridl_connect_client(robot, COMMAND, name, NULL, &client));
        ridl_node *part = open_node(name);
        check_ok(ridl_provide_publisher(part, OUTPUT_STREAM, NULL, &output));
        check_ok(ridl_provide_subscriber(part, INPUT_STREAM, NULL, &base));
        check_ok(ridl_provide_server(part, COMMAND, NULL, &server));
        check_ok(ridl_connect_publisher(robot, INPUT_STREAM, name, NULL, &input));
        check_ok(ridl_wait_for_peers(output, 1, PATIENCE));
        check_ok(ridl_wait_for_peers(input, 1, PATIENCE));
        check_ok(ridl_wait_for_peers(client, 1, PATIENCE));

        send_number(output, number, 1);
        send_number(input, number, 1);
        take_number(viewer, number);
        take_number(base, number);
        void *goal;
        ridl_call call;
        ridl_update update;
        check_ok(ridl_loan_request(client, 0, &goal));
        check_ok(ridl_send_request(client, goal, PATIENCE, PATIENCE, NULL));
        check_ok(ridl_take_request(server, PATIENCE, &call, NULL));
        check_ok(ridl_reject(server, call, name));
        ridl_node_close(part);
        check_ok(ridl_next_update(client, RIDL_ANY_CALL, PATIENCE, &update));
        check(strcmp(update.reason, name) == 0);
        ridl_close(viewer);
        ridl_close(input);
        ridl_close(client);
    }
}

void endpoints_and_nodes_open_and_close_at_once(void)
{
    run_together(open_use_and_close, open_use_and_close, open_use_and_close, open_use_and_close);
}

static void open_both_streams(void)
{
    check_ok(ridl_provide_publisher(robot, OUTPUT_STREAM, NULL, &publisher));
    check_ok(ridl_provide_subscriber(robot, INPUT_STREAM, NULL, &subscriber));
}

static void use_both_streams(void)
{
    for (uint32_t number = 1; !is_over(); number++) {
        const void *frame;
        send_number(publisher, number, 1 + number % 3 * 10000);
        if (ridl_take(subscriber, RIDL_US(200), &frame) == RIDL_OK)
            check_ok(ridl_release(subscriber, frame));
    }
}

/* Each visit is four events: a peer of each stream comes and goes. */
static void visit_both_streams(void)
{
    for (int visit = 0; visit < VISITS; visit++) {
        ridl_node *visitor = open_node("visitor");
        ridl_subscriber *viewer;
        ridl_publisher *writer;
        check_ok(ridl_connect_subscriber(visitor, OUTPUT_STREAM, "robot", NULL, &viewer));
        check_ok(ridl_connect_publisher(visitor, INPUT_STREAM, "robot", NULL, &writer));
        check_ok(ridl_wait_for_peers(writer, 1, PATIENCE));
        send_number(writer, 1, 1);
        check_ok(ridl_take(viewer, PATIENCE, &(const void *){NULL}));
        ridl_node_close(visitor);
    }
}

static atomic_uint events;

static void count_event(const ridl_peer_event *event, void *unused)
{
    (void)unused;
    check(strcmp(event->node, "visitor") == 0 && event->missed == 0);
    bump(events);
}

static void observe(void)
{
    for (int turn = 0; peek(events) < 4 * VISITS; turn++) {
        void *endpoint = turn % 2 ? (void *)publisher : subscriber;
        ridl_peer_event event;
        ridl_status status = ridl_next_peer_event(endpoint, &event);
        if (status == RIDL_OK)
            count_event(&event, NULL);
        else
            check(strstr(ridl_last_error(), "no peer has come"));
        check(ridl_wait_for_peers(endpoint, VISITS + 1, RIDL_US(200)) == RIDL_TIMEOUT);
        check(strstr(ridl_last_error(), ridl_contract_of(endpoint)->id));
        check(ridl_peer_count(endpoint) <= VISITS && strlen(ridl_transport(endpoint)) < 16);
        check(strcmp(ridl_node_name(robot), "robot") == 0 && ridl_monotonic_ns() > 0);
        check(strncmp(ridl_status_name(status), "RIDL_", 5) == 0);
    }
}

void an_endpoint_is_observed_while_it_is_used(void)
{
    open_both_streams();
    run_together(visit_both_streams, use_both_streams, observe, observe);
    check(peek(events) == 4 * VISITS);
}

static void report_peers(void)
{
    while (peek(events) < 4 * VISITS) {
        check_ok(ridl_on_peer(publisher, count_event, NULL));
        check_ok(ridl_on_peer(subscriber, count_event, NULL));
        check_ok(ridl_spin_once(robot, PATIENCE));
        check_ok(ridl_on_peer(subscriber, NULL, NULL));
    }
}

void peers_are_reported_while_others_use_the_endpoints(void)
{
    open_both_streams();
    run_together(visit_both_streams, use_both_streams, report_peers);
    check(peek(events) == 4 * VISITS);
}

static void come_and_go(void)
{
    for (int visit = 0; visit < VISITS; visit++) {
        ridl_node *visitor = open_node("visitor");
        check_ok(ridl_provide_server(visitor, COMMAND, NULL, &(ridl_server *){NULL}));
        ridl_node_close(visitor);
    }
    check_ok(ridl_provide_publisher(robot, OUTPUT_STREAM, NULL, &publisher));
}

static void list_and_load(void)
{
    do {
        ridl_provider *providers;
        size_t count;
        check_ok(ridl_list_providers(robot, "trial", &providers, &count));
        check(count >= 1 && strcmp(providers[count - 1].contract, INPUT_STREAM->id) == 0);
        free(providers);
        const ridl_contract *live, *from_catalog;
        check_ok(ridl_contract_load(robot, INPUT_STREAM->id, NULL, &live));
        check_ok(ridl_contract_load(NULL, OUTPUT_STREAM->id, NULL, &from_catalog));
        check(live->kind == RIDL_INPUT_STREAM && from_catalog->kind == RIDL_OUTPUT_STREAM);
        ridl_contract_free(live);
        ridl_contract_free(from_catalog);
    } while (!is_over());
}

static void watch(void)
{
    ridl_watcher *watcher;
    ridl_provider provider;
    check_ok(ridl_watch_providers(robot, NULL, &watcher));
    do
        check_ok(ridl_next_provider(watcher, PATIENCE, &provider));
    while (provider.kind != RIDL_OUTPUT_STREAM);
    ridl_close(watcher);
}

void discovery_goes_on_while_providers_come_and_go(void)
{
    check_ok(ridl_provide_subscriber(robot, INPUT_STREAM, NULL, &subscriber));
    run_together(come_and_go, list_and_load, list_and_load, watch, watch);
}

enum {
    STOPS = 200
};

static atomic_uint spins_ended;

static void stop_robot(int signal)
{
    (void)signal;
    ridl_stop(robot); /* NOLINT(bugprone-signal-handler): it is documented as safe here */
}

static void spin_again_and_again(void)
{
    for (; peek(spins_ended) < STOPS; bump(spins_ended))
        check_ok(ridl_spin(robot));
}

static void stop_again_and_again(void)
{
    for (unsigned stop = 0; stop < STOPS; stop++) {
        if (stop % 2)
            ridl_stop(robot);
        else
            raise(SIGUSR1);
        while (peek(spins_ended) <= stop)
            usleep(stop % 50);
    }
}

void a_loop_is_stopped_by_a_thread_or_a_signal(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stop_robot}, NULL);
    run_together(spin_again_and_again, stop_again_and_again);
    check(ridl_spin_once(robot, 0) == RIDL_TIMEOUT);
}

static ridl_node *doomed;

static void spin_and_close(void)
{
    check_ok(ridl_spin(doomed));
    ridl_node_close(doomed);
}

static void stop_doomed(void)
{
    ridl_stop(doomed);
}

void a_node_is_closed_as_soon_as_its_loop_is_stopped(void)
{
    for (int round = 0; round < STOPS; round++) {
        check_ok(ridl_node_open("doomed", &(ridl_node_options){.wait = RIDL_WAIT_SPIN}, &doomed));
        run_together(spin_and_close, stop_doomed);
    }
}
