#include "ridlc/schema/unit.h"
#include "runtime/call/server.h"
#include "runtime/node/link.h"
#include "transport/os/doorbell.h"

#include <ridl/binding.h>

void ridl_retire(void *handle)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return;
    control_lock();
    links_finish_sending(endpoint);
    endpoint_withdraw(endpoint);
    for (struct link *link = endpoint->links, *next; link; link = next) {
        next = link->next;
        link_leave(link);
    }
    control_unlock();
}

static ridl_status pin_answer(ridl_server *server, ridl_call call, size_t room, bool may_change,
                              void **loan, ridl_pin *pin)
{
    struct job *job = job_find(server, call);
    if (!job)
        return RIDL_INVALID;
    if (!job->is_held)
        return fail(RIDL_INVALID, "an answer can be pinned only while its request is held");
    ridl_role role = *loan == job->loans[RIDL_ROLE_OUTPUT] ? RIDL_ROLE_OUTPUT : RIDL_ROLE_RESULT;
    pin->lane = &job->caller->outlets[role];
    ridl_status status = outlet_pin(pin->lane, room, may_change, loan, &pin->token);
    if (status == RIDL_OK)
        job->loans[role] = *loan;
    return status;
}

ridl_status ridl_pin_loan(void *handle, ridl_call call, size_t room, bool may_change, void **loan,
                          ridl_pin *pin)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return endpoint_fail_unusable(handle, NULL);
    if (!loan || !pin)
        return fail_no_place(loan ? "pin" : "loan");
    if (endpoint->outlet)
        return outlet_pin(pin->lane = endpoint->outlet, room, may_change, loan, &pin->token);
    if (endpoint->ops != &server_ops)
        return fail(RIDL_INVALID, "a %s has no loans", endpoint->ops->name);
    ridl_server *server = handle;
    bool by_bias = biased_lock(&server->lock);
    ridl_status status = pin_answer(server, call, room, may_change, loan, pin);
    biased_unlock(&server->lock, by_bias);
    return status;
}

void ridl_unpin(void *handle, ridl_pin pin)
{
    const struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return;
    ridl_server *server = endpoint->ops == &server_ops ? handle : NULL;
    bool by_bias = server && biased_lock(&server->lock);
    outlet_unpin(pin.lane, pin.token);
    if (server)
        biased_unlock(&server->lock, by_bias);
}

ridl_status ridl_arm(void *handle, int *fd, int64_t *due)
{
    struct endpoint *endpoint = endpoint_if_usable(handle);
    if (!endpoint)
        return endpoint_fail_unusable(handle, NULL);
    if (!fd || !due)
        return fail_no_place(fd ? "time" : "descriptor");
    *fd = endpoint->waiter.doorbell;
    doorbell_clear(*fd);
    *due = endpoint->ops->arm ? endpoint->ops->arm(endpoint) : RIDL_FOREVER;
    return RIDL_OK;
}

size_t ridl_message_span(const void *message, const void **start)
{
    *start = message_prefix(message);
    return sizeof(struct message_prefix) + message_prefix(message)->size;
}

bool ridl_loaded_constant(const ridl_type *type, size_t index, ridl_field *constant)
{
    const schema_message *message = schema_message_of(type);
    if (index >= message->constant_count)
        return false;
    const schema_constant *found = &message->constants[index];
    *constant =
        (ridl_field){found->name, found->item, .defaults = found->value, .default_count = 1};
    return true;
}
