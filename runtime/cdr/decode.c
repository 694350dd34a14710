/* One walk both checks and decodes: with no builder it only adds up the room. */
#include "runtime/cdr/plan.h"

#include "transport/os/error.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_TRAILING_BYTES = 3, /* DDS pads a payload to a multiple of 4 */
    HEAP_LEAD = MESSAGE_BULK_ALIGNMENT - sizeof(struct message_prefix)
};

struct decoder {
    const unsigned char *body; /* after the header */
    size_t at, size;
    bool is_swapped;
    struct builder *builder;
    uint64_t room;
    const ridl_type *type;
    ridl_status status;
};

RARE static bool refuse(struct decoder *decoder, const struct step *step, const char *fault)
{
    decoder->status = fail(RIDL_INVALID, "a malformed %s came: '%s' %s, at byte %zu of %zu",
                           decoder->type->name, step->field->name, fault,
                           CDR_HEADER_SIZE + decoder->at, CDR_HEADER_SIZE + decoder->size);
    return false;
}

/* After the builder has recorded why. */
static bool give_up(struct decoder *decoder)
{
    decoder->status = RIDL_NO_ROOM;
    return false;
}

/* The next `size` bytes, or NULL. */
static inline const unsigned char *take(struct decoder *decoder, const struct step *step,
                                        size_t size, size_t alignment)
{
    size_t start = decoder->at + padding_at(decoder->at, alignment);
    if (UNLIKELY(start + size > decoder->size)) {
        refuse(decoder, step, "runs past the end");
        return NULL;
    }
    decoder->at = start + size;
    return decoder->body + start;
}

static inline bool take_uint32(struct decoder *decoder, const struct step *step, uint32_t *number)
{
    const unsigned char *bytes = take(decoder, step, sizeof *number, sizeof *number);
    if (!bytes)
        return false;
    memcpy(number, bytes, sizeof *number);
    *number = decoder->is_swapped ? __builtin_bswap32(*number) : *number;
    return true;
}

static void swap_numbers(void *numbers, size_t size, size_t width)
{
    for (size_t i = 0; width == 2 && i < size / 2; i++)
        ((uint16_t *)numbers)[i] = __builtin_bswap16(((uint16_t *)numbers)[i]);
    for (size_t i = 0; width == 4 && i < size / 4; i++)
        ((uint32_t *)numbers)[i] = __builtin_bswap32(((uint32_t *)numbers)[i]);
    for (size_t i = 0; width == 8 && i < size / 8; i++)
        ((uint64_t *)numbers)[i] = __builtin_bswap64(((uint64_t *)numbers)[i]);
}

static bool are_bools(const unsigned char *bytes, size_t count)
{
    unsigned char bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= bytes[i];
    return bits <= 1;
}

/* Here and below, `out` is NULL if there is no builder. */
static inline bool take_flat(struct decoder *decoder, const struct step *step, size_t size,
                             void *out)
{
    const unsigned char *bytes = take(decoder, step, size, step->width);
    if (!bytes)
        return false;
    if (UNLIKELY(step->kind == STEP_BOOLS) && !are_bools(bytes, size))
        return refuse(decoder, step, "is neither true nor false");
    if (out)
        copy_bytes(out, bytes, size);
    if (out && UNLIKELY(decoder->is_swapped))
        swap_numbers(out, size, step->width);
    return true;
}

static inline bool is_within(struct decoder *decoder, const struct step *step, uint32_t count,
                             uint32_t bound)
{
    return !bound || count <= bound || refuse(decoder, step, "is longer than its bound");
}

/* The length counts the ending zero, though some writers give an empty string neither. */
static inline bool take_string(struct decoder *decoder, const struct step *step, void *out)
{
    uint32_t size;
    const unsigned char *text;
    if (!take_uint32(decoder, step, &size) || !(text = take(decoder, step, size, 1)))
        return false;
    uint32_t length = size - (size > 0);
    if (size > 0 && text[length] != 0)
        return refuse(decoder, step, "does not end in a zero");
    if (!is_within(decoder, step, length, step->field->string_bound))
        return false;
    decoder->room += size;
    return !out || build_text(decoder->builder, step->field, out, text, length) == RIDL_OK ||
           give_up(decoder);
}

