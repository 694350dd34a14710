#include "tools/bag/bytes.h"

#include <stdlib.h>
#include <sys/param.h>

bool buffer_reserve(struct buffer *buffer, size_t more)
{
    if (buffer->data && more <= buffer->capacity - buffer->size)
        return true;
    size_t capacity = MAX(buffer->size + more + 64, buffer->capacity + buffer->capacity / 2);
    uint8_t *data = more < PTRDIFF_MAX / 2 ? realloc(buffer->data, capacity) : NULL;
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *buffer_item(struct buffer *buffer, size_t index, size_t item_size)
{
    size_t end = (index + 1) * item_size;
    if (end > buffer->size) {
        if (!buffer_reserve(buffer, end - buffer->size))
            return NULL;
        memset(buffer->data + buffer->size, 0, end - buffer->size);
        buffer->size = end;
    }
    return buffer->data + index * item_size;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void put_string(struct buffer *to, const char *text)
{
    put_number(to, strlen(text), 4);
    put_bytes(to, text, strlen(text));
}

const char *put_text(struct buffer *to, struct slice text)
{
    size_t start = to->size;
    put_bytes(to, text.data, text.size);
    put_number(to, 0, 1);
    return (const char *)to->data + start;
}

size_t begin_length(struct buffer *to, size_t size)
{
    put_number(to, 0, size);
    return to->size;
}

void end_length(struct buffer *to, size_t begun, size_t size)
{
    uint64_t length = to->size - begun;
    if (!to->failed)
        memcpy(to->data + begun - size, &length, size);
}
