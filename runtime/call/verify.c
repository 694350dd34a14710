#include "runtime/message/verify.h"

#include "runtime/call/envelope.h"

#include <string.h>

static ridl_status malformed(const char *fault)
{
    return fail(RIDL_INVALID, "a malformed envelope came: %s", fault);
}

static ridl_status verify_request(const ridl_type *type, const struct request_envelope *envelope,
                                  size_t size)
{
    if (size < sizeof *envelope)
        return malformed("it is cut short");
    if (envelope->kind == ENVELOPE_CANCEL)
        return RIDL_OK;
    if (envelope->kind != ENVELOPE_REQUEST)
        return malformed("it is of no kind that its lane carries");
    if (envelope->timeout < 0 || envelope->time_limit < 0)
        return malformed("its timeout is negative");
    return type ? message_verify(type, envelope + 1, size - sizeof *envelope) : RIDL_OK;
}

static ridl_status verify_reply(const ridl_type *type, ridl_role role,
                                const struct reply_envelope *envelope, size_t size)
{
    if (size < sizeof *envelope)
        return malformed("it is cut short");
    size -= sizeof *envelope;
    bool is_outcome = envelope->kind == ENVELOPE_OUTCOME;
    if (role == RIDL_ROLE_OUTPUT ? envelope->kind != ENVELOPE_PROGRESS
                                 : !is_outcome && envelope->kind != ENVELOPE_ACCEPTED)
        return malformed("it is of no kind that its lane carries");
    if (envelope->has_reason &&
        (envelope->has_message || size != REASON_SIZE || !memchr(envelope + 1, 0, size)))
        return malformed("its reason does not end");
    if (envelope->has_message)
        return type ? message_verify(type, envelope + 1, size)
                    : malformed("it has a message that the contract does not");
    bool needs_message = type && is_outcome && envelope->outcome == RIDL_OK;
    return needs_message ? malformed("it tells of success, and has no result") : RIDL_OK;
}

ridl_status envelope_verify(const ridl_type *type, ridl_role role, const void *sample, size_t size)
{
    return role == RIDL_ROLE_INPUT ? verify_request(type, sample, size)
                                   : verify_reply(type, role, sample, size);
}