static bool take_wstring(struct decoder *decoder, const struct step *step, void *out)
{
    uint32_t length;
    if (!take_uint32(decoder, step, &length) ||
        !is_within(decoder, step, length, step->field->string_bound))
        return false;
    if (length > (decoder->size - decoder->at) / CDR_WIDE_SIZE)
        return refuse(decoder, step, "runs past the end");
    decoder->room += (length + UINT64_C(2)) * sizeof(char16_t);
    if (out && build_text(decoder->builder, step->field, out, NULL, length) != RIDL_OK)
        return give_up(decoder);
    char16_t *units = out ? ridl_untyped_items(decoder->builder->message, out) : NULL;
    for (uint32_t i = 0, unit = 0; i < length && take_uint32(decoder, step, &unit); i++) {
        if (unit > UINT16_MAX)
            return refuse(decoder, step, "is not UTF-16");
        if (units)
            units[i] = (char16_t)unit;
    }
    return true;
}

static bool take_items(struct decoder *decoder, const struct plan *plan, size_t count, char *out);

static inline bool take_sequence(struct decoder *decoder, const struct step *step, void *out)
{
    const struct plan *item = step->item;
    uint32_t count;
    if (!take_uint32(decoder, step, &count) ||
        !is_within(decoder, step, count, step->field->length))
        return false;
    if (count == 0) {
        if (out)
            *(struct handle *)out = (struct handle){0};
        return true;
    }
    if ((uint64_t)count * item->least_size > decoder->size - decoder->at)
        return refuse(decoder, step, "has a count that runs past the end");
    size_t size = (size_t)count * item->size;
    decoder->room += RIDL_ROOM(char, size);
    if (out && !(out = build_sequence(decoder->builder, step->field, out, count)))
        return give_up(decoder);
    if (item->is_flat)
        return take_flat(decoder, item->steps, size, out);
    if (out)
        memset(out, 0, size); /* for the padding */
    return take_items(decoder, item, count, out);
}

static inline bool take_step(struct decoder *decoder, const struct step *step, void *out)
{
    if (step->kind <= STEP_BOOLS)
        return take_flat(decoder, step, step->count, out);
    if (step->kind == STEP_STRING)
        return take_string(decoder, step, out);
    if (step->kind == STEP_SEQUENCE)
        return take_sequence(decoder, step, out);
    if (step->kind == STEP_ARRAY)
        return take_items(decoder, step->item, step->count, out);
    return step->kind == STEP_WSTRING ? take_wstring(decoder, step, out)
                                      : take(decoder, step, 1, 1) != NULL;
}

HOT static bool take_items(struct decoder *decoder, const struct plan *plan, size_t count,
                           char *out)
{
    for (; count > 0; count--, out = out ? out + plan->size : NULL)
        for (const struct step *step = plan->steps; step < plan->end; step++)
            if (!take_step(decoder, step, out ? out + step->offset : NULL))
                return false;
    return true;
}

RARE static ridl_status refuse_header(const ridl_type *type, const unsigned char *header,
                                      size_t size)
{
    if (size < CDR_HEADER_SIZE)
        return fail(RIDL_INVALID, "a malformed %s came: %zu bytes are too few for a CDR header",
                    type->name, size);
    return fail(RIDL_INVALID,
                "a %s came with the encapsulation 0x%02x%02x, and only plain CDR, 0x0000 or "
                "0x0001, can be read",
                type->name, header[0], header[1]);
}

static inline ridl_status decode(const ridl_codec *codec, const unsigned char *payload, size_t size,
                                 struct builder *builder, size_t *room)
{
    const ridl_type *type = codec->mould.type;
    if (!payload || size < CDR_HEADER_SIZE || payload[0] != 0 || payload[1] > CDR_LITTLE_ENDIAN)
        return refuse_header(type, payload, payload ? size : 0);
    struct decoder decoder = {.body = payload + CDR_HEADER_SIZE,
                              .size = size - CDR_HEADER_SIZE,
                              .is_swapped = payload[1] == CDR_BIG_ENDIAN,
                              .builder = builder,
                              .type = type};
    if (!take_items(&decoder, codec->plan, 1, builder ? builder->message : NULL))
        return decoder.status;
    if (decoder.size - decoder.at > MOST_TRAILING_BYTES)
        return fail(RIDL_INVALID,
                    "a malformed %s came: it ends at byte %zu of %zu, so it may be of another type",
                    type->name, CDR_HEADER_SIZE + decoder.at, size);
    *room = decoder.room;
    return RIDL_OK;
}

