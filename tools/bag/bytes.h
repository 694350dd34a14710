/* Little-endian numbers and counted strings, as MCAP has them. A failure sticks, so a run of calls
 * needs one check at its end. */
#ifndef RIDL_TOOLS_BAG_BYTES_H
#define RIDL_TOOLS_BAG_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

/* Bytes that are still to be read. Past the end come zeros and empty slices. */
struct slice {
    const uint8_t *data;
    size_t size;
    bool overrun;
};

static inline struct slice take_bytes(struct slice *from, uint64_t size)
{
    if (size > from->size) {
        *from = (struct slice){from->data, 0, true};
        return *from;
    }
    struct slice taken = {from->data, size, false};
    from->data += size;
    from->size -= size;
    return taken;
}

static inline uint64_t take_number(struct slice *from, size_t size)
{
    uint64_t value = 0;
    struct slice bytes = take_bytes(from, size);
    if (!bytes.overrun && bytes.data)
        memcpy(&value, bytes.data, size);
    return value;
}

/* A string, a map or an array. */
static inline struct slice take_counted(struct slice *from)
{
    return take_bytes(from, take_number(from, 4));
}

static inline bool slice_is(struct slice slice, const char *text)
{
    return slice.size == strlen(text) && memcmp(slice.data, text, slice.size) == 0;
}

/* Growing bytes, which also serve as an array of any type. All zeros is empty. */
struct buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

#define ITEMS_OF(buffer, type) ((type *)(void *)(buffer).data)
#define COUNT_IN(buffer, type) ((buffer).size / sizeof(type))

/* Makes room for `more` bytes behind `size`. */
bool buffer_reserve(struct buffer *buffer, size_t more);

/* The item at `index`; the array grows to it with zeros. NULL if there is no memory. */
void *buffer_item(struct buffer *buffer, size_t index, size_t item_size);

void buffer_free(struct buffer *buffer);

static inline bool put_bytes(struct buffer *to, const void *bytes, size_t size)
{
    if (size == 0)
        return true;
    if (size > to->capacity - to->size && !buffer_reserve(to, size))
        return false;
    memcpy(to->data + to->size, bytes, size);
    to->size += size;
    return true;
}

static inline void put_number(struct buffer *to, uint64_t value, size_t size)
{
    put_bytes(to, &value, size);
}

void put_string(struct buffer *to, const char *text);

/* Adds the text and a zero, and gives the copy. The buffer must have the room already. */
const char *put_text(struct buffer *to, struct slice text);

/* Leaves `size` bytes for the length of what follows, which end_length fills in. */
size_t begin_length(struct buffer *to, size_t size);
void end_length(struct buffer *to, size_t begun, size_t size);

#endif
