/* Contracts loaded at run time, by the front end that ridlc uses. */
#include "ridlc/schema/schema.h"
#include "runtime/node/endpoint.h"
#include "transport/os/spawn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct loaded {
    ridl_contract contract;
    schema_store *store;
};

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

static void add_files(schema_store *store)
{
    schema_add_path_list(store, setting("RIDL_PATH"));
    char program[PATH_MAX];
    if (spawn_find("ridld", program) == RIDL_OK)
        schema_add_catalog_beside(store, program);
}

static ridl_status fail_with_diagnostic(const schema_store *store, const char *id)
{
    const schema_diagnostic *fault = schema_diagnostics(store);
    while (fault && fault->severity != SCHEMA_ERROR)
        fault = fault->next;
    if (!fault)
        return fail(RIDL_SYSTEM, "there is no memory to load %s", id);
    char place[ERROR_TEXT_SIZE] = "";
    if (fault->file && fault->line)
        snprintf(place, sizeof place, "%s:%u:%u: ", fault->file, fault->line, fault->column);
    else if (fault->file)
        snprintf(place, sizeof place, "%s: ", fault->file);
    return fail(RIDL_INVALID, "cannot load %s: %s%s%s%s", id, place, fault->message,
                fault->suggestion ? "; " : "", fault->suggestion ? fault->suggestion : "");
}

ridl_status ridl_contract_load(ridl_node *node, const char *id, const char *provider,
                               const ridl_contract **contract)
{
    if (!contract)
        return fail_no_place("contract");
    *contract = NULL;
    ridl_status status = check_name("contract id", id, CONTRACT_ID_SIZE);
    if (status != RIDL_OK)
        return status;
    struct loaded *loaded = malloc(sizeof *loaded);
    schema_store *store = loaded ? schema_create(true) : NULL;
    if (!store) {
        free(loaded);
        return fail(RIDL_SYSTEM, "there is no memory to load %s", id);
    }

    status = node ? add_live_provider(store, node, id, provider) : RIDL_NO_PROVIDER;
    if (status == RIDL_NO_PROVIDER)
        add_files(store);
    const ridl_contract *found = NULL;
    if ((status == RIDL_OK || status == RIDL_NO_PROVIDER) &&
        !(found = schema_find_contract(store, id)))
        status = fail_with_diagnostic(store, id);
    if (!found) {
        schema_destroy(store);
        free(loaded);
        return status;
    }
    *loaded = (struct loaded){*found, store};
    *contract = &loaded->contract;
    return RIDL_OK;
}

char *ridl_list_contracts(void)
{
    schema_store *store = schema_create(true);
    if (store)
        add_files(store);
    const char *lines = store ? schema_list_contracts(store) : NULL;
    char *copy = lines ? strdup(lines) : NULL;
    schema_destroy(store);
    if (!copy)
        fail(RIDL_SYSTEM, "there is no memory to list the contracts");
    return copy;
}

void ridl_contract_free(const ridl_contract *contract)
{
    union {
        const ridl_contract *given;
        struct loaded *loaded;
    } pointer = {contract};
    if (!contract)
        return;
    schema_destroy(pointer.loaded->store);
    free(pointer.loaded);
}