ridl_status ridl_cdr_room(const ridl_codec *codec, const void *payload, size_t size, size_t *room)
{
    if (!codec || !room)
        return fail(RIDL_INVALID, "the codec or the place for the room is NULL");
    *room = 0;
    ridl_status status = decode(codec, payload, size, NULL, room);
    if (status == RIDL_OK && *room > MESSAGE_MAX_ROOM)
        return fail(RIDL_LIMIT, "this %s needs room for %zu bytes, past the limit of 1 GiB",
                    codec->mould.type->name, *room);
    return status;
}

ridl_status ridl_cdr_decode(const ridl_codec *codec, const void *payload, size_t size, void *loan)
{
    struct builder *builder = builder_of(loan);
    if (!builder)
        return RIDL_INVALID;
    const ridl_type *type = builder->mould->type;
    size_t room;
    ridl_status status;
    if (!codec)
        status = fail(RIDL_INVALID, "the codec is NULL");
    else if (type != codec->mould.type && strcmp(type->hash, codec->mould.type->hash) != 0)
        status = fail(RIDL_MISMATCH, "the codec is for %s, and the loan for %s%s",
                      codec->mould.type->name,
                      strcmp(type->name, codec->mould.type->name) ? "" : "another ", type->name);
    else
        status = decode(codec, payload, size, builder, &room);
    if (status != RIDL_OK && builder->failure == RIDL_OK)
        builder_spoil(builder);
    return status;
}

/* Tags of one heap count up from its first, and each heap's are far from any other's. */
static uint64_t first_tag(void)
{
    static _Atomic uint64_t heaps;
    return (atomic_fetch_add_explicit(&heaps, 1, memory_order_relaxed) + 1) *
           UINT64_C(0x9e3779b97f4a7c15);
}

static inline ridl_status fill_heap(const ridl_codec *codec, const void *payload, size_t size,
                                    const ridl_heap_message *heap)
{
    struct message_prefix *prefix = (struct message_prefix *)heap->message - 1;
    struct builder *builder = (void *)((char *)heap->message + heap->capacity);
    *builder = (struct builder){.message = heap->message, .mould = &codec->mould};
    *prefix = (struct message_prefix){codec->plan->size, (uint32_t)heap->capacity, prefix->tag + 1};
    memset(heap->message, 0, codec->plan->size);
    size_t room;
    ridl_status status = decode(codec, payload, size, builder, &room);
    prefix->capacity = 0;
    return status;
}

RARE static ridl_status grow_heap(const ridl_codec *codec, const void *payload, size_t size,
                                  ridl_heap_message *heap)
{
    size_t room;
    ridl_status status = ridl_cdr_room(codec, payload, size, &room);
    if (status != RIDL_OK)
        return status;
    /* Half as much again, so that messages which keep growing seldom allocate. */
    size_t capacity = MAX(codec->plan->size + room, MIN(heap->capacity / 2 * 3, MESSAGE_MAX_ROOM));
    capacity = roundup(capacity, _Alignof(struct builder));
    ridl_free(heap->message);
    *heap = (ridl_heap_message){0};
    void *memory;
    if (posix_memalign(&memory, MESSAGE_BULK_ALIGNMENT,
                       MESSAGE_BULK_ALIGNMENT + capacity + sizeof(struct builder)) != 0)
        return fail(RIDL_SYSTEM, "there is no memory for a %s of %zu bytes",
                    codec->mould.type->name, capacity);
    struct message_prefix *prefix = (void *)((char *)memory + HEAP_LEAD);
    prefix->tag = first_tag();
    *heap = (ridl_heap_message){prefix + 1, capacity};
    return fill_heap(codec, payload, size, heap);
}

ridl_status ridl_cdr_decode_heap(const ridl_codec *codec, const void *payload, size_t size,
                                 ridl_heap_message *heap)
{
    if (!codec || !heap)
        return fail(RIDL_INVALID, "the codec or the heap message is NULL");
    ridl_status status = heap->message && heap->capacity >= codec->plan->size
                             ? fill_heap(codec, payload, size, heap)
                             : RIDL_NO_ROOM;
    return status == RIDL_NO_ROOM ? grow_heap(codec, payload, size, heap) : status;
}
