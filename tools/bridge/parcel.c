#include "tools/bridge/parcel.h"

#include "tools/ridl/console.h"

#include <stdlib.h>

static void reserve(struct parcel *parcel, size_t more)
{
    if (more <= parcel->capacity - parcel->size)
        return;
    parcel->capacity = parcel->size + more + 256;
    parcel->bytes = need_memory(realloc(parcel->bytes, parcel->capacity));
}

struct parcel *parcel_new(void)
{
    struct parcel *parcel = need_memory(calloc(1, sizeof *parcel));
    put_bytes(parcel, "\0\1\0", CDR_HEADER);
    parcel->at = CDR_HEADER;
    return parcel;
}

void parcel_free(struct parcel *parcel)
{
    free(parcel->bytes);
    free(parcel);
}

static size_t padding(size_t offset, size_t alignment)
{
    return (CDR_HEADER - offset) & (alignment - 1);
}

void put_zeros(struct parcel *parcel, size_t alignment, size_t size)
{
    size += padding(parcel->size, alignment);
    reserve(parcel, size);
    memset(parcel->bytes + parcel->size, 0, size);
    parcel->size += size;
}

void put_number(struct parcel *parcel, size_t size, uint64_t value)
{
    put_zeros(parcel, size, 0);
    put_bytes(parcel, &value, size);
}

void put_bytes(struct parcel *parcel, const void *bytes, size_t size)
{
    reserve(parcel, size);
    memcpy(parcel->bytes + parcel->size, bytes, size);
    parcel->size += size;
}

void put_cdr_string(struct parcel *parcel, const char *text)
{
    put_number(parcel, 4, strlen(text) + 1);
    put_bytes(parcel, text, strlen(text) + 1);
}

void put_message(struct parcel *parcel, const ridl_codec *codec, const void *message)
{
    size_t size = 0;
    put_zeros(parcel, 8, 0);
    parcel->is_bad |= ridl_cdr_size(codec, message, &size) != RIDL_OK;
    if (parcel->is_bad)
        return;
    reserve(parcel, size);
    unsigned char *start = parcel->bytes + parcel->size - CDR_HEADER, covered[CDR_HEADER];
    memcpy(covered, start, CDR_HEADER);
    parcel->is_bad |= ridl_cdr_encode(codec, message, start, size, &size) != RIDL_OK;
    memcpy(start, covered, CDR_HEADER);
    if (!parcel->is_bad)
        parcel->size += size - CDR_HEADER;
}

static void put_blank_item(struct parcel *parcel, const ridl_field *field)
{
    if (field->shape == RIDL_SHAPE_SEQUENCE || field->item == RIDL_ITEM_WSTRING)
        put_number(parcel, 4, 0);
    else if (field->item == RIDL_ITEM_STRING)
        put_cdr_string(parcel, "");
    else if (field->item == RIDL_ITEM_MESSAGE)
        put_blank(parcel, field->type);
    else
        put_number(parcel, field->item_size, 0);
}

void put_blank(struct parcel *parcel, const ridl_type *type)
{
    if (!type || type->field_count == 0) {
        put_number(parcel, 1, 0);
        return;
    }
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count; field++)
        for (uint32_t left = field->shape == RIDL_SHAPE_ARRAY ? field->length : 1; left; left--)
            put_blank_item(parcel, field);
}

static unsigned char *get(struct parcel *parcel, size_t alignment, size_t size)
{
    size_t start = parcel->at + padding(parcel->at, alignment);
    parcel->is_bad |= start > parcel->size || size > parcel->size - start;
    if (parcel->is_bad)
        return NULL;
    parcel->at = start + size;
    return parcel->bytes + start;
}

uint64_t get_number(struct parcel *parcel, size_t size)
{
    const unsigned char *bytes = get(parcel, size, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++) {
        bool is_little_endian = parcel->bytes[1] & 1;
        value = value << 8 | bytes[is_little_endian ? size - 1 - i : i];
    }
    return value;
}

void get_bytes(struct parcel *parcel, void *bytes, size_t size)
{
    const unsigned char *found = get(parcel, 1, size);
    if (found)
        memcpy(bytes, found, size);
    else
        memset(bytes, 0, size);
}

const char *get_cdr_string(struct parcel *parcel)
{
    size_t size = get_number(parcel, 4);
    const unsigned char *text = get(parcel, 1, size);
    parcel->is_bad |= !text || size == 0 || text[size - 1] != 0;
    return parcel->is_bad ? "" : (const char *)text;
}

const void *get_message(struct parcel *parcel, size_t *size)
{
    unsigned char *start = get(parcel, 8, 0);
    *size = start ? parcel->size - parcel->at + CDR_HEADER : 0;
    return start ? memmove(start - CDR_HEADER, parcel->bytes, CDR_HEADER) : parcel->bytes;
}
