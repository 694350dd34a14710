/* Contracts loaded at run time, by the front end that ridlc uses. */
#include "runtime/discovery/loaded.h"
#include "runtime/node/endpoint.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* One question to the broker. */
struct inquiry {
    struct endpoint endpoint;
    char id[CONTRACT_ID_SIZE];
    int description; /* -1: there is no such provider */
};

static ridl_status configure(struct endpoint *endpoint, const void *id)
{
    struct inquiry *inquiry = (struct inquiry *)endpoint;
    snprintf(inquiry->id, sizeof inquiry->id, "%s", (const char *)id);
    inquiry->description = -1;
    return RIDL_OK;
}

static ridl_status announce(struct endpoint *endpoint)
{
    struct broker_message message = {.verb = VERB_DESCRIBE, .endpoint = endpoint->id};
    memcpy(message.terms.contract, ((struct inquiry *)endpoint)->id, CONTRACT_ID_SIZE);
    memcpy(message.node, endpoint->wanted, sizeof message.node);
    return session_send(endpoint->node, &message, NULL);
}

static void hear(struct endpoint *endpoint, const struct broker_message *message,
                 struct packet_fds *fds)
{
    if (endpoint->stage == STAGE_OPEN || message->verb != VERB_DESCRIPTION)
        return;
    ((struct inquiry *)endpoint)->description = packet_fds_take(fds, 0);
    endpoint->stage = STAGE_OPEN;
    if (message->peer && fds->count == 0)
        refusal_set(&endpoint->refusal, RIDL_SYSTEM, ridl_last_error());
}

static void close_inquiry(struct endpoint *endpoint)
{
    fd_close(&((struct inquiry *)endpoint)->description);
}

static const struct endpoint_ops ops = {.name = "inquiry",
                                        .size = sizeof(struct inquiry),
                                        .configure = configure,
                                        .close = close_inquiry,
                                        .announce = announce,
                                        .hear = hear};

/* The texts that description_write wrote. A fault in one is left in the store. */
static ridl_status add_description(schema_store *store, const char *id, int file)
{
    struct stat status;
    char *start = fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED)
        return fail_errno("cannot read the provider's description of %s", id);
    const char *texts[1 + 2 * RIDL_ROLE_COUNT], *end = start + status.st_size;
    size_t count = 0;
    for (const char *text = start, *zero;
         count < sizeof texts / sizeof *texts && (zero = memchr(text, 0, (size_t)(end - text)));
         text = zero + 1)
        texts[count++] = text;
    if (count > 0)
        schema_add_contract(store, id, texts[0], strlen(texts[0]));
    for (size_t i = 1; i + 1 < count; i += 2)
        if (*texts[i])
            schema_add_definition(store, texts[i], texts[i + 1], strlen(texts[i + 1]));
    munmap(start, (size_t)status.st_size);
    return RIDL_OK;
}

/* RIDL_NO_PROVIDER, with no sentence, if there is none. */
static ridl_status add_live_provider(schema_store *store, ridl_node *node, const char *id,
                                     const char *provider)
{
    struct endpoint_request request = {node, .provider = provider, .wait = RIDL_WAIT_SLEEP,
                                       .options = id};
    struct inquiry *inquiry;
    ridl_status status = endpoint_make(&ops, &request, &inquiry);
    if (status != RIDL_OK)
        return status;
    status = inquiry->description < 0 ? RIDL_NO_PROVIDER
                                      : add_description(store, id, inquiry->description);
    ridl_close(inquiry);
    return status;
}

ridl_status ridl_contract_load(ridl_node *node, const char *id, const char *provider,
                               const ridl_contract **contract)
{
    schema_store *store;
    ridl_status status = loaded_begin_contract(id, contract, &store);
    if (status != RIDL_OK)
        return status;
    status = node ? add_live_provider(store, node, id, provider) : RIDL_NO_PROVIDER;
    if (status == RIDL_NO_PROVIDER) {
        loaded_add_files(store);
    } else if (status != RIDL_OK) {
        schema_destroy(store);
        return status;
    }
    return loaded_contract(store, id, contract);
}

char *ridl_list_contracts(void)
{
    schema_store *store = schema_create(true);
    if (store)
        loaded_add_files(store);
    const char *lines = store ? schema_list_contracts(store) : NULL;
    char *copy = lines ? strdup(lines) : NULL;
    schema_destroy(store);
    if (!copy)
        fail(RIDL_SYSTEM, "there is no memory to list the contracts");
    return copy;
}
