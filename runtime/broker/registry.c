/* A consumer's interest stands until it withdraws. Whenever a contract's providers change, each of
 * its consumers is given a new verdict if that differs: waiting, refused, or an introduction. */
#include "runtime/broker/broker.h"

#include "transport/os/fd.h"

#include <stdio.h>
#include <utlist.h>

enum {
    MOST_CATCH_UPS = 256
}; /* talkative nodes cannot put an answer off for ever */

static struct topic *find_topic(struct broker *broker, const char *contract)
{
    struct topic *topic;
    HASH_FIND_STR(broker->topics, contract, topic);
    return topic;
}

struct broker_message entry_message(const struct entry *entry, enum verb verb, uint64_t to)
{
    struct broker_message message = {
        .verb = (uint16_t)verb, .endpoint = to, .peer = entry->id, .terms = entry->terms};
    memcpy(message.node, entry->client->node, sizeof message.node);
    memcpy(message.channel, entry->channel, sizeof message.channel);
    return message;
}

static ridl_status tell_of(struct entry *to, const struct entry *peer, int link)
{
    struct broker_message message = entry_message(peer, VERB_INTRODUCE, to->id);
    struct packet_fds fds = {2, {link, peer->doorbell}};
    return connection_send(&to->client->connection, &message, &fds);
}

static ridl_status introduce(struct entry *provider, struct entry *consumer)
{
    int ends[2];
    ridl_status status = fd_socket_pair(ends);
    if (status == RIDL_OK)
        status = tell_of(consumer, provider, ends[0]);
    if (status == RIDL_OK) {
        /* If this one fails, the consumer sees a hang-up and asks again. */
        tell_of(provider, consumer, ends[1]);
        consumer->linked = provider->id;
    } else {
        fail(status, "the broker %s", ridl_last_error());
    }
    fd_close(&ends[0]);
    fd_close(&ends[1]);
    return status;
}

/* "" means any node. */
static bool is_of_node(const struct entry *provider, const char *node)
{
    return !*node || strcmp(node, provider->client->node) == 0;
}

/* RIDL_TIMEOUT: there is none. */
static ridl_status choose_provider(const struct entry *consumer, struct entry **chosen)
{
    *chosen = NULL;
    for (struct entry *provider = consumer->topic->providers; provider; provider = provider->next) {
        if (!provider->is_open || !is_of_node(provider, consumer->wanted))
            continue;
        if (*chosen)
            return fail(RIDL_AMBIGUOUS, "both '%s' and '%s' provide %s; name one when connecting",
                        (*chosen)->client->node, provider->client->node, provider->terms.contract);
        *chosen = provider;
    }
    return *chosen ? matching_check(*chosen, consumer) : RIDL_TIMEOUT;
}

ridl_status registry_explain(const struct entry *consumer)
{
    struct entry *provider;
    ridl_status status = choose_provider(consumer, &provider);
    if (status != RIDL_TIMEOUT)
        return status;
    const struct entry *other = consumer->topic->providers;
    if (other && *consumer->wanted && !is_of_node(other, consumer->wanted))
        return fail(RIDL_NO_PROVIDER, "no node '%s' provides %s, but '%s' does", consumer->wanted,
                    consumer->terms.contract, other->client->node);
    return fail(RIDL_NO_PROVIDER, "no node provides %s", consumer->terms.contract);
}

static void settle_consumer(struct entry *consumer)
{
    if (client_is_congested(consumer->client))
        return;
    struct entry *provider;
    ridl_status status = choose_provider(consumer, &provider);
    if (status == RIDL_OK && consumer->linked != provider->id)
        status =
            client_is_congested(provider->client) ? RIDL_TIMEOUT : introduce(provider, consumer);
    if (status == RIDL_AMBIGUOUS)
        consumer->linked = 0; /* it gives up its link */

    struct verdict old = consumer->verdict;
    consumer->verdict = (struct verdict){true, status, provider ? provider->id : 0};
    if (status == RIDL_OK ||
        (old.given && old.status == status && old.provider == consumer->verdict.provider))
        return;
    if (status == RIDL_TIMEOUT)
        client_tell(consumer->client, VERB_WAITING, consumer->id);
    else
        client_refuse(consumer->client, consumer->id, status);
}

