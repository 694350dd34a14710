/* Finding or starting the broker, at first and after it dies. Nothing here waits for it, except
 * where a user's thread asks to. */
#include "runtime/node/endpoint.h"
#include "transport/os/clock.h"
#include "transport/os/fd.h"
#include "transport/os/spawn.h"

#include <stdio.h>
#include <string.h>

#define FIRST_PAUSE RIDL_MS(1)
#define LONGEST_PAUSE RIDL_MS(500)
#define DIAL_PATIENCE RIDL_MS(800)
#define DIAL_REFUSAL_LIFE RIDL_MS(1000)

static bool is_connected(const ridl_node *node)
{
    return node->broker.watch.fd >= 0;
}

ridl_status session_send(ridl_node *node, struct broker_message *message,
                         const struct packet_fds *fds)
{
    return is_connected(node) ? connection_send(&node->broker, message, fds) : RIDL_OK;
}

ridl_status session_fail_silent(const ridl_node *node)
{
    if (node->refusal.status != RIDL_OK)
        return refusal_report(&node->refusal);
    return fail(RIDL_UNAVAILABLE, "the broker of %s does not answer",
                domain_describe(&node->domain));
}

static void try_again_later(ridl_node *node)
{
    connection_close(&node->broker);
    node->welcomed = false;
    control_schedule(&node->reconnect, node->reconnect_pause);
    node->reconnect_pause *= 2;
    if (node->reconnect_pause > LONGEST_PAUSE)
        node->reconnect_pause = LONGEST_PAUSE;
}

static void handle(ridl_node *node, const struct broker_message *message, struct packet_fds *fds)
{
    if (message->verb == VERB_ASK) {
        node_answer_survey(node, message);
        return;
    }
    if (message->verb == VERB_WELCOME) {
        ridl_status status = node_clock_offer(node, fds);
        node->welcomed = status == RIDL_OK;
        refusal_set(&node->refusal, status, ridl_last_error());
        node->reconnect_pause = FIRST_PAUSE;
    } else if (message->verb == VERB_REFUSED && message->endpoint == 0) {
        refusal_set(&node->refusal, message->status, message->text);
    } else if (message->verb == VERB_DIAL_FAILED) {
        refusal_set(&node->dial_refusal, RIDL_UNAVAILABLE, message->text);
        node->dial_refusal_stale = deadline_after(DIAL_REFUSAL_LIFE);
    }
    for (struct endpoint *endpoint = node->endpoints; endpoint; endpoint = endpoint->next)
        if (endpoint->id == message->endpoint)
            endpoint_hear(endpoint, message, fds);
}

static void broker_ready(struct io_watch *watch)
{
    ridl_node *node = CONTAINER_OF(watch, ridl_node, broker.watch);
    connection_flush(&node->broker);
    struct broker_message message;
    struct packet_fds fds;
    ridl_status status;
    do {
        message.verb = 0;
        status = connection_receive(&node->broker, &message, &fds);
        /* A message whose descriptors did not fit: its endpoint reports that. */
        if (status == RIDL_SYSTEM && message.verb)
            status = RIDL_OK;
        if (status == RIDL_OK)
            handle(node, &message, &fds);
        packet_fds_close(&fds);
    } while (status == RIDL_OK);

    if (status != RIDL_TIMEOUT && status != RIDL_PEER_LOST) {
        status = fail(RIDL_UNAVAILABLE, "the broker of %s may be of another release: %s",
                      domain_describe(&node->domain), ridl_last_error());
        refusal_set(&node->refusal, status, ridl_last_error());
    }
    if (status != RIDL_TIMEOUT)
        try_again_later(node);
    control_notify();
}

/* The new broker's first node is this one, so it cannot be left running with none. */
static ridl_status start_broker(const ridl_node *node, int *socket)
{
    if (!node->autostart)
        return fail(RIDL_UNAVAILABLE, "no broker serves %s, and RIDL_AUTOSTART is 0; run ridld",
                    domain_describe(&node->domain));
    char path[PATH_MAX];
    int ends[2];
    ridl_status status = spawn_find("ridld", path);
    if (status == RIDL_OK)
        status = fd_socket_pair(ends);
    if (status != RIDL_OK)
        return status;
    const char *argv[] = {path,       "--on-demand",     "--dir", node->domain.base,
                          "--domain", node->domain.name, NULL};
    status = spawn_program(argv, ends[1], NULL);
    fd_close(&ends[1]);
    if (status != RIDL_OK)
        fd_close(&ends[0]);
    *socket = ends[0];
    return status;
}

static void connect_broker(struct control_timer *timer)
{
    ridl_node *node = CONTAINER_OF(timer, ridl_node, reconnect);
    int socket;
    ridl_status status = domain_connect(&node->domain, &socket);
    if (status == RIDL_TIMEOUT)
        status = start_broker(node, &socket);
    if (status == RIDL_OK)
        status = connection_open(&node->broker, control_loop(), socket, broker_ready);
    if (status == RIDL_OK) {
        struct broker_message hello = {.verb = VERB_HELLO};
        memcpy(hello.node, node->name, sizeof hello.node);
        status = session_send(node, &hello, NULL);
    }
    for (struct endpoint *endpoint = node->endpoints; endpoint && status == RIDL_OK;
         endpoint = endpoint->next)
        status = endpoint_announce(endpoint);

    if (status != RIDL_OK && status != RIDL_FULL)
        refusal_set(&node->refusal, status, ridl_last_error());
    if (status != RIDL_OK)
        try_again_later(node);
    control_notify();
}

static ridl_status dial(struct transport_host *host, const char *program, int *socket)
{
    ridl_node *node = CONTAINER_OF(host, ridl_node, host);
    struct broker_message message = {.verb = VERB_DIAL};
    snprintf(message.text, sizeof message.text, "%s", program);
    int ends[2];
    ridl_status status = fd_socket_pair(ends);
    if (status != RIDL_OK)
        return status;

    int64_t deadline = deadline_after(DIAL_PATIENCE);
    control_lock();
    if (node->welcomed) /* the control thread may not have seen a hang-up yet */
        broker_ready(&node->broker.watch);
    while (!node->welcomed && control_wait(deadline))
        continue;
    if (!node->welcomed)
        status = session_fail_silent(node);
    else if (clock_now() < node->dial_refusal_stale)
        status = refusal_report(&node->dial_refusal);
    else
        status = session_send(node, &message, &(struct packet_fds){1, {ends[1]}});
    control_unlock();
    fd_close(&ends[1]);
    if (status != RIDL_OK)
        fd_close(&ends[0]);
    *socket = ends[0];
    return status;
}

ridl_status session_open(ridl_node *node)
{
    node->host.dial = dial;
    node->broker.watch.fd = node->clock.offered = -1;
    node->reconnect.fire = connect_broker;
    node->reconnect_pause = FIRST_PAUSE;
    int64_t deadline = deadline_after(BROKER_PATIENCE);
    connect_broker(&node->reconnect);
    while (!node->welcomed && node->refusal.status == RIDL_OK && control_wait(deadline))
        continue;
    return node->welcomed ? RIDL_OK : session_fail_silent(node);
}

void session_close(ridl_node *node)
{
    node_clock_close(&node->clock);
    control_cancel(&node->reconnect);
    connection_close(&node->broker);
}
