#include "runtime/broker/broker.h"

#include "transport/os/fd.h"

#include <stdio.h>
#include <utlist.h>

enum {
    /* A node this far behind is paused. Introductions wait, since each holds descriptors. */
    CONGESTED_QUEUE = 256,
    /* One node cannot keep the loop to itself. */
    MESSAGES_PER_TURN = 256,
};

static struct broker_message refusal(uint64_t endpoint, ridl_status status)
{
    struct broker_message message = {.version = PROTOCOL_VERSION,
                                     .verb = VERB_REFUSED,
                                     .status = (uint16_t)status,
                                     .endpoint = endpoint};
    snprintf(message.text, sizeof message.text, "%s", ridl_last_error());
    return message;
}

void socket_refuse(int socket, ridl_status status)
{
    struct broker_message message = refusal(0, status);
    packet_send(socket, &message, sizeof message, NULL);
}

void client_refuse(struct client *client, uint64_t endpoint, ridl_status status)
{
    struct broker_message message = refusal(endpoint, status);
    connection_send(&client->connection, &message, NULL);
}

static void refuse_dial(struct client *client)
{
    struct broker_message message = refusal(0, RIDL_SYSTEM);
    message.verb = VERB_DIAL_FAILED;
    connection_send(&client->connection, &message, NULL);
}

void client_tell(struct client *client, enum verb verb, uint64_t endpoint)
{
    struct broker_message message = {.verb = (uint16_t)verb, .endpoint = endpoint};
    connection_send(&client->connection, &message, NULL);
}

bool client_is_congested(struct client *client)
{
    client->was_congested |= client->connection.queue_length >= CONGESTED_QUEUE;
    return client->was_congested;
}

static ridl_status greet(struct client *client, const struct broker_message *message)
{
    ridl_status status = message->verb == VERB_HELLO
                             ? check_name("node name", message->node, NODE_NAME_SIZE)
                             : fail(RIDL_INVALID, "a node must first say hello");
    if (status != RIDL_OK)
        return status;
    memcpy(client->node, message->node, sizeof client->node);
    status = connection_send(&client->connection, &(struct broker_message){.verb = VERB_WELCOME},
                             &(struct packet_fds){1, {client->broker->clock_file}});
    return status == RIDL_OK ? RIDL_OK : fail(status, "the broker %s", ridl_last_error());
}

/* Endpoints that have no contract. With `id` 0, all of the client's. */
static void forget_askers(struct client *client, uint64_t id)
{
    watches_remove(client, id);
    clock_give_up(client, id);
}

/* A failure ends the connection. */
static ridl_status handle(struct client *client, const struct broker_message *message,
                          struct packet_fds *fds)
{
    if (!*client->node)
        return greet(client, message);

    struct entry *entry;
    HASH_FIND(hh, client->entries, &message->endpoint, sizeof message->endpoint, entry);
    ridl_status status;
    switch (message->verb) {
    case VERB_REGISTER:
    case VERB_RESOLVE:
        if (entry || message->endpoint == 0)
            return fail(RIDL_INVALID, "an endpoint was announced twice, or without an id");
        if ((status = registry_add(client, message, fds)) != RIDL_OK)
            client_refuse(client, message->endpoint, status);
        return RIDL_OK;
    /* These four may follow a refusal that the node has yet to read. */
    case VERB_OPEN:
        if (entry && entry->provides)
            registry_open(entry);
        return RIDL_OK;
    case VERB_RETRY:
        if (entry && !entry->provides)
            registry_retry(entry, message->peer);
        return RIDL_OK;
    case VERB_DECLINE:
        if (entry && entry->provides)
            registry_decline(entry, message);
        return RIDL_OK;
    case VERB_WITHDRAW:
        if (entry)
            registry_remove(entry);
        else if (message->endpoint)
            forget_askers(client, message->endpoint);
        return RIDL_OK;
    case VERB_SURVEY:
        surveys_begin(client, message->endpoint);
        return RIDL_OK;
    case VERB_ANSWER:
        surveys_pass_on(client, message, fds);
        return RIDL_OK;
    case VERB_DRIVE_CLOCK:
        clock_claim(client, message->endpoint);
        return RIDL_OK;
    case VERB_WATCH:
        if ((status = watches_add(client, message)) != RIDL_OK)
            client_refuse(client, message->endpoint, status);
        return RIDL_OK;
    case VERB_GREET:
        watches_note_greeting(client);
        registry_greet(client->broker, message);
        return RIDL_OK;
    case VERB_DESCRIBE:
        registry_describe(client, message);
        return RIDL_OK;
    case VERB_DIAL:
        if (fds->count == 1 &&
            services_dial(client->broker, message->text, fds->fd[0]) == RIDL_SYSTEM)
            refuse_dial(client);
        return RIDL_OK;
    default:
        return fail(RIDL_INVALID, "the broker knows no request %u", message->verb);
    }
}

bool client_read(struct client *client)
{
    client->is_reading = true;
    ridl_status status = RIDL_OK;
    for (int i = 0; i < MESSAGES_PER_TURN && status == RIDL_OK; i++) {
        struct broker_message message = {0};
        struct packet_fds fds;
        status = connection_receive(&client->connection, &message, &fds);
        if (status == RIDL_OK) {
            status = handle(client, &message, &fds);
        } else if (status == RIDL_SYSTEM && *client->node) {
            /* Only its descriptors were lost, and the node's other endpoints stand. */
            fail(status, "the broker %s", ridl_last_error());
            if (message.verb == VERB_DIAL)
                refuse_dial(client);
            else if (message.verb == VERB_ANSWER)
                surveys_pass_on(client, &message, &fds);
            else if (message.endpoint)
                client_refuse(client, message.endpoint, status);
            status = RIDL_OK;
        }
        packet_fds_close(&fds);
    }
    client->is_reading = false;
    if (status == RIDL_OK || status == RIDL_TIMEOUT)
        return true;
    if (status != RIDL_PEER_LOST)
        client_refuse(client, 0, status);
    client_remove(client);
    return false;
}

static void client_ready(struct io_watch *watch)
{
    struct client *client = CONTAINER_OF(watch, struct client, connection.watch);
    connection_flush(&client->connection);
    if (!client_read(client) || !client->was_congested || client->connection.queue)
        return;
    client->was_congested = false;
    for (struct entry *entry = client->entries; entry; entry = entry->hh.next)
        registry_settle(entry->topic);
    watches_catch_up(client);
}

void client_add(struct broker *broker, int socket)
{
    struct client *client = calloc(1, sizeof *client);
    if (!client) {
        fd_close(&socket);
    } else if (connection_open(&client->connection, broker->loop, socket, client_ready) !=
               RIDL_OK) {
        free(client);
    } else {
        client->broker = broker;
        client->number = ++broker->last_number;
        DL_APPEND(broker->clients, client);
    }
}

void client_remove(struct client *client)
{
    connection_close(&client->connection);
    client->was_congested = true; /* so that none of its endpoints is introduced meanwhile */
    forget_askers(client, 0);
    struct entry *entry, *next;
    HASH_ITER (hh, client->entries, entry, next)
        registry_remove(entry);
    DL_DELETE(client->broker->clients, client);
    free(client);
}