void registry_settle(struct topic *topic)
{
    for (struct entry *consumer = topic->consumers; consumer; consumer = consumer->next)
        settle_consumer(consumer);
}

/* One provider's coming or going changes nothing for those who named another. */
static void settle_consumers_of(const struct entry *provider)
{
    for (struct entry *consumer = provider->topic->consumers; consumer; consumer = consumer->next)
        if (is_of_node(provider, consumer->wanted))
            settle_consumer(consumer);
}

/* Each look is a system call. */
static struct client *owner_with_news(struct topic *topic, const char *node)
{
    for (struct entry *provider = topic->providers; provider; provider = provider->next)
        if (!provider->client->is_reading && is_of_node(provider, node) &&
            fd_wait(provider->client->connection.watch.fd, 0))
            return provider->client;
    return NULL;
}

static struct client *provider_with_news(struct broker *broker, const char *contract,
                                         const char *node)
{
    struct topic *topic = *contract ? find_topic(broker, contract) : broker->topics;
    struct client *owner = NULL;
    for (; topic && !owner; topic = *contract ? NULL : topic->hh.next)
        owner = owner_with_news(topic, node);
    return owner;
}

/* Reading one may remove any other, so each reading starts the search again. */
void registry_catch_up(struct broker *broker, const char *contract, const char *node)
{
    struct client *owner;
    for (int i = 0; i < MOST_CATCH_UPS && (owner = provider_with_news(broker, contract, node)); i++)
        client_read(owner);
}

static ridl_status check_request(struct client *client, const struct broker_message *message,
                                 const struct packet_fds *fds)
{
    bool provides = message->verb == VERB_REGISTER;
    const char *contract = message->terms.contract;
    ridl_status status = check_name("contract id", contract, CONTRACT_ID_SIZE);
    if (status != RIDL_OK)
        return status;
    if (fds->count != (provides ? 2 : 1))
        return fail(RIDL_INVALID, "the request for %s lacks its descriptors", contract);
    if (!provides && !*message->node && message->terms.kind != RIDL_OUTPUT_STREAM)
        return fail(RIDL_INVALID, "%s is no output stream, so its provider must be named",
                    contract);

    registry_catch_up(client->broker, contract, provides ? client->node : message->node);
    struct topic *topic = provides ? find_topic(client->broker, contract) : NULL;
    for (struct entry *owner = topic ? topic->providers : NULL; owner; owner = owner->next)
        if (strcmp(owner->client->node, client->node) == 0)
            return fail(RIDL_EXISTS,
                        "a living node '%s' already provides %s; to run a second, "
                        "rename it with RIDL_REMAP",
                        client->node, contract);
    return RIDL_OK;
}

static struct topic *join_topic(struct broker *broker, const char *contract)
{
    struct topic *topic = find_topic(broker, contract);
    if (!topic && (topic = calloc(1, sizeof *topic))) {
        snprintf(topic->contract, sizeof topic->contract, "%s", contract);
        HASH_ADD_STR(broker->topics, contract, topic);
    }
    return topic;
}

ridl_status registry_add(struct client *client, const struct broker_message *message,
                         struct packet_fds *fds)
{
    ridl_status status = check_request(client, message, fds);
    if (status != RIDL_OK)
        return status;
    struct entry *entry = malloc(sizeof *entry);
    struct topic *topic = entry ? join_topic(client->broker, message->terms.contract) : NULL;
    if (!topic) {
        free(entry);
        return fail(RIDL_SYSTEM, "the broker is out of memory");
    }
    *entry = (struct entry){.id = message->endpoint,
                            .client = client,
                            .topic = topic,
                            .terms = message->terms,
                            .doorbell = packet_fds_take(fds, 0),
                            .provides = message->verb == VERB_REGISTER,
                            .description = packet_fds_take(fds, 1),
                            .linked = message->peer};
    HASH_ADD(hh, client->entries, id, sizeof entry->id, entry);

