#include "runtime/node/outlet.h"

#include "transport/os/cpu.h"

#include <stdlib.h>

_Static_assert((LANE_SAMPLE_OFFSET + sizeof(struct message_prefix)) % 16 == 0,
               "a message is aligned for any field");

ridl_status outlet_open(struct outlet *outlet, const struct endpoint *endpoint,
                        const ridl_type *type, uint32_t alignment, struct lane_config config)
{
    *outlet = (struct outlet){.max_loans = config.max_loans};
    ridl_status status = mould_open(&outlet->mould, type, alignment);
    if (status != RIDL_OK)
        return status;
    size_t most = LANE_MAX_SAMPLE - mould_loan_size(&outlet->mould, 0) - MESSAGE_BULK_ALIGNMENT;
    outlet->max_room = most < MESSAGE_MAX_ROOM ? most : MESSAGE_MAX_ROOM;
    if (config.max_size) {
        status = option_check("max_size", config.max_size, outlet->max_room);
        if (status != RIDL_OK)
            return status;
        outlet->max_room = config.max_size;
        config.max_size = mould_loan_size(&outlet->mould, config.max_size);
    }
    outlet->loans = calloc(config.max_loans, sizeof *outlet->loans);
    if (!outlet->loans)
        return fail_errno("cannot open a lane");
    config.host = &endpoint->node->host;
    config.sleeps = endpoint->demand.sleeps;
    return endpoint->transport->open_writer(endpoint->transport, &config, &outlet->writer);
}

void outlet_close(struct outlet *outlet)
{
    if (outlet->writer)
        outlet->writer->ops->close(outlet->writer);
    mould_close(&outlet->mould);
    free(outlet->loans);
    *outlet = (struct outlet){0};
}

ridl_status outlet_loan(struct outlet *outlet, size_t room, void **message)
{
    if (UNLIKELY(room > outlet->max_room))
        return fail(RIDL_LIMIT, "a loan of %zu bytes is past this endpoint's limit of %zu", room,
                    outlet->max_room);
    if (UNLIKELY(outlet->loan_count == outlet->max_loans))
        return fail(RIDL_LIMIT, "all %u loans are out; send or discard one, or raise max_loans",
                    outlet->max_loans);
    struct lane_loan loan;
    ridl_status status =
        outlet->writer->ops->loan(outlet->writer, mould_loan_size(&outlet->mould, room), &loan);
    if (UNLIKELY(status != RIDL_OK))
        return fail(status, "cannot loan a %s with room for %zu bytes: %s",
                    outlet->mould.type->name, room, ridl_last_error());
    *message = message_begin(&outlet->mould, loan.sample, room);
    outlet->loans[outlet->loan_count++] = (struct outlet_loan){*message, loan.token};
    return RIDL_OK;
}

/* NULL, with the reason, if it is no loan of this outlet. */
static void *end_loan(struct outlet *outlet, const void *message)
{
    for (uint32_t i = outlet->loan_count; i-- > 0;) {
        if (outlet->loans[i].message == message) {
            void *token = outlet->loans[i].token;
            outlet->loans[i] = outlet->loans[--outlet->loan_count];
            return token;
        }
    }
    fail(RIDL_INVALID, "the message is not on loan from this endpoint: it is another's, or was "
                       "already sent or discarded");
    return NULL;
}

ridl_status outlet_seal(struct outlet *outlet, void *message, struct sealed *sealed)
{
    sealed->token = end_loan(outlet, message);
    if (UNLIKELY(!sealed->token))
        return RIDL_INVALID;
    ridl_status status = message_seal(message, &sealed->size);
    if (UNLIKELY(status != RIDL_OK))
        outlet->writer->ops->discard(outlet->writer, sealed->token);
    return status;
}

ridl_status outlet_discard(struct outlet *outlet, void *message)
{
    void *token = end_loan(outlet, message);
    if (!token)
        return RIDL_INVALID;
    message_cancel(message);
    outlet->writer->ops->discard(outlet->writer, token);
    return RIDL_OK;
}
