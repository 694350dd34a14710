#include "runtime/node/outlet.h"

#include "transport/os/cpu.h"

#include <stdlib.h>

_Static_assert((LANE_SAMPLE_OFFSET + sizeof(struct message_prefix)) % 16 == 0,
               "a message is aligned for any field");

static size_t sample_size(const struct outlet *outlet, size_t room)
{
    return outlet->envelope + mould_loan_size(&outlet->mould, room);
}

ridl_status outlet_open(struct outlet *outlet, const struct endpoint *endpoint,
                        struct outlet_shape shape, struct lane_config config)
{
    static const ridl_type nothing = {.name = "message", .size = 1, .alignment = 1};
    const ridl_type *type = endpoint->contract->types[shape.role];
    *outlet = (struct outlet){.envelope = shape.envelope, .max_loans = config.max_loans};
    ridl_status status = frames_open(&outlet->frames, endpoint->contract, shape.role);
    if (status == RIDL_OK)
        status = mould_open(&outlet->mould, type ? type : &nothing, shape.alignment,
                            frames_room(&outlet->frames));
    if (status != RIDL_OK)
        return status;
    size_t most = LANE_MAX_SAMPLE - sample_size(outlet, 0) - MESSAGE_BULK_ALIGNMENT;
    outlet->max_room = most < MESSAGE_MAX_ROOM ? most : MESSAGE_MAX_ROOM;
    if (config.max_size) {
        status = option_check("max_size", config.max_size, outlet->max_room);
        if (status != RIDL_OK)
            return status;
        outlet->max_room = config.max_size;
        config.max_size = sample_size(outlet, config.max_size);
    }
    outlet->loans = calloc(config.max_loans, sizeof *outlet->loans);
    if (!outlet->loans)
        return fail_errno("cannot open a lane");
    config.host = &endpoint->node->host;
    config.domain = endpoint->node->domain.folder;
    config.channel = endpoint->channel;
    config.broadcasts = endpoint->contract->kind == RIDL_OUTPUT_STREAM;
    const struct transport *transport = shape.transport ? shape.transport : endpoint->transport;
    status = transport->open_writer(transport, &config, &outlet->writer);
    outlet->may_be_voided = status == RIDL_OK && outlet->writer->ops->loans_are_void;
    return status;
}

void outlet_close(struct outlet *outlet)
{
    if (outlet->writer)
        outlet->writer->ops->close(outlet->writer);
    mould_close(&outlet->mould);
    frames_close(&outlet->frames);
    free(outlet->loans);
    *outlet = (struct outlet){0};
}

static struct outlet_loan begin(struct outlet *outlet, struct lane_loan loan, size_t room)
{
    void *memory = (char *)loan.sample + outlet->envelope;
    return (struct outlet_loan){message_begin(&outlet->mould, memory, room), loan.token};
}

static bool loans_are_void(const struct outlet *outlet)
{
    return UNLIKELY(outlet->may_be_voided) && outlet->writer->ops->loans_are_void();
}

static void cancel(struct outlet *outlet, struct outlet_loan loan)
{
    if (loans_are_void(outlet))
        return;
    message_cancel(loan.message);
    outlet->writer->ops->discard(outlet->writer, loan.token);
}

static void cancel_ready(struct outlet *outlet)
{
    if (outlet->ready.message)
        cancel(outlet, outlet->ready);
    outlet->ready.message = NULL;
}

__attribute__((noinline)) static ridl_status make_ready(struct outlet *outlet, size_t room)
{
    if (room > outlet->max_room)
        return fail(RIDL_LIMIT, "a loan of %zu bytes is past this endpoint's limit of %zu", room,
                    outlet->max_room);
    cancel_ready(outlet);
    outlet->room_repeats = room == outlet->last_room;
    outlet->last_room = room;
    struct lane_loan loan;
    ridl_status status =
        outlet->writer->ops->loan(outlet->writer, sample_size(outlet, room), &loan);
    if (status != RIDL_OK)
        return fail(status, "cannot loan a %s with room for %zu bytes: %s",
                    outlet->mould.type->name, room, ridl_last_error());
    outlet->ready = begin(outlet, loan, room);
    return RIDL_OK;
}

