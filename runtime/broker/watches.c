/* A watch is told of every provider under its prefix, and then of each that comes or goes. One
 * whose node has fallen behind is told nothing, and gets a fresh listing when it catches up. */
#include "runtime/broker/broker.h"

#include "transport/os/clock.h"
#include "transport/os/fd.h"

#include <utlist.h>

static bool covers(const struct watch *watch, const char *contract)
{
    size_t length = strlen(watch->prefix);
    return strncmp(contract, watch->prefix, length) == 0 &&
           (length == 0 || contract[length] == '/' || contract[length] == 0);
}

static void tell(const struct watch *watch, const struct entry *provider, enum verb verb)
{
    if (!provider->is_open || !covers(watch, provider->terms.contract))
        return;
    struct broker_message message = entry_message(provider, verb, watch->id);
    connection_send(&watch->client->connection, &message, NULL);
}

static void list(struct watch *watch)
{
    client_tell(watch->client, VERB_LISTING, watch->id);
    for (const struct topic *topic = watch->client->broker->topics; topic; topic = topic->hh.next)
        for (const struct entry *provider = topic->providers; provider; provider = provider->next)
            tell(watch, provider, VERB_PRESENT);
    client_tell(watch->client, VERB_LISTED, watch->id);
    watch->is_behind = false;
}

ridl_status watches_add(struct client *client, const struct broker_message *message)
{
    if (strlen(message->text) >= CONTRACT_ID_SIZE)
        return fail(RIDL_INVALID, "the prefix is longer than any contract's id");
    struct watch *watch = calloc(1, sizeof *watch);
    if (!watch)
        return fail(RIDL_SYSTEM, "the broker is out of memory");
    watch->id = message->endpoint;
    watch->client = client;
    watch->greets = message->peer != 0;
    memcpy(watch->prefix, message->text, strlen(message->text));
    registry_catch_up(client->broker, "", "");
    list(watch);
    DL_APPEND(client->broker->watches, watch);
    return RIDL_OK;
}

void watches_remove(struct client *client, uint64_t id)
{
    struct watch *watch, *next;
    DL_FOREACH_SAFE (client->broker->watches, watch, next) {
        if (watch->client == client && (id == 0 || watch->id == id)) {
            DL_DELETE(client->broker->watches, watch);
            free(watch);
        }
    }
}

/* One that is frozen delays the providers of one second, and not each that follows. */
static bool will_greet(struct watch *watch)
{
    if (!watch->greeting_deadline)
        watch->greeting_deadline = deadline_after(GREETING_PATIENCE);
    return clock_now() < watch->greeting_deadline;
}

void watches_note_greeting(struct client *client)
{
    for (struct watch *watch = client->broker->watches; watch; watch = watch->next)
        if (watch->client == client)
            watch->greeting_deadline = 0;
}

unsigned watches_tell(const struct entry *provider, enum verb verb)
{
    unsigned greeters = 0;
    for (struct watch *watch = provider->client->broker->watches; watch; watch = watch->next) {
        watch->is_behind |= client_is_congested(watch->client);
        if (watch->is_behind)
            continue;
        tell(watch, provider, verb);
        greeters += verb == VERB_PRESENT && watch->greets &&
                    covers(watch, provider->terms.contract) && will_greet(watch);
    }
    return greeters;
}

void watches_catch_up(struct client *client)
{
    for (struct watch *watch = client->broker->watches; watch; watch = watch->next)
        if (watch->client == client && watch->is_behind)
            list(watch);
}
