/* The input is what a few nodes send to the broker's real handlers: requests drawn from a small
 * vocabulary, so that they meet, and then spoilt. Whatever they send, every answer is well formed,
 * only ends that match are introduced, a bystander is still served, and nothing is left behind. */
#include "runtime/broker/broker.h"

#include "tests/fuzz/fuzz.h"
#include "transport/os/doorbell.h"

#include <stdio.h>

enum {
    NODE_COUNT = 4
};

static struct broker ridld;
static int spare; /* stands for any doorbell or description */

/* No input may start a program. */
ridl_status services_dial(struct broker *broker, const char *program, int socket)
{
    require(broker && strlen(program) < ERROR_TEXT_SIZE && socket >= 0);
    return RIDL_OK;
}

static int connect_node(const char *name)
{
    int ends[2];
    require(fd_socket_pair(ends) == RIDL_OK);
    client_add(&ridld, ends[1]);
    if (name) {
        struct broker_message hello = {.version = PROTOCOL_VERSION, .verb = VERB_HELLO};
        snprintf(hello.node, sizeof hello.node, "%s", name);
        require(packet_send(ends[0], &hello, sizeof hello, NULL) == RIDL_OK);
    }
    return ends[0];
}

static void check_introduction(const struct broker_message *message, const struct packet_fds *fds)
{
    require(fds->count == 2);
    require(check_name("node", message->node, NODE_NAME_SIZE) == RIDL_OK);
    require(check_name("contract", message->terms.contract, CONTRACT_ID_SIZE) == RIDL_OK);
}

/* Gives the verb of the last answer, or 0. Closes a socket that the broker has hung up. */
static unsigned read_answers(int *socket)
{
    struct broker_message message = {0};
    struct packet_fds fds;
    ridl_status status;
    while ((status = packet_receive(*socket, &message, sizeof message, &fds)) == RIDL_OK) {
        require(message_check(&message) == RIDL_OK && message.verb >= VERB_WELCOME);
        require(message.verb != VERB_REFUSED || (message.status != RIDL_OK && *message.text));
        if (message.verb == VERB_INTRODUCE)
            check_introduction(&message, &fds);
        packet_fds_close(&fds);
    }
    require(status == RIDL_TIMEOUT || status == RIDL_PEER_LOST);
    if (status == RIDL_PEER_LOST)
        fd_close(socket);
    return message.verb;
}

static void check_provider(const struct entry *provider)
{
    for (const struct entry *other = provider->next; other; other = other->next)
        require(strcmp(other->client->node, provider->client->node) != 0);
}

/* If it was told that it has a provider, there is one that matches. */
static void check_consumer(const struct entry *consumer)
{
    if (!consumer->verdict.given || consumer->verdict.status != RIDL_OK ||
        consumer->client->was_congested)
        return;
    const struct terms *wanted = &consumer->terms;
    size_t matches = 0;
    for (const struct entry *found = consumer->topic->providers; found; found = found->next) {
        bool is_match = found->is_open && found->id == consumer->verdict.provider &&
                        (!*consumer->wanted || !strcmp(consumer->wanted, found->client->node)) &&
                        found->terms.kind == wanted->kind &&
                        found->terms.major_version == wanted->major_version;
        for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
            is_match &= strcmp(found->terms.types[role].hash, wanted->types[role].hash) == 0;
        matches += is_match;
    }
    require(matches > 0);
}

static void run_broker(void)
{
    io_loop_wait(ridld.loop, 0);
    io_loop_dispatch(ridld.loop);
    for (const struct topic *topic = ridld.topics; topic; topic = topic->hh.next) {
        require(topic->providers || topic->consumers);
        for (const struct entry *entry = topic->providers; entry; entry = entry->next)
            check_provider(entry);
        for (const struct entry *entry = topic->consumers; entry; entry = entry->next)
            check_consumer(entry);
    }
}

static const char *const node_names[] = {"left", "right", NULL};

static void send_request(struct script *script, int socket)
{
    static const char *const contracts[] = {"a/b", "a/c", "a", ""}, *const hashes[] = {"x", "y"};
    struct broker_message message = {.version = PROTOCOL_VERSION};
    message.verb = (uint16_t)(1 + script_choose(script, VERB_WELCOME));
    message.endpoint = script_choose(script, 6);
    message.peer = script_choose(script, 6);
    message.terms.kind = script_choose(script, 2);
    message.terms.major_version = script_choose(script, 8) / 7;
    const char *node = SCRIPT_PICK(script, node_names), *contract = SCRIPT_PICK(script, contracts);
    snprintf(message.node, sizeof message.node, "%s", node ? node : "");
    snprintf(message.terms.contract, CONTRACT_ID_SIZE, "%s", contract);
    snprintf(message.text, sizeof message.text, "%s", contract);
    snprintf(message.terms.types[0].hash, TYPE_HASH_SIZE, "%s", SCRIPT_PICK(script, hashes));

    struct packet_fds fds = {message.verb == VERB_REGISTER ? 2 : 1, {spare, spare, spare, spare}};
    size_t size = sizeof message;
    if (script_spoil(script, &message, sizeof message)) {
        fds.count = (fds.count + script_choose(script, 8)) % (PACKET_MAX_FDS + 1);
        size -= script_choose(script, 8) / 7;
    }
    packet_send(socket, &message, size, &fds);
}

static void act(struct script *script, int *socket)
{
    unsigned action = script_choose(script, 16);
    if (*socket < 0)
        *socket = connect_node(SCRIPT_PICK(script, node_names));
    else if (action < 10)
        send_request(script, *socket);
    else if (action < 13)
        run_broker();
    else if (action < 15)
        read_answers(socket);
    else
        fd_close(socket);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!ridld.loop)
        require(io_loop_open_epoll(&ridld.loop) == RIDL_OK && doorbell_open(&spare) == RIDL_OK &&
                clock_page_open(&ridld) == RIDL_OK);
    size_t open_fds = count_open_fds();
    int nodes[NODE_COUNT] = {-1, -1, -1, -1}, bystander = connect_node("bystander");
    for (struct script script = {data, size}; script.left;)
        act(&script, &SCRIPT_PICK(&script, nodes));

    struct broker_message watch = {
        .version = PROTOCOL_VERSION, .verb = VERB_WATCH, .endpoint = 1, .text = "by/no/one"};
    require(packet_send(bystander, &watch, sizeof watch, NULL) == RIDL_OK);
    for (size_t turns = 0; read_answers(&bystander) < VERB_LISTED; turns++) {
        require(bystander >= 0 && turns <= size);
        run_broker();
    }

    fd_close(&bystander);
    for (size_t i = 0; i < NODE_COUNT; i++) {
        if (nodes[i] >= 0)
            read_answers(&nodes[i]);
        fd_close(&nodes[i]);
    }
    while (ridld.clients)
        run_broker();
    require(!ridld.topics && !ridld.watches && count_open_fds() == open_fds);
    return 0;
}
