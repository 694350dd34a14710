/* One walk both measures and writes: bytes past the buffer's end are only counted. */
#include "runtime/cdr/plan.h"

#include "transport/os/error.h"

#include <ridl/binding.h>

struct encoder {
    const char *message;
    unsigned char *body; /* after the header */
    size_t capacity;     /* of the body */
    bool has_foreign_handle;
};

/* Each of these takes the body's size so far, and gives the new one. */

static inline size_t put_numbers(const struct encoder *encoder, size_t at, const void *numbers,
                                 size_t size, size_t width)
{
    size_t start = at + padding_at(at, width);
    if (encoder->body && start + size <= encoder->capacity) {
        for (; at < start; at++)
            ((volatile unsigned char *)encoder->body)[at] = 0; /* too few for a call to memset */
        copy_bytes(encoder->body + start, numbers, size);
    }
    return start + size;
}

static inline size_t put_uint32(const struct encoder *encoder, size_t at, uint32_t number)
{
    return put_numbers(encoder, at, &number, sizeof number, sizeof number);
}

/* The items of a sequence of bools are whatever bytes its writer left. */
static size_t put_bools(const struct encoder *encoder, size_t at, const char *bools, size_t count)
{
    unsigned char *body = encoder->body;
    if (body && at + count <= encoder->capacity)
        for (size_t i = 0; i < count; i++)
            body[at + i] = bools[i] != 0;
    return at + count;
}

static inline size_t put_flat(const struct encoder *encoder, size_t at, const struct step *step,
                              const char *items, size_t size)
{
    return step->kind == STEP_BOOLS ? put_bools(encoder, at, items, size)
                                    : put_numbers(encoder, at, items, size, step->width);
}

static inline const char *items_of(struct encoder *encoder, const void *handle, uint32_t *count)
{
    *count = ((const struct handle *)handle)->count;
    const char *items = *count ? ridl_untyped_items(encoder->message, handle) : "";
    if (items)
        return items;
    encoder->has_foreign_handle = true;
    *count = 0;
    return "";
}

static size_t put_wstring(struct encoder *encoder, size_t at, const void *handle)
{
    uint32_t count;
    const void *units = items_of(encoder, handle, &count);
    at = put_uint32(encoder, at, count);
    for (uint32_t i = 0; i < count; i++)
        at = put_uint32(encoder, at, ((const char16_t *)units)[i]);
    return at;
}

static size_t put_items(struct encoder *encoder, size_t at, const struct plan *plan,
                        const char *item, size_t count);

static inline size_t put_step(struct encoder *encoder, size_t at, const struct step *step,
                              const char *member)
{
    uint32_t count;
    if (step->kind <= STEP_BOOLS)
        return put_flat(encoder, at, step, member, step->count);
    if (step->kind == STEP_STRING) {
        const char *text = items_of(encoder, member, &count);
        return put_numbers(encoder, put_uint32(encoder, at, count + 1), text, count + 1, 1);
    }
    if (step->kind == STEP_SEQUENCE) {
        const char *items = items_of(encoder, member, &count);
        at = put_uint32(encoder, at, count);
        if (count == 0)
            return at;
        return step->item->is_flat ? put_flat(encoder, at, step->item->steps, items,
                                              (size_t)count * step->item->size)
                                   : put_items(encoder, at, step->item, items, count);
    }
    if (step->kind == STEP_ARRAY)
        return put_items(encoder, at, step->item, member, step->count);
    return step->kind == STEP_WSTRING ? put_wstring(encoder, at, member)
                                      : put_numbers(encoder, at, "", 1, 1);
}

static size_t put_items(struct encoder *encoder, size_t at, const struct plan *plan,
                        const char *item, size_t count)
{
    for (; count > 0; count--, item += plan->size)
        for (const struct step *step = plan->steps; step < plan->end; step++)
            at = put_step(encoder, at, step, item + step->offset);
    return at;
}

static inline ridl_status encode(const ridl_codec *codec, struct encoder encoder, const void *part,
                                 size_t *size)
{
    if (!codec || !encoder.message || !size)
        return fail(RIDL_INVALID, "the codec, the message or the place for the size is NULL");
    *size = CDR_HEADER_SIZE + put_items(&encoder, 0, codec->plan, part, 1);
    if (encoder.has_foreign_handle)
        return fail(RIDL_INVALID, "cannot encode this %s: %s", codec->mould.type->name,
                    ridl_last_error());
    return RIDL_OK;
}

ridl_status ridl_cdr_size(const ridl_codec *codec, const void *message, size_t *size)
{
    return encode(codec, (struct encoder){.message = message}, message, size);
}

ridl_status ridl_cdr_encode(const ridl_codec *codec, const void *message, void *buffer,
                            size_t capacity, size_t *size)
{
    return ridl_cdr_encode_part(codec, message, message, buffer, capacity, size);
}

ridl_status ridl_cdr_encode_part(const ridl_codec *codec, const void *message, const void *part,
                                 void *buffer, size_t capacity, size_t *size)
{
    static const unsigned char header[CDR_HEADER_SIZE] = {0, CDR_LITTLE_ENDIAN};
    struct encoder encoder = {.message = message};
    if (!buffer)
        capacity = 0;
    if (capacity >= sizeof header) {
        encoder.body = (unsigned char *)memcpy(buffer, header, sizeof header) + sizeof header;
        encoder.capacity = capacity - sizeof header;
    }
    ridl_status status = encode(codec, encoder, part, size);
    if (status == RIDL_OK && *size > capacity)
        return fail(RIDL_NO_ROOM, "this %s takes %zu bytes as CDR, and the buffer has %zu",
                    codec->mould.type->name, *size, capacity);
    return status;
}
