#include "runtime/node/endpoint.h"

#include "runtime/node/link.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

ridl_status fail_no_place(const char *what)
{
    return fail(RIDL_INVALID, "the place for the %s is NULL", what);
}

ridl_status option_check(const char *name, uint64_t value, uint64_t limit)
{
    if (value <= limit)
        return RIDL_OK;
    return fail(RIDL_LIMIT, "the option %s is %" PRIu64 ", and its limit is %" PRIu64, name, value,
                limit);
}

static ridl_status check_contract(const struct endpoint_ops *ops,
                                  const struct endpoint_request *request)
{
    const ridl_contract *contract = request->contract;
    if (!contract)
        return fail(RIDL_INVALID, "the contract is NULL");
    if (!(request->kinds & 1U << contract->kind))
        return fail(RIDL_INVALID, "%s is %s, whose %s is no %s", contract->id,
                    kind_name(contract->kind), request->provides ? "provider" : "consumer",
                    ops->name);
    if (!request->provides && !request->provider && contract->kind != RIDL_OUTPUT_STREAM)
        return fail(RIDL_INVALID, "%s is %s, so its provider must be named", contract->id,
                    kind_name(contract->kind));
    return check_name("contract id", contract->id, CONTRACT_ID_SIZE);
}

static ridl_status choose_transport(const char *asked, const struct transport **transport)
{
    if (asked && *asked)
        return transport_find(asked, transport);
    const char *name = setting("RIDL_TRANSPORT");
    ridl_status status = transport_find(name ? name : TRANSPORT_DEFAULT, transport);
    return status == RIDL_OK ? RIDL_OK : fail(status, "RIDL_TRANSPORT: %s", ridl_last_error());
}

static ridl_status create(const struct endpoint_ops *ops, const struct endpoint_request *request,
                          struct endpoint **result)
{
    struct endpoint made = {.ops = ops,
                            .magic = ENDPOINT_MAGIC,
                            .generation = fork_generation,
                            .node = request->node,
                            .contract = request->contract,
                            .provides = request->provides,
                            .last_source = ""};
    ridl_status status = node_check(request->node);
    if (status == RIDL_OK && request->kinds)
        status = check_contract(ops, request);
    if (status == RIDL_OK && request->provider)
        status = node_rename(request->node->remap, request->provider, made.wanted);
    if (status == RIDL_OK)
        status = choose_transport(request->transport, &made.transport);
    if (status == RIDL_OK && getrandom(&made.id, sizeof made.id, 0) < 0)
        status = fail_errno("cannot choose an endpoint's id");
    if (status == RIDL_OK)
        status = waiter_open(&made.waiter, request->wait);
    if (status != RIDL_OK)
        return status;

    made.id |= 1; /* 0 means none */
    *result = calloc(1, ops->size);
    if (!*result) {
        waiter_close(&made.waiter);
        return fail_errno("cannot open a %s", ops->name);
    }
    memcpy(*result, &made, sizeof made);
    mutex_init(&(*result)->mirror.lock);
    return RIDL_OK;
}

ridl_status endpoint_make(const struct endpoint_ops *ops, const struct endpoint_request *request,
                          void *result)
{
    if (!result)
        return fail_no_place(ops->name);
    struct endpoint *endpoint = NULL;
    ridl_status status = create(ops, request, &endpoint);
    if (status == RIDL_OK)
        status = ops->configure(endpoint, request->options);
    if (status == RIDL_OK && endpoint->contract && endpoint->transport->prepare)
        status = endpoint->transport->prepare();
    if (status == RIDL_OK)
        status = endpoint_open(endpoint);
    if (status == RIDL_OK && endpoint->writer && endpoint->writer->ops->await_readers)
        endpoint->writer->ops->await_readers(endpoint->writer);
    if (status != RIDL_OK) {
        ridl_close(endpoint);
        endpoint = NULL;
    }
    memcpy(result, &endpoint, sizeof(void *));
    return status;
}

ridl_status endpoint_fail_unusable(const struct endpoint *endpoint, const struct endpoint_ops *ops)
{
    if (endpoint && endpoint->magic != ENDPOINT_MAGIC)
        return fail(RIDL_INVALID, "what was given as an endpoint is none");
    if (endpoint && endpoint->generation != fork_generation)
        return fail_inherited();
    return fail(RIDL_INVALID, "the %s is %s", ops ? ops->name : "endpoint",
                endpoint ? "another kind of endpoint" : "NULL");
}

ridl_status endpoint_fail_unlinked(const struct endpoint *endpoint, ridl_status status)
{
    const char *domain = domain_describe(&endpoint->node->domain), *id = endpoint->contract->id;
    const char *what = status == RIDL_TIMEOUT ? "timed out" : "nothing was sent";
    if (endpoint->provides)
        return fail(status, "%s: %s has no consumer in %s", what, id, domain);
    if (*endpoint->wanted)
        return fail(status, "%s: no provider '%s' of %s is linked in %s", what, endpoint->wanted,
                    id, domain);
    return fail(status, "%s: no provider of %s is linked in %s", what, id, domain);
}

struct endpoint *endpoint_if_usable(const void *handle)
{
    union {
        const void *given;
        struct endpoint *endpoint;
    } pointer = {handle};
    return handle && pointer.endpoint->magic == ENDPOINT_MAGIC &&
                   pointer.endpoint->generation == fork_generation
               ? pointer.endpoint
               : NULL;
}

const char *ridl_channel(const void *handle)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return "";
    control_lock();
    if (strcmp(endpoint->shown_channel, endpoint->channel) != 0)
        memcpy(endpoint->shown_channel, endpoint->channel, sizeof endpoint->channel);
    control_unlock();
    return endpoint->shown_channel;
}

const char *ridl_transport(const void *handle)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return "";
    control_lock();
    const char *source = endpoint->writer ? endpoint->writer->source : endpoint->last_source;
    control_unlock();
    return source;
}

const ridl_contract *ridl_contract_of(const void *handle)
{
    const struct endpoint *endpoint = endpoint_if_usable(handle);
    return endpoint ? endpoint->contract : NULL;
}

void ridl_close(void *handle)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint || loop_forget_endpoint(endpoint))
        return;
    control_lock();
    links_finish_sending(endpoint);
    while (endpoint->links)
        link_close(endpoint->links);
    endpoint_withdraw(endpoint);
    peers_forget(endpoint);
    control_unlock();
    endpoint->ops->close(endpoint);
    waiter_close(&endpoint->waiter);
    pthread_mutex_destroy(&endpoint->mirror.lock);
    free(endpoint);
}