    if (entry->provides) {
        DL_APPEND(topic->providers, entry);
        channel_name(client->node, topic->contract, entry->channel);
        struct broker_message answer = entry_message(entry, VERB_REGISTERED, entry->id);
        connection_send(&client->connection, &answer, NULL);
    } else {
        DL_APPEND(topic->consumers, entry);
        memcpy(entry->wanted, message->node, sizeof entry->wanted);
        settle_consumer(entry);
    }
    return RIDL_OK;
}

void registry_open(struct entry *provider)
{
    const struct entry *unnamed = provider->topic->consumers;
    while (unnamed && *unnamed->wanted)
        unnamed = unnamed->next;
    if (unnamed)
        registry_catch_up(provider->client->broker, provider->terms.contract, "");
    provider->is_open = true;
    struct broker_message opened = {.verb = VERB_OPENED,
                                    .endpoint = provider->id,
                                    .peer = watches_tell(provider, VERB_PRESENT)};
    settle_consumers_of(provider);
    connection_send(&provider->client->connection, &opened, NULL);
}

/* The first that the message's contract and node name, or NULL. */
static const struct entry *find_provider(struct broker *broker,
                                         const struct broker_message *message)
{
    const struct topic *topic = find_topic(broker, message->terms.contract);
    const struct entry *provider = topic ? topic->providers : NULL;
    while (provider && !is_of_node(provider, message->node))
        provider = provider->next;
    return provider;
}

void registry_greet(struct broker *broker, const struct broker_message *greeting)
{
    const struct entry *provider = find_provider(broker, greeting);
    if (provider && !client_is_congested(provider->client))
        client_tell(provider->client, VERB_GREETED, provider->id);
}

void registry_retry(struct entry *consumer, uint64_t provider)
{
    registry_catch_up(consumer->client->broker, consumer->terms.contract, consumer->wanted);
    if (consumer->linked && consumer->linked != provider)
        return;
    consumer->linked = 0;
    settle_consumer(consumer);
}

void registry_decline(const struct entry *provider, const struct broker_message *message)
{
    struct entry *consumer;
    LL_SEARCH_SCALAR(provider->topic->consumers, consumer, id, message->peer);
    if (consumer && consumer->linked == provider->id)
        client_refuse(consumer->client, consumer->id,
                      fail(RIDL_SYSTEM, "cannot link to %s of '%s': %s", provider->terms.contract,
                           provider->client->node, message->text));
}

void registry_describe(struct client *client, const struct broker_message *question)
{
    registry_catch_up(client->broker, question->terms.contract, question->node);
    const struct entry *provider = find_provider(client->broker, question);
    if (!provider) {
        client_tell(client, VERB_DESCRIPTION, question->endpoint);
        return;
    }
    struct broker_message answer = entry_message(provider, VERB_DESCRIPTION, question->endpoint);
    const struct packet_fds fds = {1, {provider->description}};
    if (connection_send(&client->connection, &answer, &fds) != RIDL_OK)
        client_refuse(client, question->endpoint,
                      fail(RIDL_SYSTEM, "the broker %s", ridl_last_error()));
}

void registry_remove(struct entry *entry)
{
    struct topic *topic = entry->topic;
    HASH_DEL(entry->client->entries, entry);
    if (entry->provides) {
        DL_DELETE(topic->providers, entry);
        watches_tell(entry, VERB_ABSENT);
        settle_consumers_of(entry);
    } else {
        DL_DELETE(topic->consumers, entry);
    }
    if (!topic->providers && !topic->consumers) {
        HASH_DEL(entry->client->broker->topics, topic);
        free(topic);
    }
    fd_close(&entry->doorbell);
    fd_close(&entry->description);
    free(entry);
}
