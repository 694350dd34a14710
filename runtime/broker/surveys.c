/* The broker answers a survey with what it knows, asks each node for the rest, and passes their
 * answers on. It keeps nothing meanwhile: the asker does the waiting. */
#include "runtime/broker/broker.h"

#include "runtime/protocol/facts.h"
#include "transport/os/clock.h"
#include "transport/os/fd.h"

#include <stdio.h>
#include <sys/socket.h>
#include <utlist.h>

/* One that has owed an answer for this long is not asked again, lest questions pile up. */
#define LONGEST_SILENCE RIDL_MS(2000)

static pid_t pid_of(const struct client *client)
{
    struct ucred peer = {0};
    getsockopt(client->connection.watch.fd, SOL_SOCKET, SO_PEERCRED, &peer,
               &(socklen_t){sizeof peer});
    return peer.pid;
}

static bool is_paused(pid_t pid)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    const char *name_end = strrchr(text, ')');
    return name_end && (strncmp(name_end, ") T", 3) == 0 || strncmp(name_end, ") t", 3) == 0);
}

static void add_entry(int *file, const struct entry *entry)
{
    const struct terms *terms = &entry->terms;
    struct fact fact = {.kind = FACT_ENTRY,
                        .node = entry->client->number,
                        .id = entry->id,
                        .peer = entry->linked,
                        .contract_kind = terms->kind,
                        .major_version = terms->major_version,
                        .minor_version = terms->minor_version,
                        .provides = entry->provides,
                        .observes = terms->demands[RIDL_ROLE_OUTPUT].observes != 0};
    memcpy(fact.name, entry->wanted, sizeof fact.name);
    memcpy(fact.contract, terms->contract, sizeof fact.contract);
    memcpy(fact.channel, entry->channel, sizeof fact.channel);
    memcpy(fact.transport, terms->transport, sizeof fact.transport);
    fact.status = entry->provides ? RIDL_OK : registry_explain(entry);
    if (fact.status != RIDL_OK)
        snprintf(fact.reason, sizeof fact.reason, "%s", ridl_last_error());
    facts_add(file, &fact);
}

static ridl_presence ask(struct client *client, pid_t pid, struct broker_message question)
{
    if (is_paused(pid))
        return RIDL_PAUSED;
    if (!client->owes_since)
        client->owes_since = clock_now();
    if (clock_now() - client->owes_since > LONGEST_SILENCE || client_is_congested(client) ||
        connection_send(&client->connection, &question, NULL) != RIDL_OK)
        return RIDL_SILENT;
    return RIDL_ANSWERED;
}

void surveys_begin(struct client *asker, uint64_t id)
{
    struct broker *broker = asker->broker;
    registry_catch_up(broker, "", "");
    struct broker_message question = {.verb = VERB_ASK, .endpoint = id, .peer = asker->number};
    int file = facts_open();
    for (struct client *client = broker->clients; client && file >= 0; client = client->next) {
        if (!*client->node)
            continue;
        struct fact fact = {.kind = FACT_NODE, .node = client->number, .pid = pid_of(client)};
        fact.presence = ask(client, fact.pid, question);
        memcpy(fact.name, client->node, sizeof fact.name);
        facts_add(&file, &fact);
        for (const struct entry *entry = client->entries; entry; entry = entry->hh.next)
            if (!entry->provides || entry->is_open)
                add_entry(&file, entry);
    }
    struct broker_message answer = {.verb = VERB_SURVEYED, .endpoint = id};
    snprintf(answer.text, sizeof answer.text, "%s", io_loop_backend(broker->loop));
    if (file < 0 ||
        connection_send(&asker->connection, &answer, &(struct packet_fds){1, {file}}) != RIDL_OK)
        client_refuse(asker, id, fail(RIDL_SYSTEM, "the broker %s", ridl_last_error()));
    fd_close(&file);
}

void surveys_pass_on(struct client *client, const struct broker_message *answer,
                     const struct packet_fds *fds)
{
    client->owes_since = 0;
    struct client *asker;
    LL_SEARCH_SCALAR(client->broker->clients, asker, number, answer->peer);
    struct broker_message message = {
        .verb = VERB_ANSWERED, .endpoint = answer->endpoint, .peer = client->number};
    if (asker)
        connection_send(&asker->connection, &message, fds);
}
