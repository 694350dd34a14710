#include "runtime/message/builder.h"

#include "transport/os/error.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/random.h>

/* A tag's high bits count loans from a random start. Its low bits are a check, which tells a loan's
 * prefix from other bytes before its capacity is believed. */
enum {
    TAG_CHECK_BITS = 24,
    PAGE_ALIGNED_SEQUENCES = 4,
    SPOILED = 1 /* the amount of an invalid build, which is otherwise 0 */
};

static uint64_t check_of(const void *message, uint32_t capacity)
{
    return (((uintptr_t)message + capacity) * UINT64_C(0x9e3779b97f4a7c15)) >>
           (64 - TAG_CHECK_BITS);
}

static void table_handles(struct message_mould *mould)
{
    const struct builder builder = {.message = mould->image, .mould = mould};
    size_t end = MIN(mould->type->size, MOULD_TABLED_BYTES);
    for (size_t offset = 0; offset < end; offset += RIDL_HANDLE_ALIGNMENT) {
        struct part part;
        if (part_at(&builder, builder.message + offset, RIDL_HANDLE_SIZE, &part) &&
            part_is_handle(&part))
            mould->handle_fields[offset / RIDL_HANDLE_ALIGNMENT] = part.field;
    }
}

ridl_status mould_open(struct message_mould *mould, const ridl_type *type, uint32_t alignment,
                       size_t extra)
{
    uint64_t padding = alignment > MESSAGE_BULK_ALIGNMENT ? PAGE_ALIGNED_SEQUENCES * alignment
                                                          : MESSAGE_BULK_ALIGNMENT;
    uint64_t overhead = type->size + defaults_room(type) + MESSAGE_FREE_ROOM + padding + extra;
    if (overhead > MESSAGE_MAX_ROOM)
        return fail(RIDL_LIMIT, "an empty %s is already past the limit of 1 GiB", type->name);
    *mould = (struct message_mould){.type = type,
                                    .image = calloc(1, type->size),
                                    .overhead = (uint32_t)overhead,
                                    .alignment = alignment};
    if (!mould->image || getrandom(&mould->last_tag, sizeof mould->last_tag, 0) < 0) {
        ridl_status status = fail_errno("cannot prepare messages of %s", type->name);
        mould_close(mould);
        return status;
    }
    defaults_set_numbers(type, mould->image);
    table_handles(mould);
    return RIDL_OK;
}

void mould_close(struct message_mould *mould)
{
    free(mould->image);
    mould->image = NULL;
}

static uint32_t capacity_for(const struct message_mould *mould, size_t room)
{
    return (uint32_t)roundup(mould->overhead + room, _Alignof(struct builder));
}

size_t mould_loan_size(const struct message_mould *mould, size_t room)
{
    return sizeof(struct message_prefix) + capacity_for(mould, room) + sizeof(struct builder);
}

void *message_begin(struct message_mould *mould, void *memory, size_t room)
{
    const ridl_type *type = mould->type;
    struct message_prefix *prefix = memory;
    char *message = (char *)(prefix + 1);
    uint32_t capacity = capacity_for(mould, room);
    struct builder *builder = (void *)(message + capacity);
    builder->message = message;
    builder->mould = mould;
    builder->room = (uint32_t)room;
    builder->block_count = 0;
    builder->failure = RIDL_OK;
    *prefix = (struct message_prefix){
        .size = type->size,
        .capacity = capacity,
        .tag = ++mould->last_tag << TAG_CHECK_BITS | check_of(message, capacity),
    };
    memcpy(message, mould->image, type->size);
    if (type->flags & RIDL_TYPE_HAS_HANDLE_DEFAULTS)
        defaults_set_handles(builder, type, message);
    return message;
}

struct builder *builder_of(void *message)
{
    const struct message_prefix *prefix = message ? message_prefix(message) : NULL;
    if (prefix && prefix->capacity &&
        prefix->tag % (1 << TAG_CHECK_BITS) == check_of(message, prefix->capacity))
        return (void *)((char *)message + prefix->capacity);
    fail(RIDL_INVALID, "the first argument must be a whole message that is on loan, not a part of "
                       "one, a clone, or one that was published or taken");
    return NULL;
}

RARE static ridl_status explain(ridl_status status, const struct builder *builder,
                                const ridl_field *field, size_t amount)
{
    const char *type = builder->mould->type->name;
    if (status == RIDL_NO_ROOM)
        return fail(status,
                    "'%s' of %s takes %zu bytes, so it needs a loan with room for %u bytes, and "
                    "this one has %u",
                    field->name, type, amount, builder->needed_room, builder->room);
    if (status == RIDL_LIMIT)
        return fail(status, "a length of %zu is past the bound of '%s' in %s", amount, field->name,
                    type);
    if (amount == SPOILED)
        return fail(status, "a payload could not be decoded into this %s", type);
    return fail(status, "a call that built this %s was given %s", type,
                field ? "a handle from another message" : "something that is no such part of it");
}

ridl_status builder_fail(struct builder *builder, ridl_status status, const ridl_field *field,
                         size_t amount)
{
    if (builder->failure == RIDL_OK) {
        builder->failure = status;
        builder->needed_room = status == RIDL_NO_ROOM ? builder->needed_room : 0;
        builder->failed_field = field;
        builder->failed_amount = (uint32_t)MIN(amount, UINT32_MAX);
    }
    return explain(status, builder, field, amount);
}

void builder_spoil(struct builder *builder)
{
    builder->failure = RIDL_INVALID;
    builder->failed_field = NULL;
    builder->failed_amount = SPOILED;
}

void builder_lacks_room(struct builder *builder, const ridl_field *field, size_t size,
                        size_t shortfall)
{
    /* Another loan's capacity is rounded differently, and its slot may lie elsewhere in a page. */
    size_t margin = builder->mould->alignment > MESSAGE_BULK_ALIGNMENT ? builder->mould->alignment
                                                                       : _Alignof(struct builder);
    size_t needed = MIN(builder->room + shortfall + margin, UINT32_MAX);
    if (builder->failure == RIDL_OK || needed > builder->needed_room)
        builder->needed_room = (uint32_t)needed;
    builder_fail(builder, RIDL_NO_ROOM, field, size);
}

ridl_status message_seal(void *message, size_t *size)
{
    struct message_prefix *prefix = (struct message_prefix *)message - 1;
    const struct builder *builder = (void *)((char *)message + prefix->capacity);
    prefix->capacity = 0;
    *size = sizeof *prefix + prefix->size;
    if (builder->failure == RIDL_OK)
        return RIDL_OK;
    explain(builder->failure, builder, builder->failed_field, builder->failed_amount);
    return fail(builder->failure, "the message is incomplete and was not sent: %s",
                ridl_last_error());
}

void message_cancel(void *message)
{
    ((struct message_prefix *)message - 1)->capacity = 0;
}