ridl_status outlet_loan(struct outlet *outlet, size_t room, void **message)
{
    if (UNLIKELY(outlet->loan_count == outlet->max_loans))
        return fail(RIDL_LIMIT, "all %u loans are out; send or discard one, or raise max_loans",
                    outlet->max_loans);
    if (UNLIKELY(!outlet->ready.message || room != outlet->last_room || loans_are_void(outlet))) {
        ridl_status status = make_ready(outlet, room);
        if (status != RIDL_OK)
            return status;
    }
    if (UNLIKELY(outlet->writer->is_slow))
        outlet->writer->ops->warm(outlet->writer, outlet->ready.token);
    *message = outlet->ready.message;
    outlet->loans[outlet->loan_count++] = outlet->ready;
    outlet->ready.message = NULL;
    return RIDL_OK;
}

/* NULL, with the reason, if it is no loan of this outlet. */
static void *end_loan(struct outlet *outlet, const void *message)
{
    for (uint32_t i = outlet->loan_count; i-- > 0;) {
        if (outlet->loans[i].message == message) {
            void *token = outlet->loans[i].token;
            if (i != --outlet->loan_count)
                outlet->loans[i] = outlet->loans[outlet->loan_count];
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
    ridl_status status = outlet->frames.count ? frames_apply(&outlet->frames, message) : RIDL_OK;
    if (status == RIDL_OK)
        status = message_seal(message, &sealed->size);
    if (UNLIKELY(status != RIDL_OK)) {
        cancel(outlet, (struct outlet_loan){message, sealed->token});
        return status;
    }
    sealed->size += outlet->envelope;
    sealed->envelope = (char *)message - sizeof(struct message_prefix) - outlet->envelope;
    return RIDL_OK;
}

ridl_status outlet_loan_envelope(struct outlet *outlet, struct sealed *sealed)
{
    /* Of a message's size, so that the lane needs no slots of another. */
    cancel_ready(outlet);
    struct lane_loan loan = {0};
    ridl_status status = outlet->writer->ops->loan(outlet->writer, sample_size(outlet, 0), &loan);
    *sealed = (struct sealed){loan.token, outlet->envelope, loan.sample};
    return status;
}

ridl_status outlet_try_send(struct outlet *outlet, const struct sealed *sealed)
{
    struct lane_writer *writer = outlet->writer;
    ridl_status status = writer->ops->publish(writer, sealed->token, sealed->size);
    struct lane_loan loan;
    if (status == RIDL_OK && outlet->room_repeats && !outlet->ready.message &&
        writer->ops->try_loan(writer, sample_size(outlet, outlet->last_room), &loan))
        outlet->ready = begin(outlet, loan, outlet->last_room);
    return status;
}

void outlet_drop(struct outlet *outlet, const struct sealed *sealed)
{
    outlet->writer->ops->discard(outlet->writer, sealed->token);
}

ridl_status outlet_send(struct outlet *outlet, const struct sealed *sealed)
{
    ridl_status status = outlet_try_send(outlet, sealed);
    if (status != RIDL_OK)
        outlet_drop(outlet, sealed);
    return status == RIDL_FULL ? fail(RIDL_FULL, "the other end's queue is full") : status;
}

ridl_status outlet_discard(struct outlet *outlet, void *message)
{
    void *token = end_loan(outlet, message);
    if (!token)
        return RIDL_INVALID;
    cancel_ready(outlet); /* so that this slot, which readers may be polling, is lent next */
    cancel(outlet, (struct outlet_loan){message, token});
    return RIDL_OK;
}

ridl_status outlet_pin(struct outlet *outlet, size_t room, bool may_change, void **message,
                       void **token)
{
    struct outlet_loan original = {*message, end_loan(outlet, *message)};
    if (!(*token = original.token))
        return RIDL_INVALID;
    const struct lane_writer_ops *ops = outlet->writer->ops;
    if (ops->keep)
        ops->keep(outlet->writer, original.token, true);
    void *copy = NULL;
    ridl_status status = ops->keep && !may_change ? RIDL_OK : outlet_loan(outlet, room, &copy);
    if (ops->keep && status != RIDL_OK)
        ops->keep(outlet->writer, original.token, false);
    if (!copy) {
        outlet->loans[outlet->loan_count++] = original;
        return status;
    }
    message_copy_loan(copy, original.message);
    *message = copy;
    /* What the lane cannot keep stays on loan from it, and is never sent. */
    if (ops->keep)
        cancel(outlet, original);
    else
        message_cancel(original.message);
    return RIDL_OK;
}

void outlet_unpin(struct outlet *outlet, void *token)
{
    struct lane_writer *writer = outlet->writer;
    if (writer->ops->keep)
        writer->ops->keep(writer, token, false);
    else
        writer->ops->discard(writer, token);
}
